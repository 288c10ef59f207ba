/* A part of the picture that chance picks, for training a model. */
#include <math.h>

#include "../common/dice.h"
#include "resample.h"

enum {
    ATTEMPTS = 10
};

static const weir_param params[] = {
    {"width", WEIR_INT, "Of the result", .required = true, .min = 1, .max = WEIR_MAX_SIDE},
    {"height", WEIR_INT, "Of the result; by default its width", .min = 1, .max = WEIR_MAX_SIDE},
    {"area", WEIR_NUMBERS, "The least and the most of the picture to show, such as 0.08, 1",
     .min = 0.0001, .max = 1},
    {"aspect", WEIR_NUMBERS, "With an area: the least and the most width over height of that part",
     .fallback = "0.75, 1.333333", .min = 0.01, .max = 100},
    {"filter", WEIR_CHOICE, "As for resize", .choices = FILTERS, .fallback = "bilinear"},
    DICE_PARAMS,
    {0},
};

typedef struct range {
    double least, most;
} range;

static range range_of(const weir_stage *stage, const char *key)
{
    size_t count;
    const double *numbers = weir_key_numbers(stage, key, &count);
    return count == 1 || count == 2 ? (range){numbers[0], numbers[count - 1]} : (range){1, 0};
}

/* Even in its logarithm, and made of square roots, which unlike `pow` are the same on every host.
 */
static double draw_ratio(dice *dice, range range)
{
    double ratio = range.least, factor = range.most / range.least;
    for (int digit = 0; digit < 16; digit++) {
        factor = sqrt(factor);
        ratio *= dice_throw(dice) < 0.5 ? factor : 1;
    }
    return ratio;
}

static extent whole_pixels(double width, double height)
{
    return (extent){fmax(round(width), 1), fmax(round(height), 1)};
}

static extent largest_of_aspect(extent picture, double aspect)
{
    return whole_pixels(fmin(picture.width, picture.height * aspect),
                        fmin(picture.height, picture.width / aspect));
}

static bool lies_within(extent part, extent picture)
{
    return part.width <= picture.width && part.height <= picture.height;
}

static extent draw_part(const weir_stage *stage, dice *dice, extent picture, extent size)
{
    if (!weir_key_given(stage, "area"))
        return lies_within(size, picture) ? size
                                          : largest_of_aspect(picture, size.width / size.height);
    range area = range_of(stage, "area"), aspect = range_of(stage, "aspect");
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        double share = area.least + (area.most - area.least) * dice_throw(dice);
        double pixels = share * picture.width * picture.height, ratio = draw_ratio(dice, aspect);
        extent part = whole_pixels(sqrt(pixels * ratio), sqrt(pixels / ratio));
        if (lies_within(part, picture))
            return part;
    }
    double own = picture.width / picture.height;
    return largest_of_aspect(picture, fmin(fmax(own, aspect.least), aspect.most));
}

static fitting fit(const weir_stage *stage, const weir_item *item, const weir_shape *input)
{
    const char *down = weir_key_given(stage, "height") ? "height" : "width";
    extent size = {weir_key_float(stage, "width"), weir_key_float(stage, down)};
    dice dice = dice_for(stage, item);
    extent picture = original_extent(input), part = draw_part(stage, &dice, picture, size);
    double left = floor((picture.width - part.width + 1) * dice_throw(&dice));
    double top = floor((picture.height - part.height + 1) * dice_throw(&dice));
    return resample_fitting(stage, input, size, left, top,
                            (extent){part.width / size.width, part.height / size.height});
}

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    static const char *const ranges[] = {"area", "aspect"};
    for (size_t i = 0; i < 2; i++) {
        range range = range_of(stage, ranges[i]);
        if (weir_key_given(stage, ranges[i]) && range.least > range.most)
            return weir_key_error(stage, ranges[i], error,
                                  "needs one number for %s, or two with the smaller first",
                                  ranges[i]);
    }
    if (weir_key_given(stage, "aspect") && !weir_key_given(stage, "area"))
        return weir_key_error(stage, "aspect", error, "needs an area beside an aspect");
    return resample_prepare(stage, fit, error);
}

const weir_operator weir_random_crop = {
    .size = sizeof(weir_operator),
    .name = "random_crop",
    .help = "Cut out a part that chance picks\n"
            "With no `area`, the part has the size of the result, unless the picture is too small "
            "and has to be enlarged. With one, its size and shape are drawn as in torchvision's "
            "RandomResizedCrop, and it is resized. The draws depend only on `seed`, `epoch`, the "
            "stage's name and the item's key.",
    .params = WEIR_PARAMS(params),
    .map = RESAMPLE_MAP,
    .state_size = sizeof(resampler),
    .prepare = prepare,
};
