/* The host's side of the kernel behind resize and random_crop. */
#include <math.h>
#include <stdlib.h>

#include "resample.h"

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

weir_status resample_prepare(weir_stage *stage, fitter *fitter, weir_error *error)
{
    static const char form[] = "#if %s\n#define TILE_WIDTH %d\n#define TILE_HEIGHT %d\n%s#endif\n";
    *(resampler *)weir_stage_state(stage) = (resampler){fitter};
    bool added =
        weir_stage_add_source(stage, "#define WEIGHTED %d\n%s%s",
                              weir_key_int(stage, "filter") != NEAREST, summands_cl, resize_cl) &&
        weir_stage_add_source(stage, form, "CPU", CPU_TILE_WIDTH, CPU_TILE_HEIGHT, resize_cpu_cl) &&
        weir_stage_add_source(stage, form, "!CPU", GPU_TILE_WIDTH, GPU_TILE_HEIGHT, resize_gpu_cl);
    return added ? WEIR_OK : weir_no_memory(error);
}

fitting resample_fitting(const weir_stage *stage, const weir_shape *input, extent size, double left,
                         double top, extent pixel)
{
    double reduction = input->reduction ? input->reduction : 1;
    filter filter = (enum filter)weir_key_int(stage, "filter");
    left += input->original_left;
    top += input->original_top;
    return (fitting){
        (uint32_t)fmin(size.width, UINT32_MAX),
        (uint32_t)fmin(size.height, UINT32_MAX),
        {filter, (int32_t)input->width, left / reduction, pixel.width / reduction},
        {filter, (int32_t)input->height, top / reduction, pixel.height / reduction},
    };
}

static fitting fit(const weir_stage *stage, const weir_item *item, const weir_shape *input)
{
    const resampler *resampler = weir_stage_state(stage);
    return resampler->fit(stage, item, input);
}

weir_status resample_shape(const weir_stage *stage, const weir_item *item, const weir_shape *inputs,
                           weir_shape *output, weir_error *error)
{
    (void)error;
    fitting fitting = fit(stage, item, inputs);
    *output = weir_image_shape(fitting.width, fitting.height, inputs->channels, inputs->sample);
    return WEIR_OK;
}

void resample_halo(const weir_stage *stage, const weir_query *query, weir_region *region)
{
    fitting fitting = fit(stage, query->item, query->input);
    span columns = axis_inputs(&fitting.across, (span){region->left, region->right});
    span rows = axis_inputs(&fitting.down, (span){region->top, region->bottom});
    *region = (weir_region){columns.first, rows.first, columns.end, rows.end};
}

/* A reduced decode averages, which nearest must not. */
void resample_needs(const weir_stage *stage, const weir_query *query, uint32_t *width,
                    uint32_t *height)
{
    fitting fitting = fit(stage, query->item, query->input);
    if (fitting.across.filter != NEAREST) {
        *width = (uint32_t)fmin(*width, round(*width / fitting.across.step));
        *height = (uint32_t)fmin(*height, round(*height / fitting.down.step));
    }
}

void resample_reads(const weir_stage *stage, const weir_query *query, weir_region *region)
{
    fitting fitting = fit(stage, query->item, query->input);
    if (fitting.width > WEIR_MAX_SIDE || fitting.height > WEIR_MAX_SIDE) /* which fails later */
        return;
    *region = (weir_region){0, 0, (int32_t)fitting.width, (int32_t)fitting.height};
    resample_halo(stage, query, region);
}

static bool same_axis(const axis *one, const axis *other)
{
    return one->inputs == other->inputs && one->start == other->start && one->step == other->step;
}

static bool same_fitting(const fitting *one, const fitting *other)
{
    return one->width == other->width && one->height == other->height &&
           same_axis(&one->across, &other->across) && same_axis(&one->down, &other->down);
}

/* Only whole pictures come several at a time, so their fittings decide their weights. */
static bool tabulate(const weir_work *work, fitting *fittings, size_t index, table *table)
{
    fitting fitting = fittings[index] = fit(weir_work_stage(work), weir_work_input(work, index, 0),
                                            weir_work_shape(work, index, 0));
    for (size_t earlier = 0; earlier < index; earlier++) {
        if (same_fitting(&fittings[earlier], &fitting)) {
            table->entries[index] = table->entries[earlier];
            return true;
        }
    }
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
    fitting *fittings = calloc(weir_work_count(work), sizeof *fittings);
    bool made = fittings && table_grow(&table, weir_work_count(work));
    for (size_t i = 0; i < weir_work_count(work) && made; i++)
        made = tabulate(work, fittings, i, &table);
    free(fittings);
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

const weir_form resample_forms[] = {
    {.enqueue = enqueue, .fuses_load = true, .fuses_store = true},
    {0},
};
