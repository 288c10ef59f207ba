# Test plugins and unit tests. tools/test builds them, and pytest runs them.
test_kernels = \
	tests/plugins/kernels/box.cl \
	tests/plugins/kernels/corner.cl \
	tests/plugins/kernels/difference.cl \
	tests/plugins/kernels/grid.cl \
	tests/plugins/kernels/measure.cl \
	tests/plugins/kernels/raw.cl \
	tests/plugins/kernels/transpose.cl
EXTRA_DIST += $(test_kernels) tests/cuda/dialect.clc tests/e2e tests/requirements.txt pyproject.toml
EXTRA_DIST += tests/compat tests/flink-requirements.txt tests/lsan.supp \
	tests/offload tests/python
BUILT_SOURCES += $(test_kernels:.cl=.cl.h)
CLEANFILES += $(test_kernels:.cl=.cl.h)

# Without -rpath, libtool would make static libraries of these.
test_plugin_flags = $(plugin_flags) -rpath /nowhere
test_plugin_cppflags = $(AM_CPPFLAGS) -Itests/plugins/kernels $(OPENCL_CFLAGS)
check_LTLIBRARIES =

check_LTLIBRARIES += tests/plugins/disguise.la
tests_plugins_disguise_la_CPPFLAGS = $(test_plugin_cppflags)
tests_plugins_disguise_la_LDFLAGS = $(test_plugin_flags)
tests_plugins_disguise_la_LIBADD = libweir.la $(OPENCL_LIBS)

check_LTLIBRARIES += tests/plugins/fragments.la
tests_plugins_fragments_la_CPPFLAGS = $(test_plugin_cppflags)
tests_plugins_fragments_la_LDFLAGS = $(test_plugin_flags)
tests_plugins_fragments_la_LIBADD = libweir.la

check_LTLIBRARIES += tests/plugins/grids.la
tests_plugins_grids_la_CPPFLAGS = $(test_plugin_cppflags)
tests_plugins_grids_la_LDFLAGS = $(test_plugin_flags)
tests_plugins_grids_la_LIBADD = libweir.la

check_LTLIBRARIES += tests/plugins/hosts.la
tests_plugins_hosts_la_CPPFLAGS = $(test_plugin_cppflags)
tests_plugins_hosts_la_LDFLAGS = $(test_plugin_flags)
tests_plugins_hosts_la_LIBADD = libweir.la

# No plugin, and so in a folder of its own, where its name is libcuda.so.1.
check_LTLIBRARIES += tests/cuda/libcuda.la
tests_cuda_libcuda_la_LDFLAGS = -shared -version-info 1 -rpath /nowhere

check_LTLIBRARIES += tests/cuda/aware_mpi.la
tests_cuda_aware_mpi_la_LDFLAGS = $(test_plugin_flags)

check_LTLIBRARIES += tests/preload/late_file.la tests/preload/late_thread.la
tests_preload_late_file_la_LDFLAGS = $(test_plugin_flags)
tests_preload_late_thread_la_LDFLAGS = $(test_plugin_flags)

check_LTLIBRARIES += tests/plugins/maps.la
tests_plugins_maps_la_CPPFLAGS = $(test_plugin_cppflags)
tests_plugins_maps_la_LDFLAGS = $(test_plugin_flags)
tests_plugins_maps_la_LIBADD = libweir.la

check_LTLIBRARIES += tests/plugins/measures.la
tests_plugins_measures_la_CPPFLAGS = $(test_plugin_cppflags)
tests_plugins_measures_la_LDFLAGS = $(test_plugin_flags)
tests_plugins_measures_la_LIBADD = libweir.la

check_LTLIBRARIES += tests/plugins/plain.la
tests_plugins_plain_la_CPPFLAGS = $(test_plugin_cppflags)
tests_plugins_plain_la_LDFLAGS = $(test_plugin_flags)
tests_plugins_plain_la_LIBADD = libweir.la

check_LTLIBRARIES += tests/plugins/ranks.la
tests_plugins_ranks_la_CPPFLAGS = $(test_plugin_cppflags)
tests_plugins_ranks_la_LDFLAGS = $(test_plugin_flags)
tests_plugins_ranks_la_LIBADD = libweir.la

check_LTLIBRARIES += tests/plugins/raw.la
tests_plugins_raw_la_CPPFLAGS = $(test_plugin_cppflags)
tests_plugins_raw_la_LDFLAGS = $(test_plugin_flags)
tests_plugins_raw_la_LIBADD = libweir.la

check_LTLIBRARIES += tests/plugins/streams.la
tests_plugins_streams_la_CPPFLAGS = $(test_plugin_cppflags)
tests_plugins_streams_la_LDFLAGS = $(test_plugin_flags)
tests_plugins_streams_la_LIBADD = libweir.la

check_LTLIBRARIES += tests/plugins/tensors.la
tests_plugins_tensors_la_CPPFLAGS = $(test_plugin_cppflags)
tests_plugins_tensors_la_LDFLAGS = $(test_plugin_flags)
tests_plugins_tensors_la_LIBADD = libweir.la

check_PROGRAMS = tests/cluster/push_pull
tests_cluster_push_pull_LDADD = libweir.la

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/embed_test tests/unit/item_test tests/unit/pages_test \
	tests/unit/text_test
endif
EXTRA_DIST += tests/unit/unit.h
tests_unit_embed_test_LDADD = libweir.la $(CMOCKA_LIBS) -lm
tests_unit_item_test_LDADD = libweir.la $(CMOCKA_LIBS)
tests_unit_pages_test_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/core
tests_unit_pages_test_LDADD = core/libcore.la $(CMOCKA_LIBS)
tests_unit_text_test_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/core
tests_unit_text_test_LDADD = core/libcore.la $(CMOCKA_LIBS)

include tests/schema/Makefile.inc
include tests/fuzz/Makefile.inc

test-programs: $(check_LTLIBRARIES) $(check_PROGRAMS)
.PHONY: test-programs
