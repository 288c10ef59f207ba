/* Building and launching a geometry kernel. */
#include "tiles.h"
#include "../common/group.h"

#include "common.cl.h"

bool tiles_add_source(weir_stage *stage, const tiled_kernel *kernel)
{
    return weir_stage_add_source(
        stage,
        "#define TILE_WIDTH (CPU ? %u : %u)\n#define TILE_HEIGHT (CPU ? %u : %u)\n"
        "#define BACKGROUND 0x%08xu\n%s%s",
        kernel->cpu.width, kernel->gpu.width, kernel->cpu.height, kernel->gpu.height,
        (uint32_t)weir_key_int(stage, "background"), common_cl, kernel->source);
}

weir_status tiles_launch(weir_work *work, const tiled_kernel *kernel, const weir_arg *args,
                         size_t count)
{
    tile_size tile = weir_work_device(work)->type == WEIR_CPU ? kernel->cpu : kernel->gpu;
    weir_grid grid = weir_work_tiles(work, WEIR_OUTPUT, tile.width, tile.height, group_size(work));
    return weir_work_launch(work, kernel->name, &grid, args, count);
}

void fit_background(const weir_stage *stage, weir_shape *shape)
{
    int64_t color = weir_key_int(stage, "background");
    uint8_t red = color >> 24, green = color >> 16, blue = color >> 8, alpha = color;
    if (shape->channels < 3 && (red != green || green != blue))
        shape->channels += 2;
    if (shape->channels % 2 && alpha < 255)
        shape->channels++;
}
