# One Makefile builds everything. Each top-level folder lists its own files in a Makefile.inc.
ACLOCAL_AMFLAGS = -I m4

# Plugins and the command see only the public headers.
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/core/include
AM_CFLAGS = $(WEIR_CFLAGS)

BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = .ci .clang-format .clang-tidy README.md docs m4/README
noinst_LTLIBRARIES =

include cl_kernels/Makefile.inc
include core/Makefile.inc
include plugins/Makefile.inc
include tools/Makefile.inc
include tools/selftest/Makefile.inc
include docs/examples/Makefile.inc
include tests/Makefile.inc

pipelinedir = $(pkgdatadir)/pipelines
dist_pipeline_DATA = \
	pipelines/chain.ini \
	pipelines/develop.ini \
	pipelines/diamond.ini \
	pipelines/edges.ini \
	pipelines/find-blurry.ini \
	pipelines/grayscale.ini \
	pipelines/label-counts.ini \
	pipelines/negative.ini \
	pipelines/predict.ini \
	pipelines/recognize.ini \
	pipelines/sepia.ini \
	pipelines/skyline.ini \
	pipelines/solver.ini \
	pipelines/solver.mtx \
	pipelines/thumbnail.ini \
	pipelines/train.ini \
	pipelines/watermark.ini \
	pipelines/watermark.png \
	pipelines/web-sizes.ini \
	pipelines/wordcount.ini

# libweir finds plugins, headers and pipelines from where it lies itself. These links give the build
# tree the layout of an install, so that bin/weir works in it.
all-local: libweir.la
	$(AM_V_at)$(MKDIR_P) share/weir
	$(AM_V_at)rm -f .libs/weir include share/weir/pipelines share/weir/selftest
	$(AM_V_at)$(LN_S) "$(abs_srcdir)/core/include" include
	$(AM_V_at)$(LN_S) ../plugins/.libs .libs/weir
	$(AM_V_at)$(LN_S) "$(abs_srcdir)/pipelines" share/weir/pipelines
	$(AM_V_at)$(LN_S) "$(abs_srcdir)/tools/selftest/cases" share/weir/selftest

install-data-local: install-cases install-manual
uninstall-local: uninstall-cases uninstall-manual

installcheck-local:
	bin/make-samples installcheck/in
	'$(DESTDIR)$(bindir)/weir' run sepia installcheck/in -o installcheck/out
	rm -r installcheck

# Whole folders are copied, and with them what a build within the source tree has left there.
remove_litter = \( -name __pycache__ -o -name .deps -o -name .dirstamp -o -name '*.o' \) \
	-prune -exec rm -rf {} +

dist-hook:
	chmod -R u+w $(distdir)
	cd $(distdir) && rm -f $(CLEANFILES) && find . $(remove_litter)

clean-local:
	rm -rf include share
