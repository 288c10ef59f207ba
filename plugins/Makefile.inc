# One folder makes one plugin.
plugindir = $(libdir)/weir
plugin_flags = -module -avoid-version -shared
plugin_LTLIBRARIES =
EXTRA_DIST += plugins/common/half.h plugins/common/try.h plugins/devices/common/doze.h
EXTRA_DIST += plugins/operators/common/gravity.h plugins/operators/common/group.h
EXTRA_DIST += plugins/operators/common/dice.h plugins/operators/common/halo.h
EXTRA_DIST += plugins/operators/common/order_mark.h plugins/operators/common/tiles.h

plugin_LTLIBRARIES += plugins/opencl.la
plugins_opencl_la_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS)
plugins_opencl_la_LDFLAGS = $(plugin_flags)
plugins_opencl_la_LIBADD = libweir.la $(OPENCL_LIBS)
plugins_opencl_la_SOURCES = \
	plugins/devices/opencl/driver.c \
	plugins/devices/opencl/errors.c \
	plugins/devices/opencl/launch.c \
	plugins/devices/opencl/log.c \
	plugins/devices/opencl/memory.c \
	plugins/devices/opencl/opencl.h \
	plugins/devices/opencl/platform.c \
	plugins/devices/opencl/program.c \
	plugins/devices/opencl/queue.c \
	plugins/devices/opencl/turns.c

include plugins/devices/cuda/Makefile.inc
include plugins/transports/mpi/Makefile.inc

noinst_LTLIBRARIES += plugins/codecs/libcommon.la
plugins_codecs_libcommon_la_CPPFLAGS = $(AM_CPPFLAGS) $(LCMS_CFLAGS) $(ZLIB_CFLAGS)
plugins_codecs_libcommon_la_LIBADD = $(LCMS_LIBS) $(ZLIB_LIBS)
plugins_codecs_libcommon_la_SOURCES = \
	plugins/codecs/common/bytes.h \
	plugins/codecs/common/ink.c \
	plugins/codecs/common/limits.c \
	plugins/codecs/common/orient.c \
	plugins/codecs/common/output.c \
	plugins/codecs/common/picture.h \
	plugins/codecs/common/profile.c \
	plugins/codecs/common/rows.c \
	plugins/codecs/deflate/block.c \
	plugins/codecs/deflate/block.h \
	plugins/codecs/deflate/deflate.c \
	plugins/codecs/deflate/deflate.h \
	plugins/codecs/deflate/huffman.c \
	plugins/codecs/deflate/matches.c \
	plugins/codecs/metadata/exif.c \
	plugins/codecs/metadata/iptc.c \
	plugins/codecs/metadata/metadata.c \
	plugins/codecs/metadata/metadata.h \
	plugins/codecs/metadata/notes.c \
	plugins/codecs/metadata/resolution.c \
	plugins/codecs/metadata/tags.c \
	plugins/codecs/metadata/tags.h \
	plugins/codecs/metadata/xmp.c

plugin_LTLIBRARIES += plugins/jpeg.la
plugins_jpeg_la_CPPFLAGS = $(AM_CPPFLAGS) -Icl_kernels/jpeg -I$(srcdir)/cl_kernels/jpeg $(JPEG_CFLAGS)
plugins_jpeg_la_LDFLAGS = $(plugin_flags)
plugins_jpeg_la_LIBADD = libweir.la plugins/codecs/libcommon.la $(JPEG_LIBS)
plugins_jpeg_la_SOURCES = \
	plugins/codecs/jpeg/avx512/avx512.h \
	plugins/codecs/jpeg/decode.c \
	plugins/codecs/jpeg/device.h \
	plugins/codecs/jpeg/device_decode.c \
	plugins/codecs/jpeg/device_encode.c \
	plugins/codecs/jpeg/encode.c \
	plugins/codecs/jpeg/entropy.c \
	plugins/codecs/jpeg/huffman.c \
	plugins/codecs/jpeg/index.c \
	plugins/codecs/jpeg/index.h \
	plugins/codecs/jpeg/jpeg.c \
	plugins/codecs/jpeg/jpeg.h \
	plugins/codecs/jpeg/lookup.c \
	plugins/codecs/jpeg/pairs.c \
	plugins/codecs/jpeg/rows.c \
	plugins/codecs/jpeg/segments.c \
	plugins/codecs/jpeg/segments.h \
	plugins/codecs/jpeg/symbols.h \
	plugins/codecs/jpeg/unstuff.c

