/* Putting together the source of a window filter. */
#include "window.h"

#include "pairs_gpu.cl.h"
#include "summands.cl.h"
#include "window.cl.h"
#include "window_cpu.cl.h"
#include "window_gpu.cl.h"

enum {
    LOCAL_MEMORY = 32 << 10, /* that every GPU has */
    LARGEST_PIXEL = 16,
    GPU_GROUP_SIZE = 256,
};

static uint32_t local_bytes(const window *window, const tile *tile)
{
    uint32_t rows = tile->height * (1 + window->separable) + 2 * (uint32_t)window->reach_y;
    return rows * (tile->width + 2 * (uint32_t)window->reach_x) * LARGEST_PIXEL;
}

static tile gpu_tile(const window *window)
{
    tile tile = {64, 16, GPU_GROUP_SIZE};
    while (local_bytes(window, &tile) > LOCAL_MEMORY) {
        if (tile.width > 2 * tile.height)
            tile.width /= 2;
        else
            tile.height /= 2;
    }
    if (tile.group_size > tile.width * tile.height)
        tile.group_size = tile.width * tile.height;
    return tile;
}

weir_status window_prepare(weir_stage *stage, window window, weir_error *error)
{
    static const char source[] =
        "#define REACH_X %d\n#define REACH_Y %d\n#define RANKED %d\n#define FIXED 0\n"
        "#define SEPARABLE %d\n"
        "#define PAIRS (%d && !CPU && LOADED_SAMPLE == U8)\n#define WEIGHTED 0\n%s%s%s";
    static const char kernels[] =
        "#if CPU" window_cpu_cl "#elif PAIRS" pairs_gpu_cl "#else" window_gpu_cl "#endif\n";
    bool pairs = window.ranked && window.reach_x == 1 && window.reach_y == 1;
    tiling *self = weir_stage_state(stage);
    /* A small ranking waits on memory, which long rows serve best; other tiles must stay in the
     * cache. */
    tile cpu = window.ranked && window.reach_y <= 2 ? (tile){2048, 16, 1} : (tile){512, 32, 1};
    *self = (tiling){window.reach_x, window.reach_y, cpu, .gpu = gpu_tile(&window)};
    if (pairs)
        self->gpu_8_bits = (tile){128, 24, 64};
    bool added =
        add_tile(stage) && weir_stage_add_source(stage, source, window.reach_x, window.reach_y,
                                                 window.ranked, window.separable, pairs,
                                                 summands_cl window_cl, window.source, kernels);
    return added ? WEIR_OK : weir_no_memory(error);
}
