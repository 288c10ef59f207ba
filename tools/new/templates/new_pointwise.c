/* Less light. The engine fuses the fragment in new_pointwise.cl with the stages beside it. */
#include <weir/operator.h>

#include "new_pointwise.cl.h"

static const weir_param params[] = {
    {"factor", WEIR_FLOAT, "What is left of the light", .fallback = "0.5", .min = 0, .max = 1},
    {0},
};

static const weir_operator descriptor = {
    .size = sizeof(weir_operator),
    .name = "new_pointwise",
    .help = "Darken the image",
    .params = WEIR_PARAMS(params),
    .pointwise = {.source = new_pointwise_cl},
};

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&descriptor));
