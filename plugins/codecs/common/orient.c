/* Turning a picture upright. */
#include "picture.h"

bool transposes(int orientation)
{
    return orientation >= 5;
}

bool runs_leftward(int orientation)
{
    return orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7;
}

bool runs_upward(int orientation)
{
    return orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8;
}

weir_shape orient_shape(weir_shape shape, int orientation)
{
    uint32_t width = shape.width;
    if (transposes(orientation)) {
        shape.width = shape.height;
        shape.height = width;
    }
    return shape;
}

static inline void copy_spaced(uint8_t *to, ptrdiff_t step, const uint8_t *from, size_t size,
                               uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        memcpy(to + (ptrdiff_t)i * step, from + i * size, size);
}

void orient_run(const uint8_t *run, uint32_t x, uint32_t y, uint32_t count, int orientation,
                const weir_shape *upright, uint8_t *pixels)
{
    bool leftward = runs_leftward(orientation), upward = runs_upward(orientation);
    size_t size = upright->channels * weir_sample_size(upright->sample);
    ptrdiff_t across = (ptrdiff_t)size, down = (ptrdiff_t)weir_shape_stride(upright);
    pixels += (leftward ? (upright->width - 1) * across : 0) +
              (upward ? (upright->height - 1) * down : 0);
    across = leftward ? -across : across;
    down = upward ? -down : down;

    ptrdiff_t step = transposes(orientation) ? down : across;
    uint8_t *start = pixels + x * step + y * (transposes(orientation) ? across : down);
    if (step == (ptrdiff_t)size)
        memcpy(start, run, count * size);
    else if (size == 3) /* a constant size makes the common case several times as fast */
        copy_spaced(start, step, run, 3, count);
    else
        copy_spaced(start, step, run, size, count);
}

void orient_all(const uint8_t *stored, int orientation, const weir_shape *upright, uint8_t *pixels)
{
    weir_shape shape = orient_shape(*upright, orientation);
    size_t stride = weir_shape_stride(&shape);
    for (uint32_t y = 0; y < shape.height; y++)
        orient_run(stored + y * stride, 0, y, shape.width, orientation, upright, pixels);
}
