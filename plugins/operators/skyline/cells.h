/* How a batch's pictures are reduced to cells, and taken in rounds that share their memory. */
#ifndef SKYLINE_CELLS_H
#define SKYLINE_CELLS_H

#include <weir/operator.h>

/* `layout` in cells.cl. */
typedef struct cell_layout {
    uint32_t item;
    uint32_t width, height;
    uint32_t block_width, block_height;
    uint32_t first_cell;
    uint32_t first_column;
} cell_layout;

/* What a batch needs room for. */
typedef struct cell_extent {
    size_t cells;   /* of its largest round */
    size_t columns; /* of pixels, in all its items */
} cell_extent;

/* Consecutive items whose cells fit the planes together. */
typedef struct cell_round {
    weir_memory *layouts;
    size_t count;
    size_t cell_columns, pixel_columns, pixel_rows; /* the most of any item */
} cell_round;

/* Fills in a layout for each item. */
cell_extent cells_lay_out(const weir_work *work, cell_layout *layouts);
/* The round that begins with the first of `count` layouts. */
cell_round cells_begin_round(weir_work *work, const cell_layout *layouts, size_t count);

#endif
