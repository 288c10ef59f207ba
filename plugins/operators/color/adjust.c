/* Gamma, brightness, contrast and saturation. */
#include <math.h>

#include <weir/operator.h>

#include "adjust.cl.h"
#include "lookup.cl.h"
#include "luma.cl.h"

static const weir_param params[] = {
    {"gamma", WEIR_FLOAT, "Above 1 brightens the midtones", .fallback = "1", .min = 0.1, .max = 10},
    {"brightness", WEIR_FLOAT, "A factor: 0 is black", .fallback = "1", .min = 0, .max = 100},
    {"contrast", WEIR_FLOAT, "A factor: 0 is mid-gray", .fallback = "1", .min = 0, .max = 100},
    {"saturation", WEIR_FLOAT, "A factor: 0 is gray", .fallback = "1", .min = 0, .max = 100},
    {0},
};

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    float powers[256];
    for (int level = 0; level < 256; level++)
        powers[level] = (float)(255 * pow(level / 255.0, 1 / weir_key_float(stage, "gamma")));
    return weir_stage_set_table(stage, powers, 256) ? WEIR_OK : weir_no_memory(error);
}

const weir_operator weir_adjust = {
    .size = sizeof(weir_operator),
    .name = "adjust",
    .help = "Change gamma, brightness, contrast and saturation\n"
            "On a scale of 0 to 1, and in this order, each colour x becomes: x to the power "
            "1 / gamma, or 0 if x is negative; brightness * x; 0.5 + contrast * (x - 0.5); and "
            "luma + saturation * (x - luma), with the luma of `grayscale`. A step whose key is 1 "
            "is left out, and nothing is rounded or clipped between the steps. Gray stays gray, "
            "and alpha is left alone.",
    .params = WEIR_PARAMS(params),
    .pointwise = {.source = lookup_cl luma_cl adjust_cl},
    .prepare = prepare,
};
