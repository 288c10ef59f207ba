/* What all the filters share: how far they reach, and the tiles that they are launched in. */
#include <string.h>

#include "tiling.h"

bool add_tile(weir_stage *stage)
{
    const tiling *self = weir_stage_state(stage);
    return weir_stage_add_source(stage,
                                 "#define TILE_WIDTH (CPU ? %u : %u)\n"
                                 "#define TILE_HEIGHT (CPU ? %u : %u)\n"
                                 "#define GROUP_SIZE %u\n",
                                 self->cpu.width, self->gpu.width, self->cpu.height,
                                 self->gpu.height, self->gpu.group_size);
}

bool add_weights(weir_stage *stage, const float *weights, size_t count)
{
    bool added = weir_stage_add_source(stage, "constant uint weights[] = {");
    for (size_t i = 0; i < count && added; i++) {
        uint32_t bits;
        memcpy(&bits, &weights[i], sizeof bits);
        added = weir_stage_add_source(stage, "%#x,", bits);
    }
    return added && weir_stage_add_source(stage, "};\n");
}

bool add_kernels(weir_stage *stage, const char *for_cpu, const char *for_gpu)
{
    return weir_stage_add_source(stage, "#if CPU%s#else%s#endif\n", for_cpu, for_gpu);
}

weir_status tiling_enqueue(weir_work *work)
{
    const tiling *self = weir_stage_state(weir_work_stage(work));
    const tile *tile = weir_work_device(work)->type == WEIR_CPU ? &self->cpu : &self->gpu;
    weir_grid grid =
        weir_work_tiles(work, WEIR_OUTPUT, tile->width, tile->height, tile->group_size);
    return weir_work_launch(work, "filter", &grid, WEIR_NO_ARGS);
}

void tiling_halo(const weir_stage *stage, const weir_query *query, weir_region *region)
{
    (void)query;
    const tiling *self = weir_stage_state(stage);
    region->left -= self->reach_x;
    region->right += self->reach_x;
    region->top -= self->reach_y;
    region->bottom += self->reach_y;
}

const weir_form tiled_forms[2] = {
    {.enqueue = tiling_enqueue, .fuses_load = true, .fuses_store = true},
};
