pkglibexec_PROGRAMS += libexec/weir/weir-schema
libexec_weir_weir_schema_CPPFLAGS = $(AM_CPPFLAGS)
libexec_weir_weir_schema_LDADD = $(tools_libraries)
libexec_weir_weir_schema_SOURCES = \
	tools/schema/device.c \
	tools/schema/host.c \
	tools/schema/main.c \
	tools/schema/model.c \
	tools/schema/model.h \
	tools/schema/names.c \
	tools/schema/uses.c
