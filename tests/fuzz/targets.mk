# The fuzz targets: make -f tests/fuzz/targets.mk [TARGET...], from the root.
#
# Only the parsers are compiled, with clang. The rest of the engine, and generated files, come from
# an ordinary build.
BUILD = build/checked
OUT = build/fuzz
OPTIMIZE = -O1

sanitizers = address,undefined,float-cast-overflow
flags = -std=c11 -D_GNU_SOURCE $(OPTIMIZE) -gline-tables-only -ffp-contract=off \
	-fsanitize=fuzzer-no-link,$(sanitizers) -fno-sanitize-recover=all \
	-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION -Icore -Icore/include -Icl_kernels/jpeg \
	-Icl_kernels/neural -I$(BUILD)/cl_kernels/jpeg -I$(BUILD)/$(neural) \
	-I$(BUILD)/plugins/devices/cuda/prelude

codecs = plugins/codecs
operators = plugins/operators
neural = $(operators)/neural
avx512_flags := $(shell sed -n 's/^AVX512_CFLAGS = *//p' $(BUILD)/Makefile)
jpeg_codec = $(wildcard $(codecs)/jpeg/*.c $(if $(avx512_flags),$(codecs)/jpeg/avx512/*.c)) -ljpeg

texts = $(addprefix core/base/,number.c text.c value.c)
documents = $(texts) $(addprefix core/pipeline/,document.c ini.c keys.c)
pipelines = $(documents) tests/fuzz/stages.c \
	$(addprefix core/pipeline/,contracts.c edges.c expression.c graph.c lookup.c stage.c) \
	$(addprefix $(operators)/measure/,evaluate.c filter.c parse.c term.c)
pictures = $(wildcard $(codecs)/common/*.c $(codecs)/metadata/*.c)
images = $(pictures) tests/fuzz/codec.c $(BUILD)/$(codecs)/.libs/libcommon.a
items = core/base/shape.c $(addprefix core/host/,rows.c table.c)
networks = tests/fuzz/network.c $(wildcard $(neural)/lower/*.c $(neural)/model/*.c) \
	$(BUILD)/$(neural)/.libs/libnetwork.a -lprotobuf-c

# Each target's sources, and then its libraries.
condition = tests/fuzz/condition.c $(pipelines)
csv = tests/fuzz/csv.c $(items) $(operators)/common/numeral.c $(operators)/files/csv_text.c \
	$(addprefix $(operators)/tables/,cells.c charset.c csv_read.c layout.c)
cube = tests/fuzz/cube.c $(texts) $(operators)/color/cube.c
expression = tests/fuzz/expression.c $(pipelines)
ini = tests/fuzz/ini.c $(pipelines)
item = tests/fuzz/item.c $(items) core/host/serial.c
jpeg = tests/fuzz/image.c $(images) $(jpeg_codec)
jpeg_index = tests/fuzz/jpeg_index.c $(pictures) $(jpeg_codec)
kernel = tests/fuzz/kernel.c $(wildcard plugins/devices/cuda/dialect/*.c) \
	plugins/common/token.c $(operators)/custom/check.c
learnt = tests/fuzz/learnt.c $(addprefix $(operators)/learn/,model.c model_file.c numbers.c)
market = tests/fuzz/market.c $(addprefix $(operators)/common/,market.c numeral.c)
metadata = tests/fuzz/metadata.c $(pictures) $(codecs)/jpeg/segments.c
moment = tests/fuzz/moment.c $(operators)/records/moment.c
npy = tests/fuzz/npy.c $(items) $(operators)/tables/npy_read.c
onnx = tests/fuzz/onnx.c $(networks)
png = tests/fuzz/png.c $(images) $(wildcard $(codecs)/png/*.c) -lpng
safetensors = tests/fuzz/safetensors.c $(networks)
schema = tests/fuzz/schema.c $(documents) $(filter-out %/main.c,$(wildcard tools/schema/*.c))
tiff = tests/fuzz/image.c $(images) $(wildcard $(codecs)/tiff/*.c) -ltiff
webp = tests/fuzz/image.c $(images) $(wildcard $(codecs)/webp/*.c) -lwebp -lwebpdemux -lwebpmux
y4m = tests/fuzz/image.c $(images) $(wildcard $(codecs)/y4m/*.c) plugins/common/y4m.c

targets = condition csv cube expression ini item jpeg jpeg_index kernel learnt market metadata \
	moment npy onnx png safetensors schema tiff webp y4m

.PHONY: all $(targets)
all: $(targets)
$(targets): %: $(OUT)/%

objects = $(patsubst %.c,$(OUT)/objects/%.o,tests/fuzz/fuzz.c $(filter %.c,$($(1))))
archives = $(filter %.a,$($(1))) $(BUILD)/core/.libs/libcore.a

.SECONDEXPANSION:
$(targets:%=$(OUT)/%): $(OUT)/%: $$(call objects,$$*) $$(call archives,$$*)
	clang -fsanitize=fuzzer,$(sanitizers) -o $@ $^ $(filter -l%,$($*)) \
		-llcms2 -lz -ljansson -lsqlite3 -lm

$(OUT)/objects/%.o: %.c
	@mkdir -p $(@D)
	clang $(flags) -MMD -MP -c -o $@ $<

$(OUT)/objects/core/pipeline/lookup.o: flags += -Dnamed_plugin_open=refuse_plugin
$(OUT)/objects/$(codecs)/jpeg/entropy.o: flags += -DHAVE_JPEGINT_H
$(OUT)/objects/$(codecs)/jpeg/%.o: flags += $(if $(avx512_flags),-DHAVE_AVX512)
$(OUT)/objects/$(codecs)/jpeg/avx512/%.o: flags += $(avx512_flags)
# The engine has a function of this name too.
$(OUT)/objects/plugins/devices/cuda/%.o: flags += -Dwords_free=dialect_words_free

-include $(foreach target,$(targets),$(patsubst %.o,%.d,$(call objects,$(target))))
