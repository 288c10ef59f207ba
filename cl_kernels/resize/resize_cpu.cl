/* Resizing on a CPU. Each work-item takes a tile of the output, and goes through the inputs that
 * it needs eight rows at a time, in chunks, so its memory does not depend on the scale. Along the
 * rows, the lanes of a vector are those eight rows; down the columns, they are eight columns. */
#define CHUNK 128

#define LOW_SINGLES(a, b) PICK8(a, b, 0, 8, 1, 9, 4, 12, 5, 13)
#define HIGH_SINGLES(a, b) PICK8(a, b, 2, 10, 3, 11, 6, 14, 7, 15)
#define LOW_PAIRS(a, b) PICK8(a, b, 0, 1, 8, 9, 4, 5, 12, 13)
#define HIGH_PAIRS(a, b) PICK8(a, b, 2, 3, 10, 11, 6, 7, 14, 15)

/* Eight vectors that lie CHANNELS apart. */
INLINE void transpose(real *to, const real *from)
{
    real zipped[8], paired[8];
#pragma unroll
    for (int i = 0; i < 8; i += 2) {
        zipped[i] = LOW_SINGLES(from[i * CHANNELS], from[(i + 1) * CHANNELS]);
        zipped[i + 1] = HIGH_SINGLES(from[i * CHANNELS], from[(i + 1) * CHANNELS]);
    }
#pragma unroll
    for (int i = 0; i < 4; i++) {
        int first = i / 2 * 4 + i % 2;
        paired[2 * i] = LOW_PAIRS(zipped[first], zipped[first + 2]);
        paired[2 * i + 1] = HIGH_PAIRS(zipped[first], zipped[first + 2]);
    }
#pragma unroll
    for (int i = 0; i < 4; i++) {
        to[i * CHANNELS] = PICK8(paired[i], paired[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
        to[(i + 4) * CHANNELS] = PICK8(paired[i], paired[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
    }
}

INLINE void clear(real *sums, int count)
{
    for (int i = 0; i < count; i++)
        sums[i] = 0.0f;
}

/* Adds those of a block's inputs that are among the `count` from `first`, through a copy of its
 * sums that the compiler can keep in registers. */
INLINE void add_to_block(real kept[4][CHANNELS], block b, global const float4 *table,
                         const real *staged, int first, int count)
{
    if (b.end <= first || b.first >= first + count)
        return;
    real sums[4][CHANNELS];
#pragma unroll
    for (int j = 0; j < 4; j++)
        EACH_CHANNEL
            sums[j][c] = kept[j][c];
    int start = max(b.first, first), length = min(b.end, first + count) - start;
    global const float *own = (global const float *)(table + b.weights + (start - b.first));
    staged += (start - first) * CHANNELS;
    for (int i = 0; i < length; i++, own += 4, staged += CHANNELS) {
        float weights[] = {own[0], own[1], own[2], own[3]};
        accumulate(sums, weights, staged);
    }
#pragma unroll
    for (int j = 0; j < 4; j++)
        EACH_CHANNEL
            kept[j][c] = sums[j][c];
}

/* Eight columns of eight rows. */
INLINE void stage(real columns[][CHANNELS], image in, int x, int y)
{
    if (is_inside(in, x, y, 8, 8)) {
        for (int i = 0; i < 8; i++) {
            anticipate(in, x, y + i + 8);
            split_summands(load_inside(in, x, y + i), columns[i]);
        }
    } else {
        for (int i = 0; i < 8; i++)
            split_summands(load(in, x, y + i), columns[i]);
    }
    EACH_CHANNEL
        transpose(&columns[0][c], &columns[0][c]);
}

/* Leaves in `rows[v][i]` vector v of row `top + i`, at the output's width. */
INLINE void resize_rows(real rows[][8][CHANNELS], image in, int top, tile_axis across,
                        global const float4 *table)
{
    int vectors = (across.count + 1) / 2;
    clear(rows[0][0], vectors * 8 * CHANNELS);
    for (int left = across.first; left < across.end; left += CHUNK) {
        real columns[CHUNK][CHANNELS];
        for (int x = 0; x < min(CHUNK, across.end - left); x += 8)
            stage(columns + x, in, left + x, top);
        for (int b = 0; b < across.count; b++)
            add_to_block(rows[b / 2] + b % 2 * 4, across.blocks[b], table, columns[0], left, CHUNK);
    }
    for (int v = 0; v < vectors; v++) {
#pragma unroll
        for (int i = 0; i < 8; i++)
            clamp_between_passes(rows[v][i]);
        EACH_CHANNEL
            transpose(&rows[v][0][c], &rows[v][0][c]);
    }
}

kernel void resize(BATCH, global const float4 *table)
{
    image in = INPUT(0, get_global_id(1)), out = OUTPUT(get_global_id(1));
    int x, y;
    if (!find_tile(out.frame, TILE_WIDTH, TILE_HEIGHT, &x, &y))
        return;
    global const block *blocks = (global const block *)table;
    global const axes *own = (global const axes *)table + get_global_id(1);
    tile_axis across = axis_of_tile(blocks + own->across, x, TILE_WIDTH, out.frame->width);
    tile_axis down = axis_of_tile(blocks + own->down, y, TILE_HEIGHT, out.frame->height);
    int vectors = (across.count + 1) / 2, height = min(TILE_HEIGHT, (int)out.frame->height - y);

    real sums[TILE_HEIGHT / 4][TILE_WIDTH / 8][4][CHANNELS];
    for (int b = 0; b < down.count; b++)
        clear(sums[b][0][0], vectors * 4 * CHANNELS);
    for (int top = down.first; top < down.end; top += 8) {
        real rows[TILE_WIDTH / 8][8][CHANNELS];
        resize_rows(rows, in, top, across, table);
        for (int b = 0; b < down.count && down.blocks[b].first < top + 8; b++)
            for (int v = 0; v < vectors && down.blocks[b].end > top; v++)
                add_to_block(sums[b][v], down.blocks[b], table, rows[v][0], top, 8);
    }
    for (int row = 0; row < height; row++) {
        line_writer line = begin_line(out, out.frame->x + x, out.frame->y + y + row,
                                      as_result(pixel_of_sums(sums[row / 4][0][row % 4])));
        for (int v = 1; v < vectors; v++)
            continue_line(&line, as_result(pixel_of_sums(sums[row / 4][v][row % 4])));
        end_line(&line);
    }
}
