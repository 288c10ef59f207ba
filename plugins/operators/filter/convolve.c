/* A filter with the user's own weights. */
#include <math.h>

#include "window.h"

#include "convolve.cl.h"

enum {
    LARGEST_SIDE = 2 * LARGEST_REACH + 1
};

static const weir_param params[] = {
    {"weights", WEIR_NUMBERS, "Row by row, as in 0 -1 0 / -1 5 -1 / 0 -1 0", .min = -1e9,
     .max = 1e9, .required = true},
    {"width", WEIR_INT, "Weights in a row, if they do not make a square", .min = 1,
     .max = LARGEST_SIDE},
    {"divisor", WEIR_FLOAT, "By default the sum of the weights, or 1 if that is 0", .min = -1e12,
     .max = 1e12},
    {"offset", WEIR_FLOAT, "Added to the result; white is 1", .fallback = "0", .min = -1, .max = 1},
    {0},
};

/* Decimal weights that cancel leave a trace of rounding in their sum. */
static double divisor_of(const weir_stage *stage, const double *weights, size_t count)
{
    if (weir_key_given(stage, "divisor"))
        return weir_key_float(stage, "divisor");
    double sum = 0, size = 0;
    for (size_t i = 0; i < count; i++) {
        sum += weights[i];
        size += fabs(weights[i]);
    }
    return fabs(sum) > 1e-6 * size ? sum : 1;
}

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    size_t count;
    const double *given = weir_key_numbers(stage, "weights", &count);
    size_t width = weir_key_given(stage, "width") ? (size_t)weir_key_int(stage, "width")
                                                  : (size_t)sqrt((double)count);
    size_t height = weir_key_given(stage, "width") ? count / width : width;
    if (width * height != count || count % 2 == 0 || height > LARGEST_SIDE)
        return weir_key_error(stage, "weights", error,
                              "has %zu weights, but needs an odd number of rows and of columns, up "
                              "to %d each; give a width unless they make a square",
                              count, LARGEST_SIDE);
    double divisor = divisor_of(stage, given, count);
    if (fabs(divisor) < 1e-12)
        return weir_key_error(stage, "divisor", error, "cannot divide by 0");

    float weights[LARGEST_SIDE * LARGEST_SIDE];
    for (size_t i = 0; i < count; i++)
        weights[i] = fabs(given[i] / divisor) < 0x1p-40 ? 0 : (float)(given[i] / divisor);
    if (!add_weights(stage, weights, count))
        return weir_no_memory(error);
    window window = {(int32_t)width / 2, (int32_t)height / 2, .source = convolve_cl};
    return window_prepare(stage, window, error);
}

const weir_operator weir_convolve = {
    .size = sizeof(weir_operator),
    .name = "convolve",
    .help = "Filter with weights of your own\n"
            "They are laid over the picture as written, without being mirrored, up to 31 by 31. "
            "Edges are replicated, and alpha is left alone.",
    .params = WEIR_PARAMS(params),
    TILED_MAP,
    .prepare = prepare,
};
