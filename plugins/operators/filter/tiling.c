/* What all the filters share: how far they reach, and the tiles that they are launched in. */
#include <string.h>

#include "tiling.h"

static const tile *tile_for(const tiling *self, bool cpu, bool eight_bits)
{
    if (cpu)
        return &self->cpu;
    return eight_bits && self->gpu_8_bits.group_size ? &self->gpu_8_bits : &self->gpu;
}

static bool define_tile(weir_stage *stage, const char *condition, const tile *tile)
{
    return weir_stage_add_source(
        stage, "%s\n#define TILE_WIDTH %u\n#define TILE_HEIGHT %u\n#define GROUP_SIZE %u\n",
        condition, tile->width, tile->height, tile->group_size);
}

bool add_tile(weir_stage *stage)
{
    const tiling *self = weir_stage_state(stage);
    return define_tile(stage, "#if CPU", tile_for(self, true, false)) &&
           define_tile(stage, "#elif LOADED_SAMPLE == U8", tile_for(self, false, true)) &&
           define_tile(stage, "#else", tile_for(self, false, false)) &&
           weir_stage_add_source(stage, "#endif\n");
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

static weir_status enqueue(weir_work *work)
{
    const tiling *self = weir_stage_state(weir_work_stage(work));
    const tile *tile = tile_for(self, weir_work_device(work)->type == WEIR_CPU,
                                weir_work_shape(work, 0, 0)->sample == WEIR_U8);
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
    {.enqueue = enqueue, .fuses_load = true, .fuses_store = true},
};
