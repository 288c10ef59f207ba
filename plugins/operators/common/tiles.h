/* Launching a map that works pixel by pixel, in the tiles of cl_kernels/color/tiles.cl. */
#ifndef COMMON_TILES_H
#define COMMON_TILES_H

#include <weir/operator.h>

#include "group.h"

/* For `count` items from `first` on, which lie along dimension 1. */
static inline weir_grid tiles_for(const weir_work *work, size_t first, size_t count)
{
    bool cpu = weir_work_device(work)->type == WEIR_CPU;
    size_t width = cpu ? 2048 : 512, height = cpu ? 32 : 8;
    weir_grid grid = {.groups = {0, count}, .group_size = {group_size(work)}};
    for (size_t i = first; i < first + count; i++) {
        const weir_frame *frame = weir_work_frame(work, i, 0);
        size_t tiles = (frame->width + width - 1) / width * ((frame->height + height - 1) / height);
        if (tiles > grid.groups[0])
            grid.groups[0] = tiles;
    }
    return grid;
}

#endif
