/* Pictures out of nothing: a ramp that moves by a pixel in each. */
#include <stdio.h>

#include <weir/operator.h>

static const weir_param params[] = {
    {"count", WEIR_INT, "How many pictures to make", .fallback = "10", .min = 1, .max = 1e9},
    {"side", WEIR_INT, "Their width and height", .fallback = "256", .min = 1, .max = 16384},
    {0},
};

static weir_status emit_ramp(weir_stage *stage, int number, weir_emitter *out, weir_error *error)
{
    char key[32];
    snprintf(key, sizeof key, "ramp-%d.png", number);
    weir_item *item = weir_item_new(weir_stage_engine(stage), key);
    if (!item)
        return weir_no_memory(error);
    uint32_t side = (uint32_t)weir_key_int(stage, "side");
    weir_shape shape = weir_image_shape(side, side, 3, WEIR_U8);
    uint8_t *samples = weir_item_allocate(item, &shape, error);
    if (!samples) {
        weir_item_free(item);
        return error->status;
    }
    for (size_t i = 0, count = weir_shape_size(&shape); i < count; i++)
        samples[i] = (uint8_t)(i / 3 % side + number);
    return weir_emit(out, item, error);
}

/* Runs on a thread of its own. weir_emit waits for room, and says when the run is stopping. */
static weir_status produce(weir_stage *stage, weir_emitter *out, weir_error *error)
{
    weir_status status = WEIR_OK;
    for (int number = 0; number < weir_key_int(stage, "count") && status == WEIR_OK; number++)
        status = emit_ramp(stage, number, out, error);
    return status;
}

static const weir_operator descriptor = {
    .size = sizeof(weir_operator),
    .name = "new_source",
    .help = "Make pictures of a moving ramp",
    .params = WEIR_PARAMS(params),
    .ports = {.gives = WEIR_IMAGE},
    .source = {.produce = produce},
};

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&descriptor));