if HAVE_AVX512
noinst_LTLIBRARIES += plugins/codecs/jpeg/libavx512.la
plugins_jpeg_la_LIBADD += plugins/codecs/jpeg/libavx512.la
plugins_codecs_jpeg_libavx512_la_CPPFLAGS = $(AM_CPPFLAGS) $(JPEG_CFLAGS)
plugins_codecs_jpeg_libavx512_la_CFLAGS = $(AM_CFLAGS) $(AVX512_CFLAGS)
plugins_codecs_jpeg_libavx512_la_SOURCES = \
	plugins/codecs/jpeg/avx512/coder.c \
	plugins/codecs/jpeg/avx512/coder.h \
	plugins/codecs/jpeg/avx512/cosines.h \
	plugins/codecs/jpeg/avx512/decode.c \
	plugins/codecs/jpeg/avx512/encode.c \
	plugins/codecs/jpeg/avx512/forward.c \
	plugins/codecs/jpeg/avx512/gather.c \
	plugins/codecs/jpeg/avx512/inverse.c \
	plugins/codecs/jpeg/avx512/paint.c \
	plugins/codecs/jpeg/avx512/strip.c \
	plugins/codecs/jpeg/avx512/strip.h \
	plugins/codecs/jpeg/avx512/vectors.h
endif

plugin_LTLIBRARIES += plugins/png.la
plugins_png_la_CPPFLAGS = $(AM_CPPFLAGS) $(PNG_CFLAGS) $(LCMS_CFLAGS) $(ZLIB_CFLAGS)
plugins_png_la_LDFLAGS = $(plugin_flags)
plugins_png_la_LIBADD = libweir.la plugins/codecs/libcommon.la $(PNG_LIBS)
plugins_png_la_SOURCES = \
	plugins/codecs/png/chunks.c \
	plugins/codecs/png/codec.c \
	plugins/codecs/png/codec.h \
	plugins/codecs/png/decode.c \
	plugins/codecs/png/encode.c \
	plugins/codecs/png/filter.c \
	plugins/codecs/png/space.c

plugin_LTLIBRARIES += plugins/y4m.la
plugins_y4m_la_CPPFLAGS = $(AM_CPPFLAGS)
plugins_y4m_la_CFLAGS = $(AM_CFLAGS) -ftree-vectorize -fno-trapping-math
plugins_y4m_la_LDFLAGS = $(plugin_flags)
plugins_y4m_la_LIBADD = libweir.la plugins/codecs/libcommon.la
plugins_y4m_la_SOURCES = \
	plugins/codecs/y4m/codec.c \
	plugins/codecs/y4m/codec.h \
	plugins/codecs/y4m/decode.c \
	plugins/codecs/y4m/encode.c \
	plugins/common/y4m.c \
	plugins/common/y4m.h

if HAVE_WEBP
plugin_LTLIBRARIES += plugins/webp.la
plugins_webp_la_CPPFLAGS = $(AM_CPPFLAGS) $(WEBP_CFLAGS)
plugins_webp_la_LDFLAGS = $(plugin_flags)
plugins_webp_la_LIBADD = libweir.la plugins/codecs/libcommon.la $(WEBP_LIBS)
plugins_webp_la_SOURCES = \
	plugins/codecs/webp/codec.c \
	plugins/codecs/webp/codec.h \
	plugins/codecs/webp/decode.c \
	plugins/codecs/webp/encode.c
