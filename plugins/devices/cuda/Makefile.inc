# It loads CUDA's libraries at run time, and so always builds.
cuda_prelude = \
	plugins/devices/cuda/prelude/common.cuh \
	plugins/devices/cuda/prelude/conversions.cuh \
	plugins/devices/cuda/prelude/functions.cuh \
	plugins/devices/cuda/prelude/integers.cuh \
	plugins/devices/cuda/prelude/lists.cuh \
	plugins/devices/cuda/prelude/loads.cuh \
	plugins/devices/cuda/prelude/math.cuh \
	plugins/devices/cuda/prelude/swizzles.cuh \
	plugins/devices/cuda/prelude/types.cuh \
	plugins/devices/cuda/prelude/vectors.cuh \
	plugins/devices/cuda/prelude/work_items.cuh
EXTRA_DIST += $(cuda_prelude)
BUILT_SOURCES += $(cuda_prelude:.cuh=.cuh.h)
CLEANFILES += $(cuda_prelude:.cuh=.cuh.h)

%.cuh.h: %.cuh tools/embed-kernel
	$(AM_V_at)$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(SHELL) $(srcdir)/tools/embed-kernel $< $*.cuh > $@.new && mv $@.new $@

plugin_LTLIBRARIES += plugins/cuda.la
plugins_cuda_la_CPPFLAGS = $(AM_CPPFLAGS) -Iplugins/devices/cuda/prelude
plugins_cuda_la_LDFLAGS = $(plugin_flags)
plugins_cuda_la_LIBADD = libweir.la
plugins_cuda_la_SOURCES = \
	plugins/common/token.c \
	plugins/devices/cuda/compiler.c \
	plugins/devices/cuda/cuda.h \
	plugins/devices/cuda/dialect/casts.c \
	plugins/devices/cuda/dialect/literals.c \
	plugins/devices/cuda/dialect/local_memory.c \
	plugins/devices/cuda/dialect/pragmas.c \
	plugins/devices/cuda/dialect/swizzles.c \
	plugins/devices/cuda/dialect/translate.c \
	plugins/devices/cuda/dialect/translate.h \
	plugins/devices/cuda/dialect/words.c \
	plugins/devices/cuda/dialect/words.h \
	plugins/devices/cuda/driver.c \
	plugins/devices/cuda/events.c \
	plugins/devices/cuda/launch.c \
	plugins/devices/cuda/libcuda.c \
	plugins/devices/cuda/libcuda.h \
	plugins/devices/cuda/libnvrtc.c \
	plugins/devices/cuda/log.c \
	plugins/devices/cuda/memory.c \
	plugins/devices/cuda/nvrtc.h \
	plugins/devices/cuda/platform.c \
	plugins/devices/cuda/program.c \
	plugins/devices/cuda/queue.c \
	plugins/devices/cuda/transfer.c

EXTRA_DIST += plugins/devices/cuda/.clang-tidy
