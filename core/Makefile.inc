# libweir. Its objects are a library of their own first, so that unit tests can reach inside.
weirincludedir = $(includedir)/weir
weirinclude_HEADERS = \
	core/include/weir/codec.h \
	core/include/weir/device.h \
	core/include/weir/direct.h \
	core/include/weir/ini.h \
	core/include/weir/item.h \
	core/include/weir/operator.h \
	core/include/weir/plugin.h \
	core/include/weir/rows.h \
	core/include/weir/stage.h \
	core/include/weir/stream.h \
	core/include/weir/types.h \
	core/include/weir/value.h \
	core/include/weir/weir.h \
	core/include/weir/work.h

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = weir.pc

noinst_LTLIBRARIES += core/libcore.la
core_libcore_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/core -Icl_kernels/engine \
	$(JANSSON_CFLAGS) $(SQLITE_CFLAGS) $(XXHASH_CFLAGS) \
	-DWEIR_LIBDIR='"$(libdir)"' -DWEIR_DATADIR='"$(datadir)"'
core_libcore_la_LIBADD = $(JANSSON_LIBS) $(SQLITE_LIBS) -lm
core_libcore_la_SOURCES = \
	core/base/clock.c \
	core/base/clock.h \
	core/base/error.c \
	core/base/error.h \
	core/base/file.c \
	core/base/file.h \
	core/base/hash.c \
	core/base/hash.h \
	core/base/machine.c \
	core/base/machine.h \
	core/base/memory.c \
	core/base/memory.h \
	core/base/number.c \
	core/base/number.h \
	core/base/set.c \
	core/base/set.h \
	core/base/shape.c \
	core/base/shape.h \
	core/base/text.c \
	core/base/text.h \
	core/base/value.c \
	core/base/value.h \
	core/host/buffer.c \
	core/host/buffer.h \
	core/host/cache.c \
	core/host/cache.h \
	core/host/catalog.c \
	core/host/catalog.h \
	core/host/compile.c \
	core/host/compile.h \
	core/host/compiler.c \
	core/host/compiler.h \
	core/host/decode.c \
	core/host/decode.h \
	core/host/device.c \
	core/host/device.h \
	core/host/direct.c \
	core/host/engine.c \
	core/host/engine.h \
	core/host/formats.c \
	core/host/item.c \
	core/host/item.h \
	core/host/named.c \
	core/host/named.h \
	core/host/plugin.c \
	core/host/plugin.h \
	core/host/pool.c \
	core/host/pool.h \
	core/host/prebuilt.c \
	core/host/prebuilt.h \
	core/host/program.c \
	core/host/program.h \
	core/host/rows.c \
	core/host/select.c \
	core/host/serial.c \
	core/host/snapshot.c \
	core/host/snapshot.h \
	core/host/table.c \
	core/pipeline/contracts.c \
	core/pipeline/document.c \
	core/pipeline/document.h \
	core/pipeline/edges.c \
	core/pipeline/expression.c \
	core/pipeline/foreign.c \
	core/pipeline/graph.c \
	core/pipeline/graph.h \
	core/pipeline/ini.c \
	core/pipeline/keys.c \
	core/pipeline/keys.h \
	core/pipeline/lookup.c \
	core/pipeline/lookup.h \
	core/pipeline/outline.c \
	core/pipeline/pipeline.c \
	core/pipeline/reference.c \
	core/pipeline/stage.c \
	core/plan/codecs.c \
	core/plan/describe.c \
	core/plan/estimate.c \
	core/plan/estimate.h \
	core/plan/foresee.c \
	core/plan/generate.c \
	core/plan/place.c \
	core/plan/plan.c \
	core/plan/plan.h \
	core/plan/profile.c \
	core/plan/profile.h \
	core/plan/set.c \
	core/plan/set.h \
	core/plan/steps.c \
	core/plan/transfers.c \
	core/plan/variant.c \
	core/plan/variant.h \
	core/run/adapt.c \
	core/run/advance.c \
	core/run/commands.c \
	core/run/compute.c \
	core/run/constant.c \
	core/run/cut.c \
	core/run/decode.c \
	core/run/dispatch.c \
	core/run/emit.c \
	core/run/encode.c \
	core/run/end.c \
	core/run/feed.c \
	core/run/host.c \
	core/run/intake.c \
	core/run/job.c \
	core/run/job.h \
	core/run/join.c \
	core/run/journal/claim.c \
	core/run/journal/commit.c \
	core/run/journal/database.c \
	core/run/journal/database.h \
	core/run/journal/expire.c \
	core/run/journal/inside.h \
	core/run/journal/journal.h \
	core/run/journal/open.c \
	core/run/journal/receipt.c \
	core/run/journal/recipe.c \
	core/run/journal/trail.c \
	core/run/kernel.c \
	core/run/launch.c \
	core/run/meter.c \
	core/run/ordered.c \
	core/run/outbox.c \
	core/run/queue.c \
	core/run/recover.c \
	core/run/rehearsal.c \
	core/run/rehearsal.h \
	core/run/request.c \
	core/run/retire.c \
	core/run/route.c \
	core/run/route.h \
	core/run/run.h \
	core/run/schedule.c \
	core/run/screen.c \
	core/run/stages.c \
	core/run/start.c \
	core/run/stats.c \
	core/run/strips.c \
	core/run/temporaries.c \
	core/run/timers.c \
	core/run/trace.c \
	core/run/transfer.c \
	core/run/transfer.h \
	core/run/work.c \
	core/run/work.h \
	core/tune/genes.c \
	core/tune/search.c \
	core/tune/trial.c \
	core/tune/tune.c \
	core/tune/tune.h

lib_LTLIBRARIES = libweir.la
libweir_la_SOURCES =
libweir_la_LIBADD = core/libcore.la
libweir_la_LDFLAGS = -version-info 0:0:0 -no-undefined