endif

if HAVE_TIFF
plugin_LTLIBRARIES += plugins/tiff.la
plugins_tiff_la_CPPFLAGS = $(AM_CPPFLAGS) $(TIFF_CFLAGS)
plugins_tiff_la_LDFLAGS = $(plugin_flags)
plugins_tiff_la_LIBADD = libweir.la plugins/codecs/libcommon.la $(TIFF_LIBS) -lm
plugins_tiff_la_SOURCES = \
	plugins/codecs/tiff/codec.c \
	plugins/codecs/tiff/codec.h \
	plugins/codecs/tiff/decode.c \
	plugins/codecs/tiff/encode.c \
	plugins/codecs/tiff/layout.c \
	plugins/codecs/tiff/samples.c \
	plugins/codecs/tiff/source.c
endif

noinst_LTLIBRARIES += plugins/operators/neural/hub/libhub.la
plugins_operators_neural_hub_libhub_la_CPPFLAGS = $(AM_CPPFLAGS) $(CURL_CFLAGS)
plugins_operators_neural_hub_libhub_la_LIBADD = $(CURL_LIBS)
plugins_operators_neural_hub_libhub_la_SOURCES = \
	plugins/operators/neural/hub/cache.c \
	plugins/operators/neural/hub/cache.h \
	plugins/operators/neural/hub/hub.h
if HAVE_CURL
plugins_operators_neural_hub_libhub_la_SOURCES += \
	plugins/operators/neural/hub/checksum.c \
	plugins/operators/neural/hub/download.c \
	plugins/operators/neural/hub/external.c \
	plugins/operators/neural/hub/pull.c \
	plugins/operators/neural/hub/pull.h \
	plugins/operators/neural/hub/repository.c \
	plugins/operators/neural/hub/request.c \
	plugins/operators/neural/hub/staging.c
else
plugins_operators_neural_hub_libhub_la_SOURCES += plugins/operators/neural/hub/offline.c
endif

plugin_LTLIBRARIES += plugins/color.la
plugins_color_la_CPPFLAGS = $(AM_CPPFLAGS) -Icl_kernels/color
plugins_color_la_LDFLAGS = $(plugin_flags)
plugins_color_la_LIBADD = libweir.la -lm
plugins_color_la_SOURCES = \
	plugins/operators/color/adjust.c \
	plugins/operators/color/color.c \
	plugins/operators/color/convert.c \
	plugins/operators/color/cube.c \
	plugins/operators/color/cube.h \
	plugins/operators/color/equalize.c \
	plugins/operators/color/flatten.c \
	plugins/operators/color/grayscale.c \
	plugins/operators/color/lut.c \
	plugins/operators/color/matrix.c \
	plugins/operators/color/negative.c \
	plugins/operators/color/sepia.c \
	plugins/operators/color/threshold.c

plugin_LTLIBRARIES += plugins/profile.la
plugins_profile_la_CPPFLAGS = $(AM_CPPFLAGS) -Icl_kernels/color $(LCMS_CFLAGS)
plugins_profile_la_LDFLAGS = $(plugin_flags)
plugins_profile_la_LIBADD = libweir.la $(LCMS_LIBS) -lm
plugins_profile_la_SOURCES = \
	plugins/operators/profile/profile.c \
	plugins/operators/profile/spaces.c \
	plugins/operators/profile/spaces.h \
	plugins/operators/profile/transform.c \
	plugins/operators/profile/transform.h

plugin_LTLIBRARIES += plugins/compose.la
plugins_compose_la_CPPFLAGS = $(AM_CPPFLAGS) -Icl_kernels/compose
plugins_compose_la_LDFLAGS = $(plugin_flags)
plugins_compose_la_LIBADD = libweir.la -lm
plugins_compose_la_SOURCES = \
	plugins/operators/common/axis.c \
	plugins/operators/common/axis.h \
	plugins/operators/compose/blend.c \
	plugins/operators/compose/compose.c \
	plugins/operators/compose/modes.h \
	plugins/operators/compose/overlay.c \
	plugins/operators/compose/scale.c \
	plugins/operators/compose/scale.h

