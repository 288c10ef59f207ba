# What the weir command and the programs behind it share. Each links only the parts that it calls.
noinst_LTLIBRARIES += tools/common/libtools.la
tools_libraries = tools/common/libtools.la libweir.la
tools_common_libtools_la_CPPFLAGS = $(AM_CPPFLAGS) -DWEIR_DATADIR='"$(datadir)"' \
	-DWEIR_LIBEXECDIR='"$(libexecdir)"'
tools_common_libtools_la_LDFLAGS =
tools_common_libtools_la_SOURCES = \
	tools/common/files.c \
	tools/common/files.h \
	tools/common/install.c \
	tools/common/install.h \
	tools/common/options.c \
	tools/common/options.h \
	tools/common/program.c \
	tools/common/program.h \
	tools/common/signals.c \
	tools/common/signals.h \
	tools/common/support.c \
	tools/common/support.h \
	tools/common/terminal.c \
	tools/common/terminal.h
