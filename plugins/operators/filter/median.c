/* The median filter. */
#include "window.h"

#include "median.cl.h"

static const weir_param params[] = {
    {"radius", WEIR_INT, "1 is a window of 3 by 3", .fallback = "1", .min = 1,
     .max = LARGEST_REACH},
    {0},
};

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    int32_t radius = (int32_t)weir_key_int(stage, "radius");
    return window_prepare(stage, (window){radius, radius, .ranked = true, .source = median_cl},
                          error);
}

const weir_operator weir_median = {
    .size = sizeof(weir_operator),
    .name = "median",
    .help = "Remove specks and noise, and keep edges\n"
            "The median of a square, for each channel and for alpha. Edges are replicated.",
    .params = WEIR_PARAMS(params),
    TILED_MAP,
    .prepare = prepare,
};
