/* Transparency over a solid colour. */
#include <weir/operator.h>

#include "flatten.cl.h"

static const weir_param params[] = {
    {"background", WEIR_COLOR, "What shows through transparency", .fallback = "white"},
    {0},
};

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    if ((weir_key_int(stage, "background") & 0xff) != 0xff)
        return weir_key_error(stage, "background", error,
                              "background must be opaque, as white or #rrggbb is");
    return WEIR_OK;
}

static void format(const weir_stage *stage, weir_shape *shape)
{
    int64_t rgb = weir_key_int(stage, "background") >> 8;
    bool tinted = rgb != (rgb & 0xff) * 0x010101;
    shape->channels = shape->channels > 2 || (shape->channels == 2 && tinted) ? 3 : 1;
}

const weir_operator weir_flatten = {
    .size = sizeof(weir_operator),
    .name = "flatten",
    .help = "Lay the image over a background, and drop its alpha\n"
            "Each colour x becomes alpha * x + (1 - alpha) * background, as when `write` makes a "
            "JPEG. Gray with alpha becomes RGB if the background is not gray. An image without "
            "alpha is unchanged.",
    .params = WEIR_PARAMS(params),
    .pointwise = {.source = flatten_cl,
                  .range = WEIR_NOT_NEGATIVE,
                  .format = format,
                  .any_lanes = true},
    .prepare = prepare,
};
