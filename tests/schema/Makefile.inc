# The round trip through generated code, and references for the examples on records.
kinds = tests/schema
$(kinds)/kinds.h: $(kinds)/kinds.ini $(schema)
	$(generate_schema)
$(kinds)/kinds_change.cl $(kinds)/kinds_rate.cl $(kinds)/kinds_tally.cl: $(kinds)/kinds.h ;

# Made by every build, since tools/lint needs them.
kinds_made = $(kinds)/kinds.h $(kinds)/kinds_change.cl $(kinds)/kinds_change.cl.h \
	$(kinds)/kinds_rate.cl $(kinds)/kinds_rate.cl.h $(kinds)/rate.cl.h \
	$(kinds)/kinds_tally.cl $(kinds)/kinds_tally.cl.h $(kinds)/change.cl.h $(kinds)/tally.cl.h
nodist_noinst_DATA = $(kinds_made)
CLEANFILES += $(kinds_made)
EXTRA_DIST += tests/schema/change.cl tests/schema/kinds.ini tests/schema/rate.cl tests/schema/tally.cl

if HAVE_CMOCKA
check_PROGRAMS += tests/schema/round_trip tests/schema/addition_reference \
	tests/schema/salesman_reference tests/schema/similarity_reference
endif
tests_schema_round_trip_SOURCES = tests/schema/operators.c tests/schema/round_trip.c
tests_schema_round_trip_CPPFLAGS = $(AM_CPPFLAGS) -I$(kinds)
tests_schema_round_trip_LDADD = libweir.la $(CMOCKA_LIBS)
$(tests_schema_round_trip_OBJECTS): $(kinds_made)
