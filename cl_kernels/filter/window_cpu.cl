/* A window filter on a CPU. Each work-item takes a tile, and filters it a row at a time. */

#if INTERLEAVED

/* `count` samples of a row from pixel x, with its ends repeated. */
INLINE void stage_row(cell *to, image in, int x, int y, int count)
{
    global const frame *f = in.frame;
    int row = clamp(y - (int)f->y, 0, (int)f->height - 1), length = f->width * CHANNELS;
    global const cell *from = (global const cell *)(in.data + (ulong)row * f->stride);
    int first = (x - (int)f->x) * CHANNELS;
    int inside = clamp(-first, 0, count), end = clamp(length - first, inside, count), i = 0;
    for (; i < inside; i++)
        to[i] = from[i % CHANNELS];
    for (; i + CELLS <= end; i += CELLS)
        *(unaligned_cells *)(to + i) = *(global const unaligned_cells *)(from + first + i);
    for (; i < end; i++)
        to[i] = from[first + i];
    for (; i < count; i++)
        to[i] = from[length - CHANNELS + i % CHANNELS];
}

INLINE void store_row(image out, int x, int y, const cell *from, int width)
{
    global const frame *f = out.frame;
    global cell *to = (global cell *)(out.data + (ulong)(y - f->y) * f->stride);
    int i = 0, first = (x - f->x) * CHANNELS;
    for (; i + CELLS <= width * CHANNELS; i += CELLS)
        *(global unaligned_cells *)(to + first + i) = *(const cells *)(from + i);
    for (; i < width * CHANNELS; i++)
        to[first + i] = from[i];
}

#else

#define PLANE ((TILE_HEIGHT + 2 * REACH_Y) * PITCH)

INLINE void stage_row(cell *to, image in, int x, int y, int count)
{
    for (int i = 0; i < count; i += 8) {
        real channel[CHANNELS];
        split_channels(load(in, x + i, y), !RANKED, channel);
        EACH_CHANNEL {
#if RANKED
            *(eight_cells *)(to + c * PLANE + i) = CONVERT_CELLS(rank_of(channel[c]));
#else
            *(eight_cells *)(to + c * PLANE + i) = channel[c];
#endif
        }
    }
}

INLINE void store_row(image out, int x, int y, const cell *from, int width)
{
    int vectors = (width + 7) / 8;
#if RANKED
    real values[CHANNELS * PITCH / 8];
    for (int v = 0; v < vectors; v++)
        EACH_CHANNEL
            values[c * PITCH / 8 + v] =
                value_of(convert_uint8(((const eight_cells *)from)[c * PITCH / 8 + v]));
#else
    const real *values = (const real *)from;
#endif
    store_line(out, x, y, values, vectors, 1, PITCH / 8);
}

#endif

/* `from` is the left margin's first cell in this row. */
INLINE void filter_row(cells *to, const cell *from, int vectors, bool filtered)
{
#if SEPARABLE
    cells columns[PITCH / CELLS];
    for (int v = 0; v < vectors + MARGINS; v++)
        columns[v] = column(from + v * CELLS);
    from = (const cell *)columns;
#endif
    from += REACH_X * STEP;
    for (int v = 0; v < vectors; v++)
        to[v] = filtered ? window(from + v * CELLS) : TAP(from + v * CELLS, 0, 0);
}

kernel void filter(BATCH)
{
    image in = INPUT(0, get_global_id(1)), out = OUTPUT(get_global_id(1));
    int x, y;
    if (!find_tile(out.frame, TILE_WIDTH, TILE_HEIGHT, &x, &y))
        return;
    int width = min(TILE_WIDTH, (int)out.frame->width - x);
    int height = min(TILE_HEIGHT, (int)out.frame->height - y);
    int vectors = (width * STEP + CELLS - 1) / CELLS;
    x += out.frame->x;
    y += out.frame->y;

    cells tile[PLANES][TILE_HEIGHT + 2 * REACH_Y][PITCH / CELLS], results[PLANES][PITCH / CELLS];
    for (int staged = 0; staged < height + 2 * REACH_Y; staged++) {
        stage_row((cell *)tile[0][staged], in, x - REACH_X, y - REACH_Y + staged,
                  vectors * CELLS + (SEPARABLE ? MARGINS * CELLS : 2 * REACH_X * STEP));
        int row = staged - 2 * REACH_Y;
        for (int i = 0; i < width; i += 64 / INPUT_SIZE)
            anticipate(in, x + i, y - REACH_Y + staged + 2);
        for (int i = 0; i < width; i += 64 / OUTPUT_SIZE)
            anticipate(out, x + i, y + row + 2);
        if (row < 0)
            continue;
#pragma unroll 1
        for (int plane = 0; plane < PLANES; plane++)
            filter_row(results[plane], (const cell *)tile[plane][row + REACH_Y], vectors,
                       plane < FILTERED_CHANNELS);
        store_row(out, x, y + row, (const cell *)results, width);
    }
}
