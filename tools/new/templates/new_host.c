/* Counting an image's bright samples, in host code. */
#include <weir/operator.h>

static const weir_param params[] = {
    {"above", WEIR_INT, "The level that bright ones exceed", .fallback = "200", .max = 255},
    {0},
};

/* Called from many threads at once. It may emit any number of items. */
static weir_status process(weir_stage *stage, const weir_item *const *inputs, weir_emitter *out,
                           weir_error *error)
{
    const weir_shape *shape = weir_item_shape(inputs[0]);
    if (shape->sample != WEIR_U8)
        return weir_fail(error, WEIR_FAILED, "it has more than 8 bits; convert it first");
    const uint8_t *samples = weir_item_data(inputs[0]);
    int64_t above = weir_key_int(stage, "above"), bright = 0;
    for (size_t i = 0, count = weir_shape_size(shape); i < count; i++)
        bright += samples[i] > above;

    /* An input is never changed. Its copy shares the pixels. */
    weir_item *result = weir_item_copy(inputs[0]);
    if (!result || !weir_item_set_field(result, "bright", weir_int(bright))) {
        weir_item_free(result);
        return weir_no_memory(error);
    }
    return weir_emit(out, result, error);
}

static const weir_operator descriptor = {
    .size = sizeof(weir_operator),
    .name = "new_host",
    .help = "Attach the number of bright samples as the field bright",
    .params = WEIR_PARAMS(params),
    .map = {.process = process},
};

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&descriptor));
