/* Any linear mix of the colours. */
#include <weir/operator.h>

#include "matrix.cl.h"

static const weir_param params[] = {
    {"values", WEIR_NUMBERS, "Three rows of 3 weights, or of 3 weights and an offset", .min = -1000,
     .max = 1000, .required = true},
    {0},
};

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    size_t count;
    const double *values = weir_key_numbers(stage, "values", &count);
    if (count != 9 && count != 12)
        return weir_key_error(stage, "values", error,
                              "values must be 9 numbers, or 12 with offsets, not %zu", count);
    float rows[12] = {0};
    for (size_t i = 0; i < count; i++)
        rows[count == 9 ? i + i / 3 : i] = (float)values[i];
    return weir_stage_set_table(stage, rows, 12) ? WEIR_OK : weir_no_memory(error);
}

const weir_operator weir_matrix = {
    .size = sizeof(weir_operator),
    .name = "matrix",
    .help = "Mix the colours by a matrix\n"
            "The rows give red, green and blue. Each has the weights of R, G and B, and may end "
            "with an offset on a scale of 0 to 1: `0 0 1 / 0 1 0 / 1 0 0` swaps red and blue. Gray "
            "becomes RGB, and alpha is left alone.",
    .params = WEIR_PARAMS(params),
    .pointwise = {.source = matrix_cl, .channels = WEIR_RGB, .any_lanes = true},
    .prepare = prepare,
};
