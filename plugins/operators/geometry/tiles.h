/* Building and launching a geometry kernel, whose work-groups each take a tile of the output. */
#ifndef GEOMETRY_TILES_H
#define GEOMETRY_TILES_H

#include <weir/operator.h>

typedef struct tile_size {
    uint32_t width, height;
} tile_size;

typedef struct tiled_kernel {
    const char *name, *source;
    tile_size cpu, gpu;
} tiled_kernel;

/* In `prepare`, after adding the lines that define what else the kernel needs. */
bool tiles_add_source(weir_stage *stage, const tiled_kernel *kernel);
weir_status tiles_launch(weir_work *work, const tiled_kernel *kernel, const weir_arg *args,
                         size_t count);

/* Adds the colour and the alpha that the stage's key `background` needs. */
void fit_background(const weir_stage *stage, weir_shape *shape);

#endif
