/* Black and white, with nothing between. */
#include <weir/operator.h>

#include "luma.cl.h"
#include "threshold.cl.h"

static const weir_param params[] = {
    {"level", WEIR_FLOAT, "The lightest luma that becomes black", .fallback = "0.5", .min = 0,
     .max = 1},
    {0},
};

const weir_operator weir_threshold = {
    .size = sizeof(weir_operator),
    .name = "threshold",
    .help = "Make each pixel black or white\n"
            "A pixel is white if its luma, as in `grayscale` and on a scale of 0 to 1, is above "
            "`level`. Colour becomes one gray channel, and alpha is left alone.",
    .params = WEIR_PARAMS(params),
    .pointwise = {.source = luma_cl threshold_cl,
                  .channels = WEIR_GRAY,
                  .range = WEIR_EXACT,
                  .any_lanes = true},
};
