/* Blur and sharpen on a CPU. Each work-item takes a tile. It goes down each column of vectors in it
 * and in its margins, and then along its rows, always for BLOCK rows at once. */
#define VECTORS ((TILE_WIDTH + 2 * RADIUS + 7) / 8)

typedef real line[CHANNELS][VECTORS];
typedef float8 __attribute__((aligned(4))) anywhere;

INLINE void blur_column(line *lines, int v, image in, int x, int y, int height)
{
    real column[TILE_HEIGHT + 2 * RADIUS][CHANNELS];
    for (int i = 0; i < height + 2 * RADIUS; i++) {
        anticipate(in, x + 48, y - RADIUS + i);
        split_summands(load(in, x, y - RADIUS + i), column[i]);
    }
    for (int row = 0; row < height; row += BLOCK) {
#pragma unroll 1
        for (int c = 0; c < CHANNELS; c++) {
            real sums[BLOCK] = {0};
            UNROLL_TAPS
            for (int i = 0; i < TAPS + BLOCK - 1; i++)
                spread(column[row + i][c], i, sums, BLOCK, 1);
#pragma unroll
            for (int j = 0; j < BLOCK; j++)
                lines[row + j][c][v] = sums[j];
        }
    }
}

/* In place: no later vector needs what vector `v` held. */
INLINE void blur_rows(line *lines, int c, int v)
{
    real sums[BLOCK] = {0};
    UNROLL_TAPS
    for (int tap = 0; tap < TAPS; tap++) {
#pragma unroll
        for (int j = 0; j < BLOCK; j++)
            sums[j] = fma(*(anywhere *)((float *)&lines[j][c][v] + tap), WEIGHT(tap), sums[j]);
    }
#pragma unroll
    for (int j = 0; j < BLOCK; j++)
        lines[j][c][v] = sums[j];
}

kernel void filter(BATCH)
{
    image in = INPUT(0, get_global_id(1)), out = OUTPUT(get_global_id(1));
    int x, y;
    if (!find_tile(out.frame, TILE_WIDTH, TILE_HEIGHT, &x, &y))
        return;
    int vectors = (min(TILE_WIDTH, (int)out.frame->width - x) + 7) / 8;
    int height = min(TILE_HEIGHT, (int)out.frame->height - y);
    x += out.frame->x;
    y += out.frame->y;

    line lines[TILE_HEIGHT];
    for (int v = 0; v < vectors + (2 * RADIUS + 7) / 8; v++)
        blur_column(lines, v, in, x - RADIUS + v * 8, y, (height + BLOCK - 1) / BLOCK * BLOCK);
    for (int row = 0; row < height; row++) {
        for (int c = 0; c < CHANNELS && row % BLOCK == 0; c++)
            for (int v = 0; v < vectors; v++)
                blur_rows(lines + row, c, v);
        for (int v = 0; v < vectors; v++) {
            real sums[CHANNELS];
            anticipate(out, x + v * 8, y + row + 2);
            EACH_CHANNEL
                sums[c] = lines[row][c][v];
            store(out, x + v * 8, y + row, finish(in, x + v * 8, y + row, sums));
        }
    }
}
