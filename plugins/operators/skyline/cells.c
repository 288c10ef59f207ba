/* Choosing the cells of each picture, and their place in the planes. */
#include <sys/param.h>

#include "cells.h"

enum {
    MOST_COLUMNS = 1536,
    MOST_ROWS = 768,         /* as in cells.cl */
    CELLS_A_ROUND = 8 << 20, /* each takes 20 bytes, over all the planes */
};

static cell_layout reduce(const weir_frame *frame)
{
    cell_layout layout = {
        .block_width = howmany(frame->width, MOST_COLUMNS),
        .block_height = howmany(frame->height, MOST_ROWS),
    };
    layout.width = howmany(frame->width, layout.block_width);
    layout.height = howmany(frame->height, layout.block_height);
    return layout;
}

cell_extent cells_lay_out(const weir_work *work, cell_layout *layouts)
{
    size_t room = MIN(CELLS_A_ROUND, weir_work_device(work)->max_buffer / sizeof(int32_t));
    size_t used = 0;
    cell_extent extent = {0};
    for (size_t i = 0; i < weir_work_count(work); i++) {
        const weir_frame *frame = weir_work_frame(work, i, 0);
        layouts[i] = reduce(frame);
        size_t cells = (size_t)layouts[i].width * layouts[i].height;
        if (used + cells > room)
            used = 0;
        layouts[i].item = (uint32_t)i;
        layouts[i].first_cell = (uint32_t)used;
        layouts[i].first_column = (uint32_t)extent.columns;
        used += cells;
        extent.cells = MAX(extent.cells, used);
        extent.columns += frame->width;
    }
    return extent;
}

cell_round cells_begin_round(weir_work *work, const cell_layout *layouts, size_t count)
{
    cell_round round = {0};
    do {
        const cell_layout *layout = &layouts[round.count++];
        const weir_frame *frame = weir_work_frame(work, layout->item, 0);
        round.cell_columns = MAX(round.cell_columns, layout->width);
        round.pixel_columns = MAX(round.pixel_columns, frame->width);
        round.pixel_rows = MAX(round.pixel_rows, frame->height);
    } while (round.count < count && layouts[round.count].first_cell);
    round.layouts = weir_work_upload(work, layouts, round.count * sizeof *layouts);
    return round;
}
