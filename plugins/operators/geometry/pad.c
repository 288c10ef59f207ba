/* A border around the image. */
#include "../common/gravity.h"
#include "move.h"
#include "tiles.h"

static const weir_param params[] = {
    {"all", WEIR_INT, "Pixels on each side that has no key of its own", .max = WEIR_MAX_SIDE},
    {"left", WEIR_INT, "Pixels on the left", .max = WEIR_MAX_SIDE},
    {"right", WEIR_INT, "Pixels on the right", .max = WEIR_MAX_SIDE},
    {"top", WEIR_INT, "Pixels above", .max = WEIR_MAX_SIDE},
    {"bottom", WEIR_INT, "Pixels below", .max = WEIR_MAX_SIDE},
    {"width", WEIR_INT, "The least width of the result", .min = 1, .max = WEIR_MAX_SIDE},
    {"height", WEIR_INT, "The least height of the result", .min = 1, .max = WEIR_MAX_SIDE},
    {"gravity", WEIR_CHOICE, "Where the image lies within that size", .fallback = "center",
     .choices = GRAVITIES},
    {"fill", WEIR_CHOICE, "What the border is made of", .choices = "color,edge,mirror"},
    {"background", WEIR_COLOR, "The border's colour", .fallback = "white"},
    {0},
};

static int64_t side(const weir_stage *stage, const char *key)
{
    return weir_key_int(stage, weir_key_given(stage, key) ? key : "all");
}

/* The result, in the input's coordinates. */
static weir_region canvas(const weir_stage *stage, const weir_shape *input)
{
    int64_t width = side(stage, "left") + input->width + side(stage, "right");
    int64_t height = side(stage, "top") + input->height + side(stage, "bottom");
    int64_t across = weir_key_int(stage, "width") - width;
    int64_t down = weir_key_int(stage, "height") - height;
    across = across > 0 ? across : 0;
    down = down > 0 ? down : 0;
    int64_t left = side(stage, "left") + gravity_left(weir_key_int(stage, "gravity"), across);
    int64_t top = side(stage, "top") + gravity_top(weir_key_int(stage, "gravity"), down);
    return (weir_region){(int32_t)-left, (int32_t)-top, (int32_t)(width + across - left),
                         (int32_t)(height + down - top)};
}

static point corner(const weir_stage *stage, const weir_shape *input)
{
    weir_region all = canvas(stage, input);
    return (point){all.left, all.top};
}

static weir_status shape(const weir_stage *stage, const weir_item *item, const weir_shape *input,
                         weir_shape *output, weir_error *error)
{
    (void)item, (void)error;
    weir_region all = canvas(stage, input);
    output->width = all.right - all.left;
    output->height = all.bottom - all.top;
    fit_background(stage, output);
    return WEIR_OK;
}

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    bool sized = false;
    for (const weir_param *param = params; param->type == WEIR_INT; param++)
        sized |= weir_key_given(stage, param->name);
    if (!sized)
        return weir_key_error(stage, "all", error,
                              "needs a size: all, left, right, top, bottom, width or height");
    fill fill = FILL_COLOR + weir_key_int(stage, "fill");
    if (fill != FILL_COLOR && weir_key_given(stage, "background"))
        return weir_key_error(stage, "background", error,
                              "has no use for a background with fill = %s",
                              weir_key_text(stage, "fill"));
    return move_prepare(stage, (motion){corner, .fill = fill}, error);
}

const weir_operator weir_pad = {
    .size = sizeof(weir_operator),
    .name = "pad",
    .help = "Add a border\n"
            "The sides are added first, and the result then grows to `width` and `height` if it is "
            "smaller; nothing is ever cut. A background that is not opaque adds an alpha channel, "
            "and one that is not gray makes a gray image RGB. It fills only the border, and does "
            "not show through the image. `edge` repeats the outermost pixels, and `mirror` "
            "reflects the image, those pixels included.",
    .params = WEIR_PARAMS(params),
    .map = {.forms = WEIR_FORMS(move_forms), .shape = shape, .halo = move_halo},
    .state_size = sizeof(motion),
    .prepare = prepare,
};
