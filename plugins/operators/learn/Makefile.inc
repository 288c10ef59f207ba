plugin_LTLIBRARIES += plugins/learn.la
plugins_learn_la_CPPFLAGS = $(AM_CPPFLAGS) -Icl_kernels/learn -I$(srcdir)/cl_kernels/learn
plugins_learn_la_LDFLAGS = $(plugin_flags)
plugins_learn_la_LIBADD = libweir.la -lm
plugins_learn_la_SOURCES = \
	plugins/operators/learn/basis.c \
	plugins/operators/learn/basis.h \
	plugins/operators/learn/columns.c \
	plugins/operators/learn/curve.c \
	plugins/operators/learn/evolve.c \
	plugins/operators/learn/examples.c \
	plugins/operators/learn/examples.h \
	plugins/operators/learn/genetic.c \
	plugins/operators/learn/genetic.h \
	plugins/operators/learn/intake.c \
	plugins/operators/learn/learn.c \
	plugins/operators/learn/model.c \
	plugins/operators/learn/model.h \
	plugins/operators/learn/model_file.c \
	plugins/operators/learn/numbers.c \
	plugins/operators/learn/numbers.h \
	plugins/operators/learn/outline.c \
	plugins/operators/learn/predict.c \
	plugins/operators/learn/ranges.c \
	plugins/operators/learn/results.c \
	plugins/operators/learn/score.c \
	plugins/operators/learn/state.c \
	plugins/operators/learn/trainer.c \
	plugins/operators/learn/trainer.h \
	plugins/operators/learn/view.c
