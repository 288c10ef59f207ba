/* Erosion and dilation. */
#include <math.h>
#include <stdlib.h>

#include "window.h"

#include "morphology.cl.h"

enum {
    SQUARE,
    DISK,
    DIAMOND
};

static const weir_param params[] = {
    {"radius", WEIR_INT, "1 is a window of 3 by 3", .fallback = "1", .min = 1,
     .max = LARGEST_REACH},
    {"shape", WEIR_CHOICE, "Of the window", .choices = "square,disk,diamond"},
    {0},
};

static int reach_of_row(int64_t shape, int radius, int row)
{
    if (shape == DISK)
        return (int)sqrt(radius * radius - row * row);
    return shape == DIAMOND ? radius - abs(row) : radius;
}

/* Two passes pay only beyond the smallest square. */
static weir_status prepare(weir_stage *stage, const char *extreme, weir_error *error)
{
    int radius = (int)weir_key_int(stage, "radius");
    int64_t shape = weir_key_int(stage, "shape");
    bool added =
        weir_stage_add_source(stage, "#define EXTREME %s\nconstant int reaches[] = {", extreme);
    for (int row = -radius; row <= radius && added; row++)
        added = weir_stage_add_source(stage, "%d,", reach_of_row(shape, radius, row));
    if (!added || !weir_stage_add_source(stage, "};\n"))
        return weir_no_memory(error);
    window window = {radius, radius, .ranked = true, .separable = shape == SQUARE && radius > 1,
                     .source = morphology_cl};
    return window_prepare(stage, window, error);
}

static weir_status prepare_erode(weir_stage *stage, weir_error *error)
{
    return prepare(stage, "lesser", error);
}

static weir_status prepare_dilate(weir_stage *stage, weir_error *error)
{
    return prepare(stage, "greater", error);
}

const weir_operator weir_erode = {
    .size = sizeof(weir_operator),
    .name = "erode",
    .help = "Shrink what is bright\n"
            "The least value in the window, for each channel and for alpha. Edges are replicated.",
    .params = WEIR_PARAMS(params),
    TILED_MAP,
    .prepare = prepare_erode,
};

const weir_operator weir_dilate = {
    .size = sizeof(weir_operator),
    .name = "dilate",
    .help =
        "Grow what is bright\n"
        "The greatest value in the window, for each channel and for alpha. Edges are replicated.",
    .params = WEIR_PARAMS(params),
    TILED_MAP,
    .prepare = prepare_dilate,
};