plugin_LTLIBRARIES += plugins/custom.la
plugins_custom_la_CPPFLAGS = $(AM_CPPFLAGS) -Icl_kernels/custom
plugins_custom_la_LDFLAGS = $(plugin_flags)
plugins_custom_la_LIBADD = libweir.la -lm
plugins_custom_la_SOURCES = \
	plugins/common/token.c \
	plugins/common/token.h \
	plugins/operators/custom/check.c \
	plugins/operators/custom/check.h \
	plugins/operators/custom/code.c \
	plugins/operators/custom/code.h \
	plugins/operators/custom/custom.c \
	plugins/operators/custom/kernel.c \
	plugins/operators/custom/names.c \
	plugins/operators/custom/names.h \
	plugins/operators/custom/pixel.c

# What sources and sinks of streams share.
noinst_LTLIBRARIES += plugins/operators/libstreams.la
plugins_operators_libstreams_la_SOURCES = \
	plugins/operators/common/frames.c \
	plugins/operators/common/frames.h \
	plugins/operators/common/inlet.c \
	plugins/operators/common/inlet.h \
	plugins/operators/common/lines.c \
	plugins/operators/common/lines.h \
	plugins/operators/common/record.c \
	plugins/operators/common/record.h

# Matrix Market files, and numbers as text.
noinst_LTLIBRARIES += plugins/operators/libmarket.la
plugins_operators_libmarket_la_LIBADD = -lm
plugins_operators_libmarket_la_SOURCES = \
	plugins/operators/common/market.c \
	plugins/operators/common/market.h \
	plugins/operators/common/numeral.c \
	plugins/operators/common/numeral.h

# Putting files in place.
noinst_LTLIBRARIES += plugins/operators/libpublish.la
plugins_operators_libpublish_la_SOURCES = \
	plugins/operators/files/claims.c \
	plugins/operators/files/claims.h \
	plugins/operators/files/draft.c \
	plugins/operators/files/draft.h \
	plugins/operators/files/leftover.c \
	plugins/operators/files/leftover.h \
	plugins/operators/files/naming.c \
	plugins/operators/files/naming.h \
	plugins/operators/files/pages.h \
	plugins/operators/files/paths.c \
	plugins/operators/files/paths.h \
	plugins/operators/files/publish.c \
	plugins/operators/files/publish.h \
	plugins/operators/files/retry.h \
	plugins/operators/files/twins.c \
	plugins/operators/files/twins.h

# Sources and sinks of files.
noinst_LTLIBRARIES += plugins/operators/libfiles.la
plugins_operators_libfiles_la_CPPFLAGS = $(AM_CPPFLAGS)
plugins_operators_libfiles_la_LIBADD = plugins/operators/libpublish.la plugins/operators/libstreams.la
plugins_operators_libfiles_la_SOURCES = \
	plugins/common/y4m.c \
	plugins/operators/files/csv_text.c \
	plugins/operators/files/csv_text.h \
	plugins/operators/files/dispose.c \
	plugins/operators/files/guard.c \
	plugins/operators/files/guard.h \
	plugins/operators/files/inputs.c \
	plugins/operators/files/inputs.h \
	plugins/operators/files/listing.c \
	plugins/operators/files/listing.h \
	plugins/operators/files/load.c \
	plugins/operators/files/load.h \
	plugins/operators/files/notifier.c \
	plugins/operators/files/notifier.h \
	plugins/operators/files/outlet.c \
	plugins/operators/files/outlet.h \
	plugins/operators/files/outputs.c \
	plugins/operators/files/outputs.h \
	plugins/operators/files/reader.c \
	plugins/operators/files/reader.h \
	plugins/operators/files/waitlist.c \
	plugins/operators/files/waitlist.h \
	plugins/operators/files/walk.c \
	plugins/operators/files/watch.c \
	plugins/operators/files/writer.c \
	plugins/operators/files/writer.h

