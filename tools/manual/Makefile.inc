# The manual pages, which are made from docs/, and completion in the shells.
man_MANS = weir.1 weir-pipeline.5 weir-operators.7
CLEANFILES += $(man_MANS)
EXTRA_DIST += tools/manual/roff.awk
roff = $(AWK) -f $(srcdir)/tools/manual/roff.awk -v version=$(VERSION)

$(man_MANS): tools/manual/roff.awk
weir.1: docs/command-line.md
	$(AM_V_GEN)$(roff) -v name=weir -v section=1 \
		-v summary='stream images and records through a pipeline, on any GPU or CPU' \
		$(srcdir)/docs/command-line.md >$@
weir-pipeline.5: docs/pipelines.md
	$(AM_V_GEN)$(roff) -v name=weir-pipeline -v section=5 -v summary='the format of pipeline files' \
		$(srcdir)/docs/pipelines.md >$@
weir-operators.7: docs/operators.md
	$(AM_V_GEN)$(roff) -v name=weir-operators -v section=7 -v summary='every operator and key' \
		$(srcdir)/docs/operators.md >$@

.PHONY: install-manual uninstall-manual
install-manual:
	$(MKDIR_P) '$(DESTDIR)$(docdir)'
	cp -R $(srcdir)/docs/. '$(DESTDIR)$(docdir)'
	chmod -R u+w,a+rX '$(DESTDIR)$(docdir)'
	find '$(DESTDIR)$(docdir)' $(remove_litter)

uninstall-manual:
	cd $(srcdir)/docs && find . -type f -exec sh -c 'rm -f "$$0/$$1"' '$(DESTDIR)$(docdir)' {} \;

dist_pkglibexec_SCRIPTS += tools/manual/weir-complete
bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = tools/manual/bash/weir
zshcompletiondir = $(datadir)/zsh/site-functions
dist_zshcompletion_DATA = tools/manual/zsh/_weir
