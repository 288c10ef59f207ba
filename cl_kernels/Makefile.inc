# Each kernel file becomes a header that holds it as a string.
kernels = \
	cl_kernels/color/adjust.cl \
	cl_kernels/color/convert.cl \
	cl_kernels/color/equalize.cl \
	cl_kernels/color/flatten.cl \
	cl_kernels/color/grayscale.cl \
	cl_kernels/color/lookup.cl \
	cl_kernels/color/luma.cl \
	cl_kernels/color/lut.cl \
	cl_kernels/color/matrix.cl \
	cl_kernels/color/negative.cl \
	cl_kernels/color/profile.cl \
	cl_kernels/color/sepia.cl \
	cl_kernels/color/threshold.cl \
	cl_kernels/color/tiles.cl \
	cl_kernels/common/summands.cl \
	cl_kernels/compose/blend.cl \
	cl_kernels/compose/composite.cl \
	cl_kernels/compose/overlay.cl \
	cl_kernels/custom/kernel.cl \
	cl_kernels/custom/pixel.cl \
	cl_kernels/engine/arithmetic.cl \
	cl_kernels/engine/hooks.cl \
	cl_kernels/engine/lanes.cl \
	cl_kernels/engine/pointwise_cpu.cl \
	cl_kernels/engine/pointwise_gpu.cl \
	cl_kernels/engine/prelude.cl \
	cl_kernels/engine/settle.cl \
	cl_kernels/engine/wide.cl \
	cl_kernels/filter/convolve.cl \
	cl_kernels/filter/edges.cl \
	cl_kernels/filter/gaussian.cl \
	cl_kernels/filter/gaussian_cpu.cl \
	cl_kernels/filter/gaussian_fixed.cl \
	cl_kernels/filter/gaussian_gpu.cl \
	cl_kernels/filter/median.cl \
	cl_kernels/filter/morphology.cl \
	cl_kernels/filter/pairs_gpu.cl \
	cl_kernels/filter/window.cl \
	cl_kernels/filter/window_cpu.cl \
	cl_kernels/filter/window_gpu.cl \
	cl_kernels/geometry/common.cl \
	cl_kernels/geometry/move.cl \
	cl_kernels/geometry/rotate.cl \
	cl_kernels/geometry/turn.cl \
	cl_kernels/jpeg/blocks.cl \
	cl_kernels/jpeg/bytes.cl \
	cl_kernels/jpeg/cosines.cl \
	cl_kernels/jpeg/gather.cl \
	cl_kernels/jpeg/layout.cl \
	cl_kernels/jpeg/paint.cl \
	cl_kernels/jpeg/pieces.cl \
	cl_kernels/jpeg/prefix.cl \
	cl_kernels/jpeg/scan.cl \
	cl_kernels/jpeg/slices.cl \
	cl_kernels/jpeg/stuff.cl \
	cl_kernels/jpeg/symbols.cl \
	cl_kernels/learn/basis.cl \
	cl_kernels/learn/genetic.cl \
	cl_kernels/learn/sizes.cl \
	cl_kernels/learn/strips.cl \
	cl_kernels/measure/sums.cl \
	cl_kernels/neural/contract.cl \
	cl_kernels/neural/contract_cpu.cl \
	cl_kernels/neural/contract_gpu.cl \
	cl_kernels/neural/feed.cl \
	cl_kernels/neural/layer.cl \
	cl_kernels/neural/mask.cl \
	cl_kernels/neural/passage.cl \
	cl_kernels/neural/ports.cl \
	cl_kernels/neural/scores.cl \
	cl_kernels/neural/stage_gpu.cl \
	cl_kernels/neural/sums_gpu.cl \
	cl_kernels/neural/tensors.cl \
	cl_kernels/neural/vectors.cl \
	cl_kernels/offload/fourier.cl \
	cl_kernels/offload/items.cl \
	cl_kernels/offload/product.cl \
	cl_kernels/offload/reduce.cl \
	cl_kernels/resize/resize.cl \
	cl_kernels/resize/resize_cpu.cl \
	cl_kernels/resize/resize_gpu.cl \
	cl_kernels/selftest/checks.cl \
	cl_kernels/skyline/cells.cl \
	cl_kernels/skyline/evidence.cl \
	cl_kernels/skyline/horizon.cl \
	cl_kernels/skyline/modelled.cl \
	cl_kernels/skyline/path.cl

EXTRA_DIST += $(kernels)
BUILT_SOURCES += $(kernels:.cl=.cl.h)
CLEANFILES += $(kernels:.cl=.cl.h)

%.cl.h: %.cl tools/embed-kernel
	$(AM_V_at)$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(SHELL) $(srcdir)/tools/embed-kernel $< $*.cl > $@.new && mv $@.new $@
