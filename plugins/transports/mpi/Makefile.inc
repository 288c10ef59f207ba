if HAVE_MPI
plugin_LTLIBRARIES += plugins/mpi.la
plugins_mpi_la_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
plugins_mpi_la_LDFLAGS = $(plugin_flags)
plugins_mpi_la_LIBADD = libweir.la $(MPI_LIBS)
plugins_mpi_la_SOURCES = \
	plugins/transports/mpi/bells.c \
	plugins/transports/mpi/cuda.c \
	plugins/transports/mpi/delivery.c \
	plugins/transports/mpi/link.c \
	plugins/transports/mpi/link.h
endif

EXTRA_DIST += plugins/transports/mpi/.clang-tidy
