/* What both forms of resize share. They filter along the rows, clamp as Pillow does, and then
 * filter down the columns, adding each pixel's inputs in ascending order. */

/* `block` in axis.h: four consecutive outputs along one axis. */
typedef struct {
    int first, end;
    uint weights, unused;
} block;

/* The table opens with an entry for each item. */
typedef struct {
    uint across, down, unused[2];
} axes;

typedef struct {
    global const block *blocks; /* of this tile */
    int count, first, end;
} tile_axis;

INLINE tile_axis axis_of_tile(global const block *blocks, int start, int size, int full)
{
    tile_axis axis = {blocks + start / 4, (min(size, full - start) + 3) / 4};
    axis.first = axis.blocks[0].first;
    axis.end = axis.blocks[axis.count - 1].end;
    return axis;
}

/* Adds one input to a block's sums. */
INLINE void accumulate(real sums[4][CHANNELS], const float *weights, const real *channel)
{
#pragma unroll
    for (int j = 0; j < 4; j++)
        EACH_CHANNEL
            sums[j][c] = fma(channel[c], (real)weights[j], sums[j][c]);
}

/* Clamping colours apart from their alpha keeps an overshoot of alpha from tinting them. */
INLINE void clamp_between_passes(real *channel)
{
    if (LOADED_SAMPLE == F32)
        return;
    unpremultiply(channel);
    EACH_CHANNEL
        channel[c] = settle_sample(channel[c], LOADED_SAMPLE, THEN_STORED);
    premultiply(channel);
}
