# GLPK is under the GPL, and only this program links it.
pkglibexec_PROGRAMS += libexec/weir/weir-place
libexec_weir_weir_place_CPPFLAGS = $(AM_CPPFLAGS)
if HAVE_GLPK
libexec_weir_weir_place_LDADD = $(tools_libraries) -lglpk -lm
libexec_weir_weir_place_SOURCES = \
	tools/place/decide.c \
	tools/place/deploy.c \
	tools/place/flows.c \
	tools/place/links.c \
	tools/place/main.c \
	tools/place/measure.c \
	tools/place/obstacles.c \
	tools/place/paint.c \
	tools/place/pins.c \
	tools/place/plan.c \
	tools/place/plan.h \
	tools/place/print.c \
	tools/place/problem.c \
	tools/place/problem.h \
	tools/place/programme.c \
	tools/place/programme.h \
	tools/place/quantity.c \
	tools/place/quantity.h \
	tools/place/rehearsal.c \
	tools/place/report.c \
	tools/place/report.h \
	tools/place/request.c \
	tools/place/request.h \
	tools/place/rig.c \
	tools/place/rig.h \
	tools/place/samples.c \
	tools/place/sites.c \
	tools/place/sites.h \
	tools/place/solve.c \
	tools/place/table.c \
	tools/place/times.c \
	tools/place/trial.c \
	tools/place/verify.c \
	tools/place/workload.c \
	tools/place/workload.h
else
libexec_weir_weir_place_SOURCES = tools/place/absent.c
endif

dist_pkgdata_DATA = docs/sites.ini
EXTRA_DIST += tools/place/.clang-tidy
