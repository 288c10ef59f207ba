/* A fixed picture over every image, as a watermark. */
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "../common/gravity.h"
#include "../common/group.h"
#include "../common/halo.h"
#include "modes.h"
#include "scale.h"

#include "composite.cl.h"
#include "overlay.cl.h"

enum {
    TILE_WIDTH = 1024,
    TILE_HEIGHT = 4,
    LARGEST_FILE = 1 << 30,
    MOST_PIXELS = 500000000,
    SMALL_MARK = 1 << 20,  /* bytes; as with tables, every device has room for this */
    KEPT_BYTES = 64 << 20, /* of scaled marks; any more are made anew for each batch */
};

static const weir_param params[] = {
    {"file", WEIR_PATH, "The mark, in any format that Weir reads", .required = true},
    {"gravity", WEIR_CHOICE, "Where it goes", .fallback = "southeast", .choices = GRAVITIES},
    {"margin", WEIR_INT, "Pixels between it and the edges, and between tiles", .fallback = "0",
     .min = 0, .max = WEIR_MAX_SIDE},
    {"x", WEIR_INT, "Pixels from the left, or inward from the gravity", .min = -WEIR_MAX_SIDE,
     .max = WEIR_MAX_SIDE},
    {"y", WEIR_INT, "Pixels from the top, or inward from the gravity", .min = -WEIR_MAX_SIDE,
     .max = WEIR_MAX_SIDE},
    {"scale", WEIR_FLOAT, "Its width as a share of each image's", .min = 0.001, .max = 4},
    {"opacity", WEIR_FLOAT, "How much it counts", .fallback = "1", .min = 0, .max = 1},
    {"mode", WEIR_CHOICE, "How the two colours combine", .choices = MODES},
    {"tile", WEIR_BOOL, "Repeat it over the whole image", .fallback = "no"},
    {0},
};

typedef struct scaled_mark {
    struct scaled_mark *next;
    uint32_t width;
    uint16_t *pixels;
} scaled_mark;

typedef struct state {
    weir_item *mark;
    pthread_mutex_t lock; /* for the rest */
    scaled_mark *kept;
    size_t kept_bytes;
} state;

static weir_status decode_mark(weir_stage *stage, weir_item **mark, weir_error *error)
{
    size_t size;
    char *bytes = weir_key_file(stage, "file", LARGEST_FILE, &size, error);
    if (!bytes)
        return error->status;
    weir_error cause;
    weir_status status =
        weir_decode(weir_stage_engine(stage), bytes, size, MOST_PIXELS, mark, &cause);
    free(bytes);
    return status == WEIR_OK ? WEIR_OK
                             : weir_key_error(stage, "file", error, "cannot read %s: %s",
                                              weir_key_text(stage, "file"), cause.message);
}

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    state *state = weir_stage_state(stage);
    pthread_mutex_init(&state->lock, NULL);
    if (decode_mark(stage, &state->mark, error) != WEIR_OK)
        return error->status;
    const weir_shape *mark = weir_item_shape(state->mark);
    bool added = weir_stage_add_source(stage,
                                       "#define TILE_WIDTH %d\n#define TILE_HEIGHT %d\n"
                                       "#define MARK_CHANNELS %u\n#define MARK_SAMPLE %d\n%s",
                                       TILE_WIDTH, TILE_HEIGHT, mark->channels,
                                       weir_key_given(stage, "scale") ? WEIR_U16 : mark->sample,
                                       composite_cl overlay_cl);
    return added ? WEIR_OK : weir_no_memory(error);
}

static void release(weir_stage *stage)
{
    state *state = weir_stage_state(stage);
    while (state->kept) {
        scaled_mark *first = state->kept;
        state->kept = first->next;
        free(first->pixels);
        free(first);
    }
    weir_item_free(state->mark);
}

static weir_status shape(const weir_stage *stage, const weir_item *item, const weir_shape *inputs,
                         weir_shape *output, weir_error *error)
{
    (void)item, (void)error;
    const state *state = weir_stage_state(stage);
    output->channels = composite_channels(inputs, weir_item_shape(state->mark));
    return WEIR_OK;
}

/* As it is drawn on one of the batch's images. */
static weir_shape mark_shape(const weir_work *work, size_t index)
{
    const weir_stage *stage = weir_work_stage(work);
    const state *state = weir_stage_state(stage);
    const weir_shape *own = weir_item_shape(state->mark);
    if (!weir_key_given(stage, "scale"))
        return *own;
    double share = weir_key_float(stage, "scale");
    double width = fmax(round(share * weir_work_shape(work, index, 0)->width), 1);
    double height = fmin(fmax(round(width * own->height / own->width), 1), UINT32_MAX);
    return weir_image_shape((uint32_t)width, (uint32_t)height, own->channels, WEIR_U16);
}

