/* One channel of luma. */
#include <weir/operator.h>

#include "grayscale.cl.h"
#include "luma.cl.h"

const weir_operator weir_grayscale = {
    .size = sizeof(weir_operator),
    .name = "grayscale",
    .help = "Reduce the colours to one channel: .299 R + .587 G + .114 B",
    .pointwise = {.source = luma_cl grayscale_cl,
                  .channels = WEIR_GRAY,
                  .range = WEIR_NOT_NEGATIVE,
                  .any_lanes = true},
};
