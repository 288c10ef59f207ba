weirinclude_HEADERS += core/include/weir/search.h
core_libcore_la_SOURCES += \
	core/tune/genes.c \
	core/tune/plans.c \
	core/tune/search.c \
	core/tune/trial.c \
	core/tune/tune.c \
	core/tune/tune.h
