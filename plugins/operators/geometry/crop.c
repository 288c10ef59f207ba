/* A rectangle out of the image. */
#include "../common/gravity.h"
#include "move.h"

static const weir_param params[] = {
    {"x", WEIR_INT, "Pixels from the left, or inward from the gravity", .min = -WEIR_MAX_SIDE,
     .max = WEIR_MAX_SIDE},
    {"y", WEIR_INT, "Pixels from the top, or inward from the gravity", .min = -WEIR_MAX_SIDE,
     .max = WEIR_MAX_SIDE},
    {"width", WEIR_INT, "Of the rectangle; by default the image's", .min = 1, .max = WEIR_MAX_SIDE},
    {"height", WEIR_INT, "Of the rectangle; by default the image's", .min = 1,
     .max = WEIR_MAX_SIDE},
    {"gravity", WEIR_CHOICE, "Where the rectangle lies", .fallback = "center",
     .choices = GRAVITIES},
    {0},
};

/* As the keys ask for it, which may be beyond the image. */
static weir_region rectangle(const weir_stage *stage, const weir_shape *input)
{
    int64_t width = weir_key_given(stage, "width") ? weir_key_int(stage, "width") : input->width;
    int64_t height =
        weir_key_given(stage, "height") ? weir_key_int(stage, "height") : input->height;
    int64_t gravity = gravity_for_offsets(stage);
    int32_t left = (int32_t)gravity_x(stage, gravity, input->width - width);
    int32_t top = (int32_t)gravity_y(stage, gravity, input->height - height);
    return (weir_region){left, top, left + (int32_t)width, top + (int32_t)height};
}

static int32_t within(int32_t at, uint32_t size)
{
    return at < 0 ? 0 : at < (int32_t)size ? at : (int32_t)size;
}

static point corner(const weir_stage *stage, const weir_shape *input)
{
    weir_region asked = rectangle(stage, input);
    return (point){within(asked.left, input->width), within(asked.top, input->height)};
}

static weir_status shape(const weir_stage *stage, const weir_item *item, const weir_shape *input,
                         weir_shape *output, weir_error *error)
{
    (void)item;
    weir_region asked = rectangle(stage, input);
    output->width = within(asked.right, input->width) - within(asked.left, input->width);
    output->height = within(asked.bottom, input->height) - within(asked.top, input->height);
    if (!output->width || !output->height)
        return weir_fail(error, WEIR_FAILED,
                         "[%s] asks for %dx%d at x=%d, y=%d, which is outside this image of %ux%u",
                         weir_stage_name(stage), asked.right - asked.left, asked.bottom - asked.top,
                         asked.left, asked.top, input->width, input->height);
    return WEIR_OK;
}

static void reads(const weir_stage *stage, const weir_query *query, weir_region *region)
{
    *region = rectangle(stage, query->input);
}

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    if (!weir_key_given(stage, "width") && !weir_key_given(stage, "height") &&
        !weir_key_given(stage, "x") && !weir_key_given(stage, "y"))
        return weir_key_error(stage, "width", error, "needs a width, a height, an x or a y");
    return move_prepare(stage, (motion){.corner = corner}, error);
}

const weir_operator weir_crop = {
    .size = sizeof(weir_operator),
    .name = "crop",
    .help = "Cut a rectangle out of the image\n"
            "With no `x` or `y` the rectangle is centred. They count from the top left unless a "
            "gravity is given, and then away from its edges, as in ImageMagick. A rectangle that "
            "is partly outside is cut to the image; one that is wholly outside fails the item.",
    .params = WEIR_PARAMS(params),
    .map = {.forms = WEIR_FORMS(move_forms), .shape = shape, .halo = move_halo, .reads = reads},
    .state_size = sizeof(motion),
    .prepare = prepare,
};
