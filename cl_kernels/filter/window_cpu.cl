/* A window filter on a CPU. Each work-item takes a tile, and filters it a row at a time. */
#define SHIFT (FIXED ? 6 : 0)
#define PLANE ((TILE_HEIGHT + 2 * REACH_Y) * PITCH)

typedef cell eight_cells __attribute__((ext_vector_type(8)));
#if FIXED
typedef uchar stored;
typedef uchar levels __attribute__((ext_vector_type(CELLS)));
typedef levels __attribute__((aligned(1))) many_stored;
#define TO_CELLS(samples) (__builtin_convertvector(samples, cells) << SHIFT)
#define TO_EIGHT_CELLS(values) (convert_short8(rank_of(values)) << SHIFT)
#else
typedef cell stored;
typedef unaligned_cells many_stored;
#define TO_CELLS
#if !RANKED
#define TO_EIGHT_CELLS
#elif LOADED_SAMPLE == U8
#define TO_EIGHT_CELLS(values) convert_uchar8(rank_of(values))
#elif LOADED_SAMPLE == U16
#define TO_EIGHT_CELLS(values) convert_ushort8(rank_of(values))
#else
#define TO_EIGHT_CELLS rank_of
#endif
#endif

typedef stored eight_stored __attribute__((ext_vector_type(8)));

/* `count` cells of a row from pixel x, with its ends repeated. */
INLINE void stage_row(cell *to, image in, int x, int y, int count)
{
#if INTERLEAVED
    global const frame *f = in.frame;
    int row = clamp(y - (int)f->y, 0, (int)f->height - 1), length = f->width * CHANNELS;
    global const stored *from = (global const stored *)(in.data + (ulong)row * f->stride);
    int first = (x - (int)f->x) * CHANNELS;
    int inside = clamp(-first, 0, count), end = clamp(length - first, inside, count), i = 0;
    for (; i < inside; i++)
        to[i] = from[i % CHANNELS] << SHIFT;
    /* The last vector overlaps the one before it. */
    for (; i < end && end - inside >= CELLS; i += CELLS) {
        i = min(i, end - CELLS);
        *(unaligned_cells *)(to + i) = TO_CELLS(*(global const many_stored *)(from + first + i));
    }
    for (; i < count; i++)
        to[i] = from[i < end ? first + i : length - CHANNELS + i % CHANNELS] << SHIFT;
#else
    for (int i = 0; i < count; i += 8) {
        real channel[CHANNELS];
        split_channels(load(in, x + i, y), !WHOLE, channel);
        EACH_CHANNEL
            *(eight_cells *)(to + c * PLANE + i) = TO_EIGHT_CELLS(channel[c]);
    }
#endif
}

/* Vector `v` of a row of results. */
INLINE pixel result_at(const stored *results, int v)
{
#if INTERLEAVED && CHANNELS == 3 && LOADED_SAMPLE == U8
    const stored *at = results + v * 24;
    return from_rgb8(*(const unaligned_uchar16 *)at, *(const unaligned_uchar16 *)(at + 8));
#else
    real read[CHANNELS], channel[CHANNELS];
    EACH_CHANNEL {
        int index = INTERLEAVED ? v * CHANNELS + c : c * PITCH / 8 + v;
        eight_stored eight = ((const eight_stored *)results)[index];
        bool ranks = RANKED && LOADED_SAMPLE == F32;
        channel[c] = read[c] = ranks ? value_of(convert_uint8(eight)) : convert_float8(eight);
    }
    if (INTERLEAVED)
        deinterleave(channel, read, CHANNELS);
    pixel p = make_pixel(channel, CHANNELS, LOADED_SAMPLE);
    return WHOLE ? p : as_result(p);
#endif
}

INLINE void store_row(image out, int x, int y, const stored *results, int width)
{
#if INTERLEAVED && !FUSED_STORE
    global const frame *f = out.frame;
    global stored *to =
        (global stored *)(out.data + (ulong)(y - f->y) * f->stride) + (x - f->x) * CHANNELS;
    int i = 0;
    for (; i + CELLS <= width * CHANNELS; i += CELLS)
        *(global many_stored *)(to + i) = *(const many_stored *)(results + i);
    for (; i < width * CHANNELS; i++)
        to[i] = results[i];
#else
    line_writer line = begin_line(out, x, y, result_at(results, 0));
    for (int v = 1; v * 8 < width; v++)
        continue_line(&line, result_at(results, v));
    end_line(&line);
#endif
}

/* `from` is the left margin's first cell in this row. */
INLINE void filter_row(many_stored *to, const cell *from, int vectors, bool filtered)
{
#if SEPARABLE
    cells columns[PITCH / CELLS];
    for (int v = 0; v < vectors + MARGINS; v++)
        columns[v] = column(from + v * CELLS);
    const cell *source = (const cell *)columns;
#else
    const cell *source = from;
#endif
    for (int v = 0, i = REACH_X * STEP; v < vectors; v++, i += CELLS) {
#if FIXED
        cells result = finish_fixed(TAP(from + i, 0, 0), window(source + i));
        to[v] = __builtin_convertvector(result, levels);
#else
        to[v] = filtered ? window(source + i) : TAP(from + i, 0, 0);
#endif
    }
}

kernel void filter(BATCH)
{
    image in = INPUT(0, get_global_id(1)), out = OUTPUT(get_global_id(1));
    int x, y;
    if (!find_tile(out.frame, TILE_WIDTH, TILE_HEIGHT, &x, &y))
        return;
    int width = min(TILE_WIDTH, (int)out.frame->width - x);
    int height = min(TILE_HEIGHT, (int)out.frame->height - y);
    int vectors = ((width + 7) / 8 * 8 * STEP + CELLS - 1) / CELLS;
    x += out.frame->x;
    y += out.frame->y;

    cells tile[PLANES][TILE_HEIGHT + 2 * REACH_Y][PITCH / CELLS];
    eight_stored results[PLANES][PITCH / 8];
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
            filter_row((many_stored *)results[plane], (const cell *)tile[plane][row + REACH_Y],
                       vectors, plane < FILTERED_CHANNELS);
        store_row(out, x, y + row, (const stored *)results, width);
    }
}
