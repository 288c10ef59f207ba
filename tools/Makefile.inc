bin_PROGRAMS = bin/weir
bin_weir_LDADD = libweir.la
bin_weir_SOURCES = \
	tools/weir/arguments.c \
	tools/weir/command.h \
	tools/weir/inspect.c \
	tools/weir/main.c \
	tools/weir/records.c \
	tools/weir/records.h \
	tools/weir/run.c \
	tools/weir/terminal.c

dist_pkglibexec_SCRIPTS = tools/embed-kernel
