pkglibexec_PROGRAMS += libexec/weir/weir-new
libexec_weir_weir_new_CPPFLAGS = $(AM_CPPFLAGS)
libexec_weir_weir_new_LDADD = $(tools_libraries)
libexec_weir_weir_new_SOURCES = \
	tools/new/folder.c \
	tools/new/main.c \
	tools/new/name.c \
	tools/new/new.h

# Each is a working plugin named new_ROLE, and that word is what weir new replaces.
templatedir = $(pkgdatadir)/templates
dist_template_DATA = \
	tools/new/templates/check.h \
	tools/new/templates/common.mk \
	tools/new/templates/new_device.c \
	tools/new/templates/new_device.ini \
	tools/new/templates/new_device.mk \
	tools/new/templates/new_device_test.c \
	tools/new/templates/new_host.c \
	tools/new/templates/new_host.ini \
	tools/new/templates/new_host_test.c \
	tools/new/templates/new_map.c \
	tools/new/templates/new_map.cl \
	tools/new/templates/new_map.ini \
	tools/new/templates/new_map_test.c \
	tools/new/templates/new_pointwise.c \
	tools/new/templates/new_pointwise.cl \
	tools/new/templates/new_pointwise.ini \
	tools/new/templates/new_pointwise_test.c \
	tools/new/templates/new_reduce.c \
	tools/new/templates/new_reduce.ini \
	tools/new/templates/new_reduce_test.c \
	tools/new/templates/new_sink.c \
	tools/new/templates/new_sink.ini \
	tools/new/templates/new_sink_test.c \
	tools/new/templates/new_source.c \
	tools/new/templates/new_source.ini \
	tools/new/templates/new_source_test.c

# For the linters, which read the templates where they lie.
template_headers = tools/new/templates/new_map.cl.h tools/new/templates/new_pointwise.cl.h
BUILT_SOURCES += $(template_headers)
CLEANFILES += $(template_headers)
