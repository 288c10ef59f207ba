pkglibexec_PROGRAMS += libexec/weir/weir-selftest
libexec_weir_weir_selftest_CPPFLAGS = $(AM_CPPFLAGS) -Icl_kernels/selftest $(ZLIB_CFLAGS) \
	-DWEIR_DATADIR='"$(datadir)"'
libexec_weir_weir_selftest_LDADD = $(tools_libraries) $(ZLIB_LIBS) -lm
libexec_weir_weir_selftest_SOURCES = \
	tools/selftest/bench.c \
	tools/selftest/bench.h \
	tools/selftest/case.c \
	tools/selftest/compare.c \
	tools/selftest/kernels.c \
	tools/selftest/list.c \
	tools/selftest/main.c \
	tools/selftest/memory.c \
	tools/selftest/programs.c \
	tools/selftest/queues.c \
	tools/selftest/report.c \
	tools/selftest/results.c \
	tools/selftest/selftest.h

# The whole folder, so that a new case needs no line here.
EXTRA_DIST += tools/selftest/cases

.PHONY: install-cases uninstall-cases
install-cases:
	cd $(srcdir)/tools/selftest/cases && for folder in $$(find . -type d); do \
		target="$(DESTDIR)$(pkgdatadir)/selftest/$$folder"; \
		$(MKDIR_P) "$$target" || exit; \
		find "$$folder" -maxdepth 1 -type f -exec $(INSTALL_DATA) -t "$$target" {} + || exit; \
	done

uninstall-cases:
	rm -rf "$(DESTDIR)$(pkgdatadir)/selftest"
