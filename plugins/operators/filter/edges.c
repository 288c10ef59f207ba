/* Sobel's edge detector. */
#include "window.h"

#include "edges.cl.h"

static const weir_param params[] = {
    {"scale", WEIR_FLOAT, "Multiplies the result; 0.25 turns a step into its own height",
     .fallback = "1", .min = 0, .max = 1000},
    {0},
};

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    return window_prepare(stage, (window){1, 1, .source = edges_cl}, error);
}

const weir_operator weir_edges = {
    .size = sizeof(weir_operator),
    .name = "edges",
    .help = "Find edges with Sobel's operator\n"
            "The length of the gradient, with the weights 1 2 1, for each colour; put `grayscale` "
            "first for one channel. Edges are replicated, and alpha is left alone.",
    .params = WEIR_PARAMS(params),
    TILED_MAP,
    .prepare = prepare,
};
