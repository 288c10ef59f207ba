/* Warm brown toning, as in an aged print. */
#include <weir/operator.h>

#include "sepia.cl.h"

static const weir_param params[] = {
    {"amount", WEIR_FLOAT, "How far to go from the original to full sepia", .fallback = "1",
     .min = 0, .max = 1},
    {0},
};

const weir_operator weir_sepia = {
    .size = sizeof(weir_operator),
    .name = "sepia",
    .help = "Tone the image brown\n"
            "The rows .393 .769 .189 / .349 .686 .168 / .272 .534 .131, mixed with the original by "
            "`amount`. Gray becomes RGB.",
    .params = WEIR_PARAMS(params),
    .pointwise = {.source = sepia_cl,
                  .channels = WEIR_RGB,
                  .range = WEIR_NOT_NEGATIVE,
                  .any_lanes = true},
};
