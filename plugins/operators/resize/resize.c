/* Changing a picture's size. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <weir/operator.h>

#include "../common/gravity.h"
#include "fit.h"

#include "resize.cl.h"
#include "resize_cpu.cl.h"
#include "resize_gpu.cl.h"
#include "summands.cl.h"

enum {
    CPU_TILE_WIDTH = 256,
    CPU_TILE_HEIGHT = 64,
    GPU_TILE_WIDTH = 32,
    GPU_TILE_HEIGHT = 32,
    GPU_GROUP_SIZE = 256
};

static const weir_param params[] = {
    {"width", WEIR_INT, "In pixels", .min = 1, .max = WEIR_MAX_SIDE},
    {"height", WEIR_INT, "In pixels", .min = 1, .max = WEIR_MAX_SIDE},
    {"scale", WEIR_FLOAT, "A factor, instead of a width and a height", .min = 0.0001, .max = 100},
    {"fit", WEIR_CHOICE, "Stay within the size, fill it and cut off the rest, or change the shape",
     .choices = FITS},
    {"enlarge", WEIR_BOOL, "Let a picture grow; by default yes, except to fit inside a size",
     .fallback = NULL},
    {"gravity", WEIR_CHOICE, "The part that cover keeps", .choices = GRAVITIES,
     .fallback = "center"},
    {"filter", WEIR_CHOICE, "From the sharpest to the plainest", .choices = FILTERS},
    {0},
};

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    static const char form[] = "#if %s\n#define TILE_WIDTH %d\n#define TILE_HEIGHT %d\n%s#endif\n";
    if (fit_check_keys(stage, error) != WEIR_OK)
        return error->status;
    bool added =
        weir_stage_add_source(stage, "#define WEIGHTED %d\n%s%s",
                              weir_key_int(stage, "filter") != NEAREST, summands_cl, resize_cl) &&
        weir_stage_add_source(stage, form, "CPU", CPU_TILE_WIDTH, CPU_TILE_HEIGHT, resize_cpu_cl) &&
        weir_stage_add_source(stage, form, "!CPU", GPU_TILE_WIDTH, GPU_TILE_HEIGHT, resize_gpu_cl);
    return added ? WEIR_OK : weir_no_memory(error);
}

static weir_status shape(const weir_stage *stage, const weir_item *item, const weir_shape *inputs,
                         weir_shape *output, weir_error *error)
{
    (void)item, (void)error;
    fitting fitting = fit(stage, inputs);
    *output = weir_image_shape(fitting.width, fitting.height, inputs->channels, inputs->sample);
    return WEIR_OK;
}

static void halo(const weir_stage *stage, const weir_query *query, weir_region *region)
{
    fitting fitting = fit(stage, query->input);
    span columns = axis_inputs(&fitting.across, (span){region->left, region->right});
    span rows = axis_inputs(&fitting.down, (span){region->top, region->bottom});
    *region = (weir_region){columns.first, rows.first, columns.end, rows.end};
}

/* A reduced decode averages, which nearest must not. */
static void needs(const weir_stage *stage, const weir_query *query, uint32_t *width,
                  uint32_t *height)
{
    fitting fitting = fit(stage, query->input);
    if (fitting.across.filter != NEAREST) {
        *width = (uint32_t)fmin(*width, round(*width / fitting.across.step));
        *height = (uint32_t)fmin(*height, round(*height / fitting.down.step));
    }
}

/* Only whole pictures come several at a time, so their shapes decide their weights. */
static size_t first_alike(const weir_work *work, size_t index)
{
    size_t first = 0;
    while (memcmp(weir_work_shape(work, first, 0), weir_work_shape(work, index, 0),
                  sizeof(weir_shape)) != 0)
        first++;
    return first;
}

static bool tabulate(const weir_work *work, size_t index, table *table)
{
    size_t alike = first_alike(work, index);
    if (alike < index) {
        table->entries[index] = table->entries[alike];
        return true;
    }
    fitting fitting = fit(weir_work_stage(work), weir_work_shape(work, index, 0));
    const weir_frame *out = weir_work_frame(work, index, WEIR_OUTPUT);
    span columns = {(int32_t)out->x, (int32_t)(out->x + out->width)};
    span rows = {(int32_t)out->y, (int32_t)(out->y + out->height)};
    int32_t alignment = weir_work_device(work)->type == WEIR_CPU ? 1 : 4;
    table->entries[index].axes.across = (uint32_t)table->count;
    if (!axis_tabulate(&fitting.across, columns, alignment, table))
        return false;
    table->entries[index].axes.down = (uint32_t)table->count;
    return axis_tabulate(&fitting.down, rows, alignment, table);
}

static weir_status enqueue(weir_work *work)
{
    table table = {0};
    bool made = table_grow(&table, weir_work_count(work));
    for (size_t i = 0; i < weir_work_count(work) && made; i++)
        made = tabulate(work, i, &table);
    weir_memory *weights =
        made ? weir_work_upload(work, table.entries, table.count * sizeof(entry)) : NULL;
    free(table.entries);
    if (!made)
        return weir_no_memory(weir_work_error(work));
    weir_grid grid =
        weir_work_device(work)->type == WEIR_CPU
            ? weir_work_tiles(work, WEIR_OUTPUT, CPU_TILE_WIDTH, CPU_TILE_HEIGHT, 1)
            : weir_work_tiles(work, WEIR_OUTPUT, GPU_TILE_WIDTH, GPU_TILE_HEIGHT, GPU_GROUP_SIZE);
    return weir_work_launch(work, "resize", &grid, WEIR_ARGS(WEIR_MEMORY_ARG(weights)));
}

static const weir_form forms[] = {
    {.enqueue = enqueue, .fuses_load = true, .fuses_store = true},
    {0},
};

static const weir_operator resize = {
    .size = sizeof(weir_operator),
    .name = "resize",
    .help =
        "Change the size\n"
        "Antialiased as Pillow does it, and on premultiplied alpha, so transparency leaves no "
        "fringe. Sides are rounded to the nearest pixel, and none is under 1. Straight after "
        "`read`, it lets JPEG be decoded at a reduced size; `shrink = off` there prevents that.",
    .params = WEIR_PARAMS(params),
    .map = {.forms = WEIR_FORMS(forms), .shape = shape, .halo = halo, .needs = needs},
    .prepare = prepare,
};

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&resize));