plugin_LTLIBRARIES += plugins/files.la
plugins_files_la_CPPFLAGS = $(AM_CPPFLAGS)
plugins_files_la_LDFLAGS = $(plugin_flags)
plugins_files_la_LIBADD = libweir.la plugins/operators/libfiles.la
plugins_files_la_SOURCES = \
	plugins/operators/files/csv.c \
	plugins/operators/files/csv.h \
	plugins/operators/files/files.c \
	plugins/operators/files/foreign.c \
	plugins/operators/files/foreign.h \
	plugins/operators/files/ledger.c \
	plugins/operators/files/ledger.h \
	plugins/operators/files/lines.c \
	plugins/operators/files/piped.c \
	plugins/operators/files/piped.h \
	plugins/operators/files/read.c \
	plugins/operators/files/report.c \
	plugins/operators/files/report.h \
	plugins/operators/files/report_lines.c \
	plugins/operators/files/report_name.c \
	plugins/operators/files/write.c \
	plugins/operators/files/write_bytes.c

include plugins/operators/tables/Makefile.inc
include plugins/operators/solve/Makefile.inc

plugin_LTLIBRARIES += plugins/records.la
plugins_records_la_CPPFLAGS = $(AM_CPPFLAGS)
plugins_records_la_LDFLAGS = $(plugin_flags)
plugins_records_la_LIBADD = libweir.la -lm
plugins_records_la_SOURCES = \
	plugins/operators/records/moment.c \
	plugins/operators/records/moment.h \
	plugins/operators/records/records.c \
	plugins/operators/records/split.c \
	plugins/operators/records/tallies.c \
	plugins/operators/records/tallies.h \
	plugins/operators/records/window.c

plugin_LTLIBRARIES += plugins/socket.la
plugins_socket_la_CPPFLAGS = $(AM_CPPFLAGS)
plugins_socket_la_LDFLAGS = $(plugin_flags)
plugins_socket_la_LIBADD = libweir.la plugins/operators/libstreams.la
plugins_socket_la_SOURCES = \
	plugins/operators/socket/endpoint.c \
	plugins/operators/socket/endpoint.h \
	plugins/operators/socket/sink.c \
	plugins/operators/socket/socket.c \
	plugins/operators/socket/source.c

if HAVE_FFMPEG
plugin_LTLIBRARIES += plugins/video.la
plugins_video_la_CPPFLAGS = $(AM_CPPFLAGS) $(FFMPEG_CFLAGS)
plugins_video_la_LDFLAGS = $(plugin_flags)
plugins_video_la_LIBADD = libweir.la plugins/operators/libpublish.la plugins/operators/libstreams.la \
	plugins/codecs/libcommon.la $(FFMPEG_LIBS) -lm
plugins_video_la_SOURCES = \
	plugins/operators/video/convert.c \
	plugins/operators/video/sink.c \
	plugins/operators/video/source.c \
	plugins/operators/video/video.c \
	plugins/operators/video/video.h
endif

plugin_LTLIBRARIES += plugins/geometry.la
plugins_geometry_la_CPPFLAGS = $(AM_CPPFLAGS) -Icl_kernels/geometry
plugins_geometry_la_LDFLAGS = $(plugin_flags)
plugins_geometry_la_LIBADD = libweir.la -lm
plugins_geometry_la_SOURCES = \
	plugins/operators/geometry/crop.c \
	plugins/operators/geometry/flip.c \
	plugins/operators/geometry/geometry.c \
	plugins/operators/geometry/move.c \
	plugins/operators/geometry/move.h \
	plugins/operators/geometry/pad.c \
	plugins/operators/geometry/rotate.c \
	plugins/operators/geometry/tiles.c \
	plugins/operators/geometry/tiles.h

