/* Filters over a small window: see cl_kernels/filter/window.cl. */
#ifndef FILTER_WINDOW_H
#define FILTER_WINDOW_H

#include "tiling.h"

enum {
    LARGEST_REACH = 15 /* a tile with such margins still fits a GPU's local memory */
};

typedef struct window {
    int32_t reach_x, reach_y;
    bool ranked, separable;
    const char *source;
} window;

/* In `prepare`, after anything that the filter's own source needs has been added. */
weir_status window_prepare(weir_stage *stage, window window, weir_error *error);

#endif
