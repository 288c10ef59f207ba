# The fuzz targets need clang, and so have targets.mk instead of rules here.
EXTRA_DIST += tests/fuzz

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/leak_test
endif
tests_unit_leak_test_LDADD = libweir.la $(CMOCKA_LIBS)