/* NULL if there is no room to keep it. */
static const uint16_t *kept_mark(state *state, const weir_shape *shape)
{
    pthread_mutex_lock(&state->lock);
    scaled_mark *found = state->kept;
    while (found && found->width != shape->width)
        found = found->next;
    size_t total = state->kept_bytes + weir_shape_size(shape);
    if (!found && (!state->kept || total <= KEPT_BYTES) && (found = malloc(sizeof *found))) {
        *found = (scaled_mark){state->kept, shape->width,
                               scale_mark(state->mark, shape->width, shape->height)};
        state->kept = found;
        state->kept_bytes = total;
    }
    pthread_mutex_unlock(&state->lock);
    return found ? found->pixels : NULL;
}

static weir_status send_mark(weir_work *work, const weir_shape *shape, weir_memory **memory)
{
    const weir_stage *stage = weir_work_stage(work);
    state *state = weir_stage_state(stage);
    const void *lasting =
        weir_key_given(stage, "scale") ? kept_mark(state, shape) : weir_item_data(state->mark);
    if (lasting) {
        *memory = weir_work_constant(work, lasting, weir_shape_size(shape));
        return WEIR_OK;
    }
    uint16_t *pixels = scale_mark(state->mark, shape->width, shape->height);
    if (!pixels)
        return weir_no_memory(weir_work_error(work));
    *memory = weir_work_upload(work, pixels, weir_shape_size(shape));
    free(pixels);
    return WEIR_OK;
}

/* The mark's left and top in each image. NULL when out of memory. */
static int32_t *find_corners(const weir_work *work)
{
    const weir_stage *stage = weir_work_stage(work);
    int64_t gravity = gravity_for_offsets(stage), margin = weir_key_int(stage, "margin");
    int32_t *corners = calloc(weir_work_count(work), 2 * sizeof *corners);
    for (size_t i = 0; corners && i < weir_work_count(work); i++) {
        const weir_shape *image = weir_work_shape(work, i, 0);
        weir_shape mark = mark_shape(work, i);
        int64_t across = image->width - 2 * margin - mark.width;
        int64_t down = image->height - 2 * margin - mark.height;
        corners[2 * i] = (int32_t)(margin + gravity_x(stage, gravity, across));
        corners[2 * i + 1] = (int32_t)(margin + gravity_y(stage, gravity, down));
    }
    return corners;
}

/* For the items from `first` up to `end`, whose mark is the same. */
static weir_status launch(weir_work *work, size_t first, size_t end, weir_memory *corners)
{
    weir_shape mark = mark_shape(work, first);
    const weir_device_info *device = weir_work_device(work);
    if (weir_shape_size(&mark) > device->max_buffer && weir_shape_size(&mark) > SMALL_MARK) {
        for (size_t i = first; i < end; i++)
            weir_work_fail(work, i, "a mark of %ux%u is too large for %s; lower its scale",
                           mark.width, mark.height, device->name);
        return WEIR_OK;
    }
    weir_memory *pixels = NULL;
    weir_status status = send_mark(work, &mark, &pixels);
    if (status != WEIR_OK)
        return status;
    weir_grid grid = weir_work_tiles(work, WEIR_OUTPUT, TILE_WIDTH, TILE_HEIGHT, group_size(work));
    grid.groups[1] = end - first;
    int32_t gap = (int32_t)weir_key_int(weir_work_stage(work), "margin");
    return weir_work_launch(
        work, "overlay", &grid,
        WEIR_ARGS(WEIR_VALUE_ARG(int32_t, (int32_t)first), WEIR_MEMORY_ARG(corners),
                  WEIR_MEMORY_ARG(pixels), WEIR_VALUE_ARG(uint32_t, mark.width),
                  WEIR_VALUE_ARG(uint32_t, mark.height), WEIR_VALUE_ARG(int32_t, gap)));
}

static weir_status enqueue(weir_work *work)
{
    size_t count = weir_work_count(work);
    int32_t *table = find_corners(work);
    if (!table)
        return weir_no_memory(weir_work_error(work));
    weir_memory *corners = weir_work_upload(work, table, count * 2 * sizeof *table);
    free(table);
    weir_status status = WEIR_OK;
    for (size_t first = 0, end = 1; first < count && status == WEIR_OK; first = end++) {
        while (end < count && mark_shape(work, end).width == mark_shape(work, first).width)
            end++;
        status = launch(work, first, end, corners);
    }
    return status;
}

static const weir_form forms[] = {
    {.source = overlay_cl, .enqueue = enqueue, .fuses_load = true, .fuses_store = true},
    {0},
};

const weir_operator weir_overlay = {
    .size = sizeof(weir_operator),
    .name = "overlay",
    .help = "Put a fixed picture over every image, as a watermark\n"
            "The mark is composited as `blend` does it, and clipped to the image. `x` and `y` "
            "count from the top left unless a gravity is given. `scale` keeps the mark's "
            "proportions, with an antialiased bicubic filter on premultiplied alpha. With `tile`, "
            "one copy lies where the single mark would. A mark in colour makes a gray image RGB; "
            "the image keeps its sample type and its profile, and the mark's profile is not "
            "applied.",
    .params = WEIR_PARAMS(params),
    .map = {.forms = WEIR_FORMS(forms), .shape = shape, .halo = no_halo},
    .state_size = sizeof(state),
    .prepare = prepare,
    .release = release,
};
