/* Changing a picture's size. */
#include <math.h>

#include "../common/gravity.h"
#include "resample.h"

enum {
    INSIDE,
    COVER,
    STRETCH
};

static const weir_param params[] = {
    {"width", WEIR_INT, "In pixels", .min = 1, .max = WEIR_MAX_SIDE},
    {"height", WEIR_INT, "In pixels", .min = 1, .max = WEIR_MAX_SIDE},
    {"scale", WEIR_FLOAT, "A factor, instead of a width and a height", .min = 0.0001, .max = 100},
    {"fit", WEIR_CHOICE, "Stay within the size, fill it and cut off the rest, or change the shape",
     .choices = "inside,cover,stretch"},
    {"enlarge", WEIR_BOOL, "Let a picture grow; by default yes, except to fit inside a size",
     .fallback = NULL},
    {"gravity", WEIR_CHOICE, "The part that cover keeps", .choices = GRAVITIES,
     .fallback = "center"},
    {"filter", WEIR_CHOICE, "From the sharpest to the plainest", .choices = FILTERS},
    {0},
};

static extent scaled(extent size, double scale)
{
    return (extent){fmax(round(size.width * scale), 1), fmax(round(size.height * scale), 1)};
}

static extent output_size(const weir_stage *stage, extent original)
{
    bool by_scale = weir_key_given(stage, "scale"), inside = weir_key_int(stage, "fit") == INSIDE;
    double width = weir_key_float(stage, "width"), height = weir_key_float(stage, "height");
    extent size = {width ? width : original.width, height ? height : original.height};
    if (by_scale)
        size = scaled(original, weir_key_float(stage, "scale"));
    else if (inside)
        size = scaled(original, fmin(width ? width / original.width : INFINITY,
                                     height ? height / original.height : INFINITY));
    if (weir_key_given(stage, "enlarge") ? weir_key_bool(stage, "enlarge") : by_scale || !inside)
        return size;
    return (extent){fmin(size.width, original.width), fmin(size.height, original.height)};
}

/* Two pixels to spare make the place that gravity picks a count of halves. */
static fitting fit(const weir_stage *stage, const weir_item *item, const weir_shape *input)
{
    (void)item;
    extent original = original_extent(input), size = output_size(stage, original);
    double across = original.width / size.width, down = original.height / size.height;
    double left = 0, top = 0;
    if (weir_key_int(stage, "fit") == COVER) {
        int64_t gravity = weir_key_int(stage, "gravity");
        across = down = fmin(across, down);
        left = (original.width - size.width * across) * (double)gravity_left(gravity, 2) / 2;
        top = (original.height - size.height * down) * (double)gravity_top(gravity, 2) / 2;
    }
    return resample_fitting(stage, input, size, left, top, (extent){across, down});
}

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    int sides = weir_key_given(stage, "width") + weir_key_given(stage, "height");
    if (weir_key_given(stage, "scale") == (sides > 0))
        return weir_key_error(stage, "scale", error, "needs a width or a height, or else a scale");
    if (weir_key_int(stage, "fit") == COVER && sides < 2)
        return weir_key_error(stage, "fit", error, "needs both a width and a height to cover");
    return resample_prepare(stage, fit, error);
}

static const weir_operator resize = {
    .size = sizeof(weir_operator),
    .name = "resize",
    .help =
        "Change the size\n"
        "Antialiased as Pillow does it, and on premultiplied alpha, so transparency leaves no "
        "fringe. Sides are rounded to the nearest pixel, and none is under 1. Straight after "
        "`read`, it lets JPEG be decoded at a reduced size; `shrink = off` there prevents that.",
    .params = WEIR_PARAMS(params),
    .map = RESAMPLE_MAP,
    .state_size = sizeof(resampler),
    .prepare = prepare,
};

extern const weir_operator weir_random_crop;

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&resize, &weir_random_crop));
