plugin_LTLIBRARIES += plugins/tables.la
plugins_tables_la_CPPFLAGS = $(AM_CPPFLAGS)
plugins_tables_la_LDFLAGS = $(plugin_flags)
plugins_tables_la_LIBADD = libweir.la plugins/operators/libfiles.la plugins/operators/libmarket.la
plugins_tables_la_SOURCES = \
	plugins/operators/tables/cells.c \
	plugins/operators/tables/cells.h \
	plugins/operators/tables/charset.c \
	plugins/operators/tables/charset.h \
	plugins/operators/tables/csv_read.c \
	plugins/operators/tables/csv_read.h \
	plugins/operators/tables/csv_write.c \
	plugins/operators/tables/csv_write.h \
	plugins/operators/tables/layout.c \
	plugins/operators/tables/layout.h \
	plugins/operators/tables/npy.h \
	plugins/operators/tables/npy_read.c \
	plugins/operators/tables/npy_write.c \
	plugins/operators/tables/read_table.c \
	plugins/operators/tables/samples.c \
	plugins/operators/tables/samples.h \
	plugins/operators/tables/tables.c \
	plugins/operators/tables/write_table.c
