# libclang is linked into this program alone, which never opens a device.
pkglibexec_PROGRAMS += libexec/weir/weir-offload
libexec_weir_weir_offload_CPPFLAGS = $(AM_CPPFLAGS) $(LIBCLANG_CFLAGS) -Icl_kernels/offload
if HAVE_LIBCLANG
libexec_weir_weir_offload_LDADD = $(tools_libraries) $(LIBCLANG_LIBS) -lm
libexec_weir_weir_offload_SOURCES = \
	tools/offload/analyse/blocks.c \
	tools/offload/analyse/blocks.h \
	tools/offload/analyse/copy.c \
	tools/offload/analyse/counter.c \
	tools/offload/analyse/depend.c \
	tools/offload/analyse/dimensions.c \
	tools/offload/analyse/expression.c \
	tools/offload/analyse/flow.c \
	tools/offload/analyse/follow.c \
	tools/offload/analyse/follow.h \
	tools/offload/analyse/fourier.c \
	tools/offload/analyse/integer.c \
	tools/offload/analyse/memory.c \
	tools/offload/analyse/names.c \
	tools/offload/analyse/nest.c \
	tools/offload/analyse/nest.h \
	tools/offload/analyse/plan.c \
	tools/offload/analyse/polynomial.c \
	tools/offload/analyse/range.c \
	tools/offload/analyse/reduction.c \
	tools/offload/analyse/symbols.h \
	tools/offload/analyse/system.c \
	tools/offload/job.h \
	tools/offload/main.c \
	tools/offload/measure/build.c \
	tools/offload/measure/choose.c \
	tools/offload/measure/compare.c \
	tools/offload/measure/measure.h \
	tools/offload/measure/process.c \
	tools/offload/measure/profile.c \
	tools/offload/operator.c \
	tools/offload/options.c \
	tools/offload/page.c \
	tools/offload/page.h \
	tools/offload/pool.c \
	tools/offload/pool.h \
	tools/offload/read/convert.c \
	tools/offload/read/cursors.c \
	tools/offload/read/library.c \
	tools/offload/read/parse.c \
	tools/offload/read/reader.h \
	tools/offload/read/tree.c \
	tools/offload/read/tree.h \
	tools/offload/report.c \
	tools/offload/runtime/range.c \
	tools/offload/runtime/range.h \
	tools/offload/write/expressions.c \
	tools/offload/write/folder.c \
	tools/offload/write/holds.c \
	tools/offload/write/host.c \
	tools/offload/write/kernels.c \
	tools/offload/write/known.c \
	tools/offload/write/makefile.c \
	tools/offload/write/ranges.c \
	tools/offload/write/statements.c \
	tools/offload/write/types.c \
	tools/offload/write/write.h
else
libexec_weir_weir_offload_SOURCES = tools/offload/absent.c
endif

# Sources that are copied beside the user's program, and built with it.
offloaddir = $(templatedir)/offload
dist_offload_DATA = \
	tools/offload/runtime/device.c \
	tools/offload/runtime/entry.h \
	tools/offload/runtime/fixed_time.c \
	tools/offload/runtime/inside.h \
	tools/offload/runtime/launch.c \
	tools/offload/runtime/libc.h \
	tools/offload/runtime/loop.c \
	tools/offload/runtime/mirror.c \
	tools/offload/runtime/offload.h \
	tools/offload/runtime/overlap.c \
	tools/offload/runtime/plugin.c \
	tools/offload/runtime/range.c \
	tools/offload/runtime/range.h \
	tools/offload/runtime/rehearsal.c \
	tools/offload/runtime/rules.mk \
	tools/offload/runtime/sampler.c

EXTRA_DIST += tools/offload/.clang-format tools/offload/.clang-tidy