plugin_LTLIBRARIES += plugins/measure.la
plugins_measure_la_CPPFLAGS = $(AM_CPPFLAGS) -Icl_kernels/measure
plugins_measure_la_LDFLAGS = $(plugin_flags)
plugins_measure_la_LIBADD = libweir.la -lm
plugins_measure_la_SOURCES = \
	plugins/operators/measure/condition.h \
	plugins/operators/measure/contract.c \
	plugins/operators/measure/evaluate.c \
	plugins/operators/measure/filter.c \
	plugins/operators/measure/measure.c \
	plugins/operators/measure/parse.c \
	plugins/operators/measure/stats.c \
	plugins/operators/measure/sums.c \
	plugins/operators/measure/sums.h \
	plugins/operators/measure/term.c \
	plugins/operators/measure/term.h

plugin_LTLIBRARIES += plugins/filter.la
plugins_filter_la_CPPFLAGS = $(AM_CPPFLAGS) -Icl_kernels/common -Icl_kernels/filter
plugins_filter_la_LDFLAGS = $(plugin_flags)
plugins_filter_la_LIBADD = libweir.la -lm
plugins_filter_la_SOURCES = \
	plugins/operators/filter/convolve.c \
	plugins/operators/filter/edges.c \
	plugins/operators/filter/filter.c \
	plugins/operators/filter/gaussian.c \
	plugins/operators/filter/median.c \
	plugins/operators/filter/morphology.c \
	plugins/operators/filter/tiling.c \
	plugins/operators/filter/tiling.h \
	plugins/operators/filter/window.c \
	plugins/operators/filter/window.h

plugin_LTLIBRARIES += plugins/resize.la
plugins_resize_la_CPPFLAGS = $(AM_CPPFLAGS) -Icl_kernels/common -Icl_kernels/resize
plugins_resize_la_LDFLAGS = $(plugin_flags)
plugins_resize_la_LIBADD = libweir.la -lm
plugins_resize_la_SOURCES = \
	plugins/operators/common/axis.c \
	plugins/operators/common/axis.h \
	plugins/operators/resize/random_crop.c \
	plugins/operators/resize/resample.c \
	plugins/operators/resize/resample.h \
	plugins/operators/resize/resize.c

plugin_LTLIBRARIES += plugins/program.la
plugins_program_la_CPPFLAGS = $(AM_CPPFLAGS)
plugins_program_la_LDFLAGS = $(plugin_flags)
plugins_program_la_LIBADD = libweir.la
plugins_program_la_SOURCES = \
	plugins/operators/program/program.c \
	plugins/operators/program/pull.c

neural_cppflags = $(AM_CPPFLAGS) -Iplugins/operators/neural -Icl_kernels/neural \
	-I$(srcdir)/cl_kernels/neural $(PROTOBUF_CFLAGS)

if HAVE_ONNX
# ONNX's own description of its format becomes the reader.
onnx_reader = plugins/operators/neural/onnx.pb-c
BUILT_SOURCES += $(onnx_reader).c
CLEANFILES += $(onnx_reader).c $(onnx_reader).h
$(onnx_reader).c: $(ONNX_PROTO)
	$(AM_V_at)$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(PROTOC_C) --proto_path=$(<D) --c_out=$(@D) $<

