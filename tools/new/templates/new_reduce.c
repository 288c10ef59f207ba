/* The pixels of a whole stream, counted. Its functions are called in order, one at a time. */
#include <weir/operator.h>

typedef struct totals {
    int64_t images, pixels;
} totals;

static weir_status take(weir_stage *stage, const weir_item *item, weir_emitter *out,
                        weir_error *error)
{
    (void)out, (void)error;
    totals *so_far = weir_stage_state(stage);
    const weir_shape *shape = weir_item_shape(item);
    so_far->images++;
    so_far->pixels += (int64_t)shape->width * shape->height;
    return WEIR_OK;
}

/* With `restore`, this lets --resume go on from a checkpoint. */
static weir_value *save(weir_stage *stage)
{
    const totals *so_far = weir_stage_state(stage);
    weir_value *record = weir_record();
    if (weir_record_set(record, "images", weir_int(so_far->images)) &&
        weir_record_set(record, "pixels", weir_int(so_far->pixels)))
        return record;
    weir_value_free(record);
    return NULL;
}

static weir_status restore(weir_stage *stage, const weir_value *saved, weir_error *error)
{
    (void)error;
    totals *so_far = weir_stage_state(stage);
    so_far->images = weir_as_int(weir_record_get(saved, "images"));
    so_far->pixels = weir_as_int(weir_record_get(saved, "pixels"));
    return WEIR_OK;
}

static weir_status mark(weir_stage *stage, const weir_marker *marker, weir_emitter *out,
                        weir_error *error)
{
    if (marker->kind != WEIR_STREAM_END)
        return WEIR_OK;
    weir_item *result = weir_item_new(weir_stage_engine(stage), "totals");
    if (!result || !weir_item_set_fields(result, save(stage))) {
        weir_item_free(result);
        return weir_no_memory(error);
    }
    return weir_emit(out, result, error);
}

static const weir_operator descriptor = {
    .size = sizeof(weir_operator),
    .name = "new_reduce",
    .help = "Give one record at the end, with the numbers of images and pixels",
    .ports = {.takes = {WEIR_IMAGE}, .gives = WEIR_NOTHING},
    .reduce = {.take = take, .mark = mark},
    .state_size = sizeof(totals),
    .save = save,
    .restore = restore,
};

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&descriptor));
