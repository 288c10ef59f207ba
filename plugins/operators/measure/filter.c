/* Keeping the items that meet a condition. */
#include <weir/operator.h>

#include "condition.h"

static const weir_param params[] = {
    {"where", WEIR_TEXT, "The condition, such as sharpness < 100 and width >= 640",
     .required = true},
    {0},
};

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    condition *where = weir_stage_state(stage);
    weir_status status = condition_parse(where, stage, "where", error);
    if (status == WEIR_OK && where->uses_pixels)
        return weir_key_error(stage, "where", error,
                              "sees no pixels; put [stats] above it, and ask for min, max or mean");
    return status;
}

static void release(weir_stage *stage)
{
    condition_free(weir_stage_state(stage));
}

static weir_status process(weir_stage *stage, const weir_item *const *inputs, weir_emitter *out,
                           weir_error *error)
{
    bool holds;
    weir_status status = condition_test(weir_stage_state(stage), inputs[0], NULL, &holds, error);
    return status == WEIR_OK && holds ? weir_emit(out, weir_item_copy(inputs[0]), error) : status;
}

const weir_operator weir_filter = {
    .size = sizeof(weir_operator),
    .name = "filter",
    .help = "Keep the items that meet a condition\n"
            "The others count as filtered. A condition compares fields, and width, height, "
            "channels, bits, path, key and format, and joins comparisons with and, or and not. An "
            "item that lacks a field fails, unless has(NAME) is asked first.",
    .params = WEIR_PARAMS(params),
    .ports = {.takes = {WEIR_ANY}, .fields_only = true},
    .map = {.process = process},
    .state_size = sizeof(condition),
    .prepare = prepare,
    .release = release,
};