noinst_LTLIBRARIES += plugins/operators/neural/libnetwork.la
plugins_operators_neural_libnetwork_la_CPPFLAGS = $(neural_cppflags)
plugins_operators_neural_libnetwork_la_LIBADD = $(PROTOBUF_LIBS) -lm
nodist_plugins_operators_neural_libnetwork_la_SOURCES = plugins/operators/neural/onnx.pb-c.c
plugins_operators_neural_libnetwork_la_SOURCES = \
	plugins/operators/neural/lower/arena.c \
	plugins/operators/neural/lower/arithmetic.c \
	plugins/operators/neural/lower/filters.c \
	plugins/operators/neural/lower/fold.c \
	plugins/operators/neural/lower/halve.c \
	plugins/operators/neural/lower/lower.c \
	plugins/operators/neural/lower/lower.h \
	plugins/operators/neural/lower/matrices.c \
	plugins/operators/neural/lower/network.h \
	plugins/operators/neural/lower/node.c \
	plugins/operators/neural/lower/sampling.c \
	plugins/operators/neural/lower/shapes.c \
	plugins/operators/neural/lower/spelling.c \
	plugins/operators/neural/lower/steps.c \
	plugins/operators/neural/lower/views.c \
	plugins/operators/neural/lower/windows.c \
	plugins/operators/neural/model/graph.c \
	plugins/operators/neural/model/graph.h \
	plugins/operators/neural/model/onnx.c \
	plugins/operators/neural/model/resnet.c \
	plugins/operators/neural/model/safetensors.c \
	plugins/operators/neural/model/workspace.c \
	plugins/operators/neural/model/workspace.h

# What a stage needs to run a model.
noinst_LTLIBRARIES += plugins/operators/neural/libneural.la
plugins_operators_neural_libneural_la_CPPFLAGS = $(neural_cppflags)
plugins_operators_neural_libneural_la_LIBADD = plugins/operators/neural/libnetwork.la \
	plugins/operators/neural/hub/libhub.la
plugins_operators_neural_libneural_la_SOURCES = \
	plugins/operators/common/axis.c \
	plugins/operators/neural/execute.c \
	plugins/operators/neural/feed.c \
	plugins/operators/neural/kernels.h \
	plugins/operators/neural/labels.c \
	plugins/operators/neural/load.c \
	plugins/operators/neural/neural.h \
	plugins/operators/neural/scores.c \
	plugins/operators/neural/settings.c

plugin_LTLIBRARIES += plugins/neural.la
plugins_neural_la_CPPFLAGS = $(neural_cppflags)
plugins_neural_la_LDFLAGS = $(plugin_flags)
plugins_neural_la_LIBADD = libweir.la plugins/operators/neural/libneural.la -lm
plugins_neural_la_SOURCES = \
	plugins/operators/neural/classify.c \
	plugins/operators/neural/infer.c \
	plugins/operators/neural/neural.c \
	plugins/operators/neural/segment.c \
	plugins/operators/neural/tensor.c
endif

plugin_LTLIBRARIES += plugins/skyline.la
plugins_skyline_la_CPPFLAGS = $(neural_cppflags) -Icl_kernels/skyline
plugins_skyline_la_LDFLAGS = $(plugin_flags)
plugins_skyline_la_LIBADD = libweir.la
plugins_skyline_la_SOURCES = \
	plugins/operators/skyline/cells.c \
	plugins/operators/skyline/cells.h \
	plugins/operators/skyline/evidence.c \
	plugins/operators/skyline/search.c \
	plugins/operators/skyline/search.h \
	plugins/operators/skyline/skyline.c
if HAVE_ONNX
plugins_skyline_la_LIBADD += plugins/operators/neural/libneural.la
plugins_skyline_la_SOURCES += plugins/operators/skyline/modelled.c
else
plugins_skyline_la_SOURCES += plugins/operators/skyline/unmodelled.c
endif

include plugins/operators/learn/Makefile.inc

# An index says what a plugin offers, so that it is loaded only when something of it is needed.
plugin_DATA = $(plugin_LTLIBRARIES:plugins/%.la=plugins/.libs/%.index)

plugins/.libs/%.index: plugins/%.la bin/weir$(EXEEXT)
	$(AM_V_GEN)bin/weir index plugins/.libs/$*.so > $@.new && mv $@.new $@

# Relinking a plugin at install time needs the library to be there.
install_plugins = install-pluginLTLIBRARIES
$(install_plugins): install-libLTLIBRARIES
