/* Light for dark, as on film. */
#include <weir/operator.h>

#include "negative.cl.h"

const weir_operator weir_negative = {
    .size = sizeof(weir_operator),
    .name = "negative",
    .help = "Replace each colour value by the maximum minus that value",
    .pointwise = {.source = negative_cl, .range = WEIR_EXACT, .any_lanes = true},
};
