# A moved install finds its library. These flags are for the programs in libexec/weir.
AM_LDFLAGS = -Wl,-rpath,'$$ORIGIN/../../lib'

include tools/common/Makefile.inc

bin_PROGRAMS = bin/weir
bin_weir_CPPFLAGS = $(AM_CPPFLAGS) -DWEIR_LIBEXECDIR='"$(libexecdir)"'
bin_weir_LDFLAGS = -Wl,-rpath,'$$ORIGIN/../lib'
bin_weir_LDADD = $(tools_libraries)
bin_weir_SOURCES = \
	tools/weir/arguments.c \
	tools/weir/command.h \
	tools/weir/delegate.c \
	tools/weir/hosts.c \
	tools/weir/hosts.h \
	tools/weir/inspect.c \
	tools/weir/launcher.c \
	tools/weir/launcher.h \
	tools/weir/main.c \
	tools/weir/metrics.c \
	tools/weir/metrics.h \
	tools/weir/mpirun.c \
	tools/weir/oversee.c \
	tools/weir/records.c \
	tools/weir/records.h \
	tools/weir/relay.c \
	tools/weir/relay.h \
	tools/weir/run.c \
	tools/weir/tune.c

# Built where an install has it, so that bin/weir finds it in the build tree too.
pkglibexec_PROGRAMS = libexec/weir/weir-model
libexec_weir_weir_model_CPPFLAGS = $(AM_CPPFLAGS)
libexec_weir_weir_model_LDADD = plugins/operators/neural/hub/libhub.la $(tools_libraries)
libexec_weir_weir_model_SOURCES = \
	tools/model/list.c \
	tools/model/main.c \
	tools/model/model.h \
	tools/model/pull.c
if HAVE_ONNX
libexec_weir_weir_model_CPPFLAGS += $(neural_cppflags) -DHAVE_ONNX
libexec_weir_weir_model_LDADD += plugins/operators/neural/libnetwork.la
libexec_weir_weir_model_SOURCES += tools/model/info.c
endif

include tools/export/Makefile.inc
include tools/new/Makefile.inc
include tools/offload/Makefile.inc
include tools/place/Makefile.inc
include tools/schema/Makefile.inc

dist_pkglibexec_SCRIPTS = tools/embed-kernel
include tools/manual/Makefile.inc

# The ceilings of tools/bench.
noinst_PROGRAMS = bin/codec-ceiling bin/copy-ceiling
bin_codec_ceiling_SOURCES = tools/benchmark/codec_ceiling.c
bin_codec_ceiling_CPPFLAGS = -D_GNU_SOURCE $(JPEG_CFLAGS)
bin_codec_ceiling_LDADD = $(JPEG_LIBS)
bin_copy_ceiling_SOURCES = tools/benchmark/copy_ceiling.c
bin_copy_ceiling_CPPFLAGS = $(OPENCL_CFLAGS)
bin_copy_ceiling_LDADD = $(OPENCL_LIBS)

include tools/benchmark/ranks/Makefile.inc

noinst_PROGRAMS += bin/make-samples
bin_make_samples_SOURCES = tools/make_samples.c
bin_make_samples_LDADD = libweir.la -lm

EXTRA_DIST += tools/bench tools/benchmark tools/build tools/deb tools/fuzz tools/install-deps \
	tools/lint tools/lint-requirements.txt tools/operator_reference.py tools/python tools/python-env \
	tools/quickstart tools/speed_chart.py tools/test tools/test-install tools/test-threads tools/tidy
