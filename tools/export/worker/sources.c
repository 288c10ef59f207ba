/* The sources of an exported pipeline, which make items of what Flink sends. */
#include <stdlib.h>

#include "../../../plugins/operators/common/lines.h"
#include "../../../plugins/operators/files/reader.h"
#include "../../common/support.h"
#include "parcel.h"
#include "worker.h"

extern const weir_operator weir_read, weir_lines;

typedef weir_status (*unpacker)(weir_stage *stage, parcel *input, weir_emitter *out,
                                weir_error *error);

/* The end of a batch is a checkpoint, since that keeps its place all the way through the run. */
static weir_status unpack_all(weir_stage *stage, unpacker unpack, weir_emitter *out,
                              weir_error *error)
{
    for (uint64_t batches = 0;;) {
        parcel input;
        TRY(parcel_receive(stage, &input, error));
        weir_status status = input.channel == CHANNEL_BATCH_END
                                 ? weir_emit_checkpoint(out, ++batches, error)
                                 : unpack(stage, &input, out, error);
        parcel_clear(&input);
        TRY(status);
    }
}

static weir_status open_endless(weir_stage *stage, weir_error *error)
{
    (void)error;
    weir_stage_declare(stage, WEIR_ENDLESS);
    return WEIR_OK;
}

static path file_of(const weir_stage *stage, const parcel *input)
{
    path file = {0};
    path_join(&file, weir_stage_request(stage)->inputs[0]);
    path_join(&file, input->name);
    return file;
}

static weir_status unpack_file(weir_stage *stage, parcel *input, weir_emitter *out,
                               weir_error *error)
{
    path file = file_of(stage, input);
    if (!reader_wants(stage, FOUND_FILE, file.text))
        return WEIR_OK;
    return emit_file(stage, out, file.text, (label){input->name, ""}, NULL, error);
}

static weir_status produce_files(weir_stage *stage, weir_emitter *out, weir_error *error)
{
    return unpack_all(stage, unpack_file, out, error);
}

/* It is `read` in all but how it finds its files, so the two cannot come to decode differently. */
const weir_operator *flink_read(void)
{
    static weir_operator op;
    op = weir_read;
    op.name = "flink_read";
    op.source = (weir_source){
        .produce = produce_files, .load = op.source.load, .decoding = op.source.decoding};
    op.open = open_endless;
    op.begin = NULL;
    return &op;
}

static weir_status unpack_lines(weir_stage *stage, parcel *input, weir_emitter *out,
                                weir_error *error)
{
    path file = file_of(stage, input);
    if (input->number < 0) {
        weir_item *item = certain(weir_item_new(weir_stage_engine(stage), input->name));
        weir_item_set_path(item, file.text);
        weir_fail(error, WEIR_FAILED, "cannot be read: %s", input->data);
        return weir_emit_failure(out, item, error);
    }
    line_reader lines = {stage,
                         input->name,
                         file.text,
                         .json = weir_key_int(stage, "format") == 1,
                         .limit = (size_t)weir_key_int(stage, "max_size"),
                         .number = (uint64_t)input->number};
    inlet whole = {.ended = true, .data = input->data, .size = input->size};
    return lines_emit(&lines, &whole, out, error);
}

static weir_status produce_lines(weir_stage *stage, weir_emitter *out, weir_error *error)
{
    return unpack_all(stage, unpack_lines, out, error);
}

const weir_operator *flink_lines(void)
{
    static weir_operator op = {
        .size = sizeof op,
        .name = "flink_lines",
        .help = "Take the lines that Flink has read",
        .ports = {.gives = WEIR_NOTHING},
        .source = {.produce = produce_lines},
        .open = open_endless,
    };
    op.params = weir_lines.params;
    return &op;
}

static weir_status unpack_result(weir_stage *stage, parcel *input, weir_emitter *out,
                                 weir_error *error)
{
    weir_value *fields = weir_from_json(input->data, input->size);
    if (!fields)
        return weir_fail(error, WEIR_FATAL, "a window's result is not JSON: %s", input->data);
    weir_item *item = certain(weir_item_new(weir_stage_engine(stage), ""));
    if (weir_item_set_fields(item, fields))
        return weir_emit(out, item, error);
    weir_item_free(item);
    return weir_no_memory(error);
}

static weir_status produce_results(weir_stage *stage, weir_emitter *out, weir_error *error)
{
    return unpack_all(stage, unpack_result, out, error);
}

const weir_operator flink_results = {
    .size = sizeof(weir_operator),
    .name = "flink_results",
    .help = "Take the results of Flink's windows",
    .ports = {.gives = WEIR_NOTHING},
    .source = {.produce = produce_results},
    .open = open_endless,
};

static weir_status unpack_item(weir_stage *stage, parcel *input, weir_emitter *out,
                               weir_error *error)
{
    weir_item *item;
    if (weir_item_deserialize(weir_stage_engine(stage), input->data, input->size, &item, error))
        return error->status = WEIR_FATAL;
    return weir_emit(out, item, error);
}

static weir_status produce_items(weir_stage *stage, weir_emitter *out, weir_error *error)
{
    return unpack_all(stage, unpack_item, out, error);
}

const weir_operator flink_items = {
    .size = sizeof(weir_operator),
    .name = "flink_items",
    .help = "Take the items that another worker has passed on",
    .ports = {.gives = WEIR_ANY},
    .source = {.produce = produce_items},
    .open = open_endless,
};
