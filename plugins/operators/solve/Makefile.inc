kernels += cl_kernels/solve/gradients.cl cl_kernels/solve/vectors.cl

plugin_LTLIBRARIES += plugins/solve.la
plugins_solve_la_CPPFLAGS = $(AM_CPPFLAGS) -Icl_kernels/solve
plugins_solve_la_LDFLAGS = $(plugin_flags)
plugins_solve_la_LIBADD = libweir.la plugins/operators/libmarket.la
plugins_solve_la_SOURCES = \
	plugins/operators/solve/gradients.c \
	plugins/operators/solve/gradients.h \
	plugins/operators/solve/matrix.c \
	plugins/operators/solve/matrix.h \
	plugins/operators/solve/solve.c
