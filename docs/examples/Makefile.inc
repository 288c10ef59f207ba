# The examples on records, and their hand-written peers, for the tests and the benchmark. Users
# build an example with the Makefile in its folder. With -no-install these need no libtool to run.
noinst_PROGRAMS += bin/example-addition bin/example-salesman bin/example-similarity

# A model's header and accessors. They are no BUILT_SOURCES, since libweir has to come first.
schema = libexec/weir/weir-schema$(EXEEXT)
generate_schema = $(AM_V_GEN)$(schema) --quiet $< -o $(@D)
addition = docs/examples/addition
salesman = docs/examples/salesman
similarity = docs/examples/similarity

$(addition)/entries.h: $(addition)/entries.ini $(schema)
	$(generate_schema)
$(salesman)/roads.h: $(salesman)/roads.ini $(schema)
	$(generate_schema)
$(similarity)/elements.h: $(similarity)/elements.ini $(schema)
	$(generate_schema)
$(addition)/entries_add.cl: $(addition)/entries.h ;
$(salesman)/roads_tour.cl: $(salesman)/roads.h ;
$(similarity)/elements_propagate.cl: $(similarity)/elements.h ;

addition_made = $(addition)/entries.h $(addition)/entries_add.cl $(addition)/entries_add.cl.h \
	$(addition)/addition.cl.h
bin_example_addition_SOURCES = docs/examples/addition/main.c docs/examples/addition/operator.c
bin_example_addition_CPPFLAGS = $(AM_CPPFLAGS) -I$(addition)
bin_example_addition_LDFLAGS = -no-install
bin_example_addition_LDADD = libweir.la
$(bin_example_addition_OBJECTS): $(addition_made)

salesman_made = $(salesman)/roads.h $(salesman)/roads_tour.cl $(salesman)/roads_tour.cl.h \
	$(salesman)/orders.cl.h $(salesman)/salesman.cl.h
bin_example_salesman_SOURCES = docs/examples/salesman/main.c docs/examples/salesman/operator.c
bin_example_salesman_CPPFLAGS = $(AM_CPPFLAGS) -I$(salesman)
bin_example_salesman_LDFLAGS = -no-install
bin_example_salesman_LDADD = libweir.la
$(bin_example_salesman_OBJECTS): $(salesman_made)

similarity_made = $(similarity)/elements.h $(similarity)/elements_propagate.cl \
	$(similarity)/elements_propagate.cl.h $(similarity)/similarity.cl.h
bin_example_similarity_SOURCES = docs/examples/similarity/main.c docs/examples/similarity/operator.c
bin_example_similarity_CPPFLAGS = $(AM_CPPFLAGS) -I$(similarity)
bin_example_similarity_LDFLAGS = -no-install
bin_example_similarity_LDADD = libweir.la
$(bin_example_similarity_OBJECTS): $(similarity_made)

noinst_PROGRAMS += bin/flat-addition bin/flat-salesman bin/flat-similarity
flat = tools/benchmark/flat
flat_made = $(flat)/flat_addition.cl.h $(flat)/flat_salesman.cl.h $(flat)/flat_similarity.cl.h
flat_cppflags = -D_GNU_SOURCE -I$(flat) -I$(salesman) $(OPENCL_CFLAGS)
bin_flat_addition_SOURCES = tools/benchmark/flat/addition.c
bin_flat_addition_CPPFLAGS = $(flat_cppflags)
bin_flat_addition_LDADD = $(OPENCL_LIBS)
bin_flat_salesman_SOURCES = tools/benchmark/flat/salesman.c
bin_flat_salesman_CPPFLAGS = $(flat_cppflags)
bin_flat_salesman_LDADD = $(OPENCL_LIBS)
bin_flat_similarity_SOURCES = tools/benchmark/flat/similarity.c
bin_flat_similarity_CPPFLAGS = $(flat_cppflags)
bin_flat_similarity_LDADD = $(OPENCL_LIBS)
BUILT_SOURCES += $(flat_made) $(salesman)/orders.cl.h

CLEANFILES += $(addition_made) $(salesman_made) $(similarity_made) $(flat_made)
