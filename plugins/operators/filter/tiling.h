/* What all the filters share: how far they reach, and the tiles that they are launched in. */
#ifndef FILTER_TILING_H
#define FILTER_TILING_H

#include <weir/operator.h>

/* A CPU keeps its tile on a thread's stack, which may be only 2 MiB. */
typedef struct tile {
    uint32_t width, height, group_size;
} tile;

/* The state of every filter's stage. */
typedef struct tiling {
    int32_t reach_x, reach_y; /* the farthest, in any format */
    tile cpu, gpu;
    tile gpu_8_bits; /* if its size is set, a GPU's for 8-bit samples */
} tiling;

/* These add to the stage's source, and give false when out of memory. */

/* The tile of the kind of device that the source is compiled for. */
bool add_tile(weir_stage *stage);
/* The array `weights`, as the bits of floats. */
bool add_weights(weir_stage *stage, const float *weights, size_t count);

void tiling_halo(const weir_stage *stage, const weir_query *query, weir_region *region);

extern const weir_form tiled_forms[2];

#define TILED_MAP \
    .map = {.forms = WEIR_FORMS(tiled_forms), .halo = tiling_halo}, .state_size = sizeof(tiling)

#endif
