/* A rotation, by whichever of three kernels suits the angle. */
#include <math.h>
#include <stdlib.h>

#include "move.h"
#include "tiles.h"

#include "rotate.cl.h"
#include "turn.cl.h"

#define ONE 0x100000000 /* in fixed point */

static const weir_param params[] = {
    {"angle", WEIR_FLOAT, "Degrees, clockwise", .required = true},
    {"filter", WEIR_CHOICE, "How pixels are interpolated", .choices = "bilinear,bicubic,nearest"},
    {"background", WEIR_COLOR, "The colour of the corners", .fallback = "white"},
    {"expand", WEIR_BOOL, "Grow to hold the whole image", .fallback = "yes"},
    {0},
};

static const tiled_kernel turn = {"turn", turn_cl, .cpu = {64, 64}, .gpu = {64, 32}};
static const tiled_kernel oblique = {"oblique", rotate_cl, .cpu = {256, 128}, .gpu = {16, 32}};

typedef struct rotation {
    motion motion;
    const tiled_kernel *kernel; /* NULL for a half turn or none, which are motions */
    int64_t cosine, sine;       /* in fixed point */
    int taps;                   /* along each axis */
} rotation;

/* In the input, in fixed point. */
typedef struct position {
    int64_t u, v;
} position;

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    static const int taps[] = {2, 4, 1};
    rotation *rotation = weir_stage_state(stage);
    double radians = fmod(weir_key_float(stage, "angle"), 360) * (M_PI / 180);
    rotation->cosine = llround(cos(radians) * ONE);
    rotation->sine = llround(sin(radians) * ONE);
    rotation->taps = rotation->cosine && rotation->sine ? taps[weir_key_int(stage, "filter")] : 1;
    if (!rotation->sine) {
        bool half = rotation->cosine < 0;
        return move_prepare(stage, (motion){.reverse_x = half, .reverse_y = half}, error);
    }
    bool quarter = !rotation->cosine && weir_key_bool(stage, "expand");
    rotation->kernel = quarter ? &turn : &oblique;
    bool added = quarter
                     ? weir_stage_add_source(stage, "#define CLOCKWISE %d\n", rotation->sine > 0)
                     : weir_stage_add_source(stage, "#define TAPS %d\n", rotation->taps);
    return added && tiles_add_source(stage, rotation->kernel) ? WEIR_OK : weir_no_memory(error);
}

/* Rounded up, unless what sticks out is too little to see. */
static uint32_t extent(const rotation *rotation, int64_t along, int64_t across)
{
    int64_t exact = along * llabs(rotation->cosine) + across * llabs(rotation->sine);
    return (uint32_t)((exact + ONE - ONE / 1024) / ONE);
}

static weir_status shape(const weir_stage *stage, const weir_item *item, const weir_shape *input,
                         weir_shape *output, weir_error *error)
{
    (void)item, (void)error;
    const rotation *rotation = weir_stage_state(stage);
    if (weir_key_bool(stage, "expand")) {
        output->width = extent(rotation, input->width, input->height);
        output->height = extent(rotation, input->height, input->width);
    }
    if (rotation->kernel == &oblique)
        fit_background(stage, output);
    return WEIR_OK;
}

/* Of the first tap for an output pixel, when the two images share their centre. */
static position first_tap(const rotation *rotation, const weir_shape *input,
                          const weir_shape *output, int64_t x, int64_t y)
{
    /* Twice the distances, which keeps them whole. */
    int64_t across = 1 - (int64_t)output->width, down = 1 - (int64_t)output->height;
    int64_t cosine = rotation->cosine, sine = rotation->sine, back = rotation->taps - 1;
    return (position){
        ((input->width - back) * ONE + across * cosine + down * sine) / 2 + x * cosine + y * sine,
        ((input->height - back) * ONE - across * sine + down * cosine) / 2 - x * sine + y * cosine,
    };
}

static void include(int32_t *first, int32_t *end, int64_t position, int taps)
{
    int32_t at = (int32_t)(position >> 32);
    *first = at < *first ? at : *first;
    *end = at + taps > *end ? at + taps : *end;
}

static void halo(const weir_stage *stage, const weir_query *query, weir_region *region)
{
    const rotation *rotation = weir_stage_state(stage);
    weir_region needed = {INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN};
    for (int corner = 0; corner < 4; corner++) {
        position at = first_tap(rotation, query->input, query->output,
                                corner % 2 ? region->right - 1 : region->left,
                                corner / 2 ? region->bottom - 1 : region->top);
        include(&needed.left, &needed.right, at.u, rotation->taps);
        include(&needed.top, &needed.bottom, at.v, rotation->taps);
    }
    *region = needed;
}

static weir_status enqueue_oblique(weir_work *work, const rotation *rotation)
{
    size_t count = weir_work_count(work);
    position *origins = malloc(count * sizeof *origins);
    if (!origins)
        return weir_no_memory(weir_work_error(work));
    for (size_t i = 0; i < count; i++)
        origins[i] = first_tap(rotation, weir_work_shape(work, i, 0),
                               weir_work_shape(work, i, WEIR_OUTPUT), 0, 0);
    weir_memory *table = weir_work_upload(work, origins, count * sizeof *origins);
    free(origins);
    return tiles_launch(work, &oblique,
                        WEIR_ARGS(WEIR_MEMORY_ARG(table), WEIR_VALUE_ARG(int64_t, rotation->cosine),
                                  WEIR_VALUE_ARG(int64_t, rotation->sine)));
}

static weir_status enqueue(weir_work *work)
{
    const rotation *rotation = weir_stage_state(weir_work_stage(work));
    if (rotation->kernel == &oblique)
        return enqueue_oblique(work, rotation);
    return rotation->kernel ? tiles_launch(work, &turn, WEIR_NO_ARGS) : move_enqueue(work);
}

/* Stages fused into the load would be computed again for every tap. */
static const weir_form forms[] = {{.source = rotate_cl, .enqueue = enqueue, .fuses_store = true},
                                  {0}};

const weir_operator weir_rotate = {
    .size = sizeof(weir_operator),
    .name = "rotate",
    .help = "Turn the image about its centre\n"
            "Multiples of 90 degrees move pixels exactly, whatever the filter. Other angles "
            "interpolate on premultiplied alpha, with the background all around the image, which "
            "makes its edges smooth; `bicubic` is Catmull-Rom. Where there can be corners to fill, "
            "a background that is not opaque adds an alpha channel, and one that is not gray makes "
            "a gray image RGB. With `expand = no` the size stays as it is.",
    .params = WEIR_PARAMS(params),
    .map = {.forms = WEIR_FORMS(forms), .shape = shape, .halo = halo},
    .state_size = sizeof(rotation),
    .prepare = prepare,
};
