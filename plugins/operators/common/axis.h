/* Resampling along one axis: which inputs each output takes, and with what weights. */
#ifndef COMMON_AXIS_H
#define COMMON_AXIS_H

#include <weir/types.h>

#define FILTERS "lanczos3,bicubic,bilinear,box,nearest"

typedef enum filter {
    LANCZOS3,
    BICUBIC,
    BILINEAR,
    BOX,
    NEAREST
} filter;

typedef struct axis {
    filter filter;
    int32_t inputs;
    double start, step; /* in input pixels: the first output's left edge, and each one's width */
} axis;

/* `end` is one past the last. */
typedef struct span {
    int32_t first, end;
} span;

/* The kernels take outputs four at a time, which lets them use each input four times. From entry
 * `weights` on, the table has for each input of the block its weight in each of the four. */
typedef struct block {
    span inputs;
    uint32_t weights, unused;
} block;

typedef union entry {
    block block;
    float weights[4];
    struct {
        uint32_t across, down; /* where an item's blocks begin */
    } axes;
} entry;

/* Starts zeroed; the owner frees `entries`. */
typedef struct table {
    entry *entries;
    size_t count, capacity;
} table;

/* Adds zeroed entries. False when out of memory. */
bool table_grow(table *table, size_t count);

span axis_inputs(const axis *axis, span outputs);
/* Adds the blocks of these outputs, and then their weights. Weights of zero widen each block's
 * inputs to multiples of `alignment`, a power of two. */
bool axis_tabulate(const axis *axis, span outputs, int32_t alignment, table *table);

#endif
