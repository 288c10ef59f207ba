# The hand-written peers of filter-stream mode.
ranks_made = tools/benchmark/ranks/ranks_chain.cl.h tools/benchmark/ranks/ranks_solver.cl.h
BUILT_SOURCES += $(ranks_made)
CLEANFILES += $(ranks_made)

if HAVE_MPI
noinst_PROGRAMS += bin/ranks-chain bin/ranks-solver
ranks_cppflags = -D_GNU_SOURCE -Itools/benchmark/ranks $(MPI_CFLAGS) $(OPENCL_CFLAGS)
bin_ranks_chain_SOURCES = tools/benchmark/ranks/chain.c tools/benchmark/ranks/relay.c
bin_ranks_chain_CPPFLAGS = $(ranks_cppflags) $(JPEG_CFLAGS)
bin_ranks_chain_LDADD = $(MPI_LIBS) $(OPENCL_LIBS) $(JPEG_LIBS)
bin_ranks_solver_SOURCES = tools/benchmark/ranks/solver.c tools/benchmark/ranks/relay.c
bin_ranks_solver_CPPFLAGS = $(ranks_cppflags)
bin_ranks_solver_LDADD = $(MPI_LIBS) $(OPENCL_LIBS)
endif
