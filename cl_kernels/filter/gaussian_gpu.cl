/* Blur and sharpen on a GPU. A work-group takes a tile of BLOCK rows, and goes through it and its
 * margins in chunks of GROUP_SIZE columns, of which a small radius needs only one. Each work-item
 * filters one column into local memory, and then four neighbouring pixels in each of two rows. */
#define QUADS (GROUP_SIZE / 4)
#define ONE_CHUNK (TILE_WIDTH + 2 * RADIUS <= GROUP_SIZE)

/* Arrays of sums are flat: a pointer into one row may not reach the next, and Mesa relies on it. */
INLINE void begin(float *sums, int count)
{
#pragma unroll
    for (int i = 0; i < count; i++)
        sums[i] = FIXED ? ROUNDER : 0.0f;
}

INLINE void blur_column(local float *staged, image in, int x, int y)
{
    float sums[BLOCK * CHANNELS];
    begin(sums, BLOCK * CHANNELS);
    UNROLL_TAPS
    for (int i = 0; i < TAPS + BLOCK - 1; i++) {
        float channel[CHANNELS];
        split_summands(load(in, x, y - RADIUS + i), channel);
        EACH_CHANNEL
            spread(channel[c], FIXED ? 64.0f : 1.0f, i, sums + c, BLOCK, CHANNELS);
    }
#pragma unroll
    for (int j = 0; j < BLOCK; j++)
        EACH_CHANNEL
            staged[(j * CHANNELS + c) * GROUP_SIZE] =
                FIXED ? sums[j * CHANNELS + c] - ROUNDER : sums[j * CHANNELS + c];
}

/* Adds to four pixels what a row of the chunk holds for them. `own` is where the first one's inputs
 * begin, in quads, which may be outside the chunk. */
INLINE void blur_row(float *sums, local const float4 *row, int own)
{
    int needed = (TAPS + 3 + 3) / 4;
    int first = ONE_CHUNK ? 0 : max(-own, 0), end = ONE_CHUNK ? needed : min(QUADS - own, needed);
    UNROLL_TAPS
    for (int i = first; i < end; i++) {
        EACH_CHANNEL {
            float4 quad = row[c * QUADS + own + i];
            spread(quad.x, 1.0f, 4 * i, sums + c, 4, CHANNELS);
            spread(quad.y, 1.0f, 4 * i + 1, sums + c, 4, CHANNELS);
            spread(quad.z, 1.0f, 4 * i + 2, sums + c, 4, CHANNELS);
            spread(quad.w, 1.0f, 4 * i + 3, sums + c, 4, CHANNELS);
        }
    }
}

IN_GROUPS_OF(GROUP_SIZE)
kernel void filter(BATCH)
{
    local float4 staged[BLOCK][CHANNELS * QUADS];
    image in = INPUT(0, get_global_id(1)), out = OUTPUT(get_global_id(1));
    int x, y, quad = get_local_id(0) % QUADS, row = get_local_id(0) / QUADS * (BLOCK / 4);
    if (!find_tile(out.frame, TILE_WIDTH, BLOCK, &x, &y))
        return;
    int width = min(TILE_WIDTH, (int)out.frame->width - x), height = out.frame->height - y;
    x += out.frame->x;
    y += out.frame->y;

    int columns = (width + 3) / 4 * 4 + (2 * RADIUS + 3) / 4 * 4;
    float sums[BLOCK * CHANNELS];
    begin(sums, BLOCK * CHANNELS);
    for (int left = 0; left < (ONE_CHUNK ? 1 : columns); left += GROUP_SIZE) {
        if (left)
            barrier(CLK_LOCAL_MEM_FENCE);
        int column = left + get_local_id(0);
        if (column < columns)
            blur_column((local float *)staged + get_local_id(0), in, x - RADIUS + column, y);
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int j = 0; j < BLOCK / 4; j++)
            if (quad * 4 < width)
                blur_row(sums + j * 4 * CHANNELS, staged[row + j], quad - left / 4);
    }
#pragma unroll
    for (int j = 0; j < BLOCK / 4; j++) {
        if (quad * 4 >= width || row + j >= height)
            continue;
        pixel four[4];
#pragma unroll
        for (int i = 0; i < 4; i++)
            four[i] =
                finish(load(in, x + quad * 4 + i, y + row + j), sums + (j * 4 + i) * CHANNELS);
        store_four(out, x + quad * 4, y + row + j, four);
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* PoCL 3.1 miscompiles a kernel that ends in those branches */
}
