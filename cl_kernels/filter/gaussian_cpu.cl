/* Blur and sharpen in float on a CPU. Each work-item takes a tile. It goes down each column of
 * vectors in it and in its margins, and then along its rows, several at once. */
#define REACHED ((TAPS + 7) / 8) /* vectors of outputs, by one input */
#define VECTORS (TILE_WIDTH / 8 + REACHED)

typedef real line[CHANNELS][VECTORS];
typedef float8 __attribute__((aligned(4))) anywhere;

INLINE void blur_column(line *lines, int v, image in, int x, int y, int height)
{
    real column[TILE_HEIGHT + 2 * RADIUS][CHANNELS];
    if (is_inside(in, x, y - RADIUS, 8, height + 2 * RADIUS)) {
        for (int i = 0; i < height + 2 * RADIUS; i++) {
            anticipate(in, x + 48, y - RADIUS + i);
            split_summands(load_inside(in, x, y - RADIUS + i), column[i]);
        }
    } else {
        for (int i = 0; i < height + 2 * RADIUS; i++)
            split_summands(load(in, x, y - RADIUS + i), column[i]);
    }
    for (int row = 0; row < height; row += BLOCK) {
#pragma unroll 1
        for (int c = 0; c < CHANNELS; c++) {
            real sums[BLOCK] = {0};
            UNROLL_TAPS
            for (int i = 0; i < TAPS + BLOCK - 1; i++)
                spread(column[row + i][c], 1.0f, i, sums, BLOCK, 1);
#pragma unroll
            for (int j = 0; j < BLOCK; j++)
                lines[row + j][c][v] = sums[j];
        }
    }
}

/* Rows that are filtered at once: as many as have their sums in registers. */
#define ROWS (REACHED > 4 ? 1 : REACHED > 2 ? 2 : REACHED > 1 ? 4 : 8)

/* In place. Adds the inputs that start in vector `v` to the vectors up to `v` that they reach, the
 * earliest of which is then complete. So each unaligned vector is loaded only once. */
INLINE void blur_rows(line *lines, int c, int vectors)
{
    real sums[REACHED][ROWS] = {0};
    for (int v = 0; v < vectors + REACHED - 1; v++) {
#pragma unroll
        for (int i = 0; i < min(TAPS, 8); i++) {
#pragma unroll
            for (int j = 0; j < ROWS; j++) {
                real value = *(anywhere *)((float *)&lines[j][c][v] + i);
#pragma unroll
                for (int back = 0; back < REACHED; back++)
                    if (8 * back + i < TAPS)
                        sums[back][j] = fma(value, WEIGHT(8 * back + i), sums[back][j]);
            }
        }
#pragma unroll
        for (int j = 0; j < ROWS; j++) {
            lines[j][c][max(v - (REACHED - 1), 0)] = sums[REACHED - 1][j];
#pragma unroll
            for (int back = REACHED - 1; back >= 0; back--)
                sums[back][j] = back ? sums[back - 1][j] : 0.0f;
        }
    }
}

INLINE pixel result_at(line sums, int v, image in, int x, int y)
{
    real channel[CHANNELS];
    EACH_CHANNEL
        channel[c] = sums[c][v];
    return as_result(finish(load(in, x + v * 8, y), channel));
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
    for (int v = 0; v < vectors + REACHED; v++)
        blur_column(lines, v, in, x - RADIUS + v * 8, y, (height + BLOCK - 1) / BLOCK * BLOCK);
    for (int row = 0; row < height; row++) {
        for (int c = 0; c < CHANNELS && row % ROWS == 0; c++)
            blur_rows(lines + row, c, vectors);
        for (int i = 0; i < vectors * 8; i += 64 / OUTPUT_SIZE)
            anticipate(out, x + i, y + row + 2);
        line_writer writer = begin_line(out, x, y + row, result_at(lines[row], 0, in, x, y + row));
        for (int v = 1; v < vectors; v++)
            continue_line(&writer, result_at(lines[row], v, in, x, y + row));
        end_line(&writer);
    }
}
