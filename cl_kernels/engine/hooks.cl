/* How a map's kernels load and store pixels, with the neighbouring pointwise stages fused in.
 *
 * A kernel loads LOADED_CHANNELS of LOADED_SAMPLE from its first input, and stores RESULT_CHANNELS
 * of RESULT_SAMPLE. Coordinates are those of the whole image, also in a strip of it. */

typedef struct {
    global uchar *data;
    global const frame *frame;
    global const float *tables;
    int channels, sample;
    bool fused;
} image;

INLINE image make_image(global const uchar *base, global const frame *f, global const float *tables,
                        int channels, int sample, bool fused)
{
    image made = {(global uchar *)base + f->offset, f, tables, channels, sample, fused};
    return made;
}

#define INPUT(port, item) \
    make_image(input##port, INPUT_FRAME(port, item), tables, INPUT##port##_CHANNELS, \
               INPUT##port##_SAMPLE, port == 0)
#define OUTPUT(item) \
    make_image(output, OUTPUT_FRAME(item), tables, OUTPUT_CHANNELS, OUTPUT_SAMPLE, true)

INLINE void place(pixel *p, global const frame *f, int x, int y)
{
#if LANES == 1
    p->x = clamp(x, 0, (int)f->full_width - 1);
#else
    int8 first = 0, last = (int)f->full_width - 1;
    p->x = convert_float8(clamp(x + (int8)(0, 1, 2, 3, 4, 5, 6, 7), first, last));
#endif
    p->y = y;
    p->width = f->full_width;
    p->height = f->full_height;
}

/* Starts a CPU fetching a pixel's memory, which it cannot foresee when a kernel works in tiles. The
 * pixel may be outside the image. */
INLINE void anticipate(image of, int x, int y)
{
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
    long offset = ((long)y - of.frame->y) * of.frame->stride +
                  ((long)x - of.frame->x) * PIXEL_SIZE(of.channels, of.sample);
    __builtin_prefetch((const void *)((size_t)of.data + offset));
#endif
}

INLINE pixel as_loaded(image in, int x, int y, pixel p)
{
    place(&p, in.frame, x, y);
    if (in.fused)
        after_load(&p, in.tables);
    p.max = p.out_max;
    return p;
}

/* LANES pixels from (x, y) rightward. Edges are replicated. */
INLINE pixel load(image in, int x, int y)
{
    global const frame *f = in.frame;
    uint row = clamp(y - (int)f->y, 0, (int)f->height - 1);
    pixel p = read_pixels(in.data + (ulong)row * f->stride, x - (int)f->x, f->width, in.channels,
                          in.sample);
    return as_loaded(in, x, f->y + row, p);
}

/* Whether a rectangle is all here, so that `load_inside` can take its pixels with no checks. */
INLINE bool is_inside(image in, int x, int y, int width, int height)
{
    x -= in.frame->x;
    y -= in.frame->y;
    return x >= 0 && y >= 0 && x + width <= (int)in.frame->width &&
           y + height <= (int)in.frame->height;
}

INLINE pixel load_inside(image in, int x, int y)
{
    long offset = ((long)y - in.frame->y) * in.frame->stride +
                  ((long)x - in.frame->x) * PIXEL_SIZE(in.channels, in.sample);
    return as_loaded(in, x, y, read_lanes(in.data + offset, in.channels, in.sample));
}

INLINE pixel as_result(pixel p)
{
    settle(&p, RESULT_CHANNELS, RESULT_SAMPLE, FUSED_STORE ? UNBOUNDED : THEN_STORED, true);
    return p;
}

INLINE pixel as_stored(image out, int x, int y, pixel p)
{
    place(&p, out.frame, x, y);
    before_store(&p, out.tables);
    return p;
}

/* Rounds and clamps, and stores those of the LANES pixels that are inside the row. */
INLINE void store(image out, int x, int y, pixel p)
{
    global const frame *f = out.frame;
    p = as_stored(out, x, y, as_result(p));
    write_pixels(out.data + (ulong)(y - f->y) * f->stride, x - (int)f->x, f->width, &p,
                 out.channels, out.sample);
}

#if LANES == 1
/* Whether the four pixels from x are whole words in every row, as `load_four` needs. */
INLINE bool in_words(image in, int x)
{
    int first = x - (int)in.frame->x;
    return first >= 0 && first + 4 <= (int)in.frame->width &&
           (in.frame->stride | first * PIXEL_SIZE(in.channels, in.sample)) % 4 == 0;
}

INLINE void load_four(image in, int x, int y, pixel *four)
{
    global const frame *f = in.frame;
    int row = clamp(y - (int)f->y, 0, (int)f->height - 1),
        size = PIXEL_SIZE(in.channels, in.sample);
    global const uint *from =
        (global const uint *)(in.data + (ulong)row * f->stride + (x - f->x) * size);
    uint words[16];
#pragma unroll
    for (int i = 0; i < size; i++)
        words[i] = from[i];
#pragma unroll
    for (int i = 0; i < 4; i++) {
        float channel[4];
#pragma unroll
        for (int c = 0; c < in.channels; c++)
            channel[c] = unpack(words, i * in.channels + c, in.sample);
        four[i] = as_loaded(in, x + i, f->y + row, make_pixel(channel, in.channels, in.sample));
    }
}

/* Stores four pixels in a row, as whole words where they are aligned. */
INLINE void store_four(image out, int x, int y, const pixel *four)
{
    global const frame *f = out.frame;
    int count = f->x + f->width - x;
    ulong offset = (ulong)(y - f->y) * f->stride + (x - f->x) * OUTPUT_SIZE;
    uint words[OUTPUT_SIZE] = {0};
#pragma unroll
    for (int i = 0; i < 4; i++) {
        pixel p = as_stored(out, x + i, y, as_result(four[i]));
#pragma unroll
        for (int c = 0; c < OUTPUT_CHANNELS; c++)
            pack(words, i * OUTPUT_CHANNELS + c, channel_of(&p, c, OUTPUT_CHANNELS), OUTPUT_SAMPLE);
    }
    if (count >= 4 && offset % 4 == 0) {
#pragma unroll
        for (int i = 0; i < OUTPUT_SIZE; i++)
            ((global uint *)(out.data + offset))[i] = words[i];
        return;
    }
#pragma unroll
    for (int i = 0; i < 4 * OUTPUT_SIZE; i++)
        if (i < count * OUTPUT_SIZE)
            out.data[offset + i] = words[i / 4] >> i % 4 * 8;
}

#else

INLINE pixel result_in_line(const real *line, int v, int vector_step, int channel_step)
{
    real channel[RESULT_CHANNELS];
#pragma unroll
    for (int c = 0; c < RESULT_CHANNELS; c++)
        channel[c] = line[v * vector_step + c * channel_step];
    return as_result(make_pixel(channel, RESULT_CHANNELS, RESULT_SAMPLE));
}

/* Stores that many vectors of a row, whose channels lie in `line` with those steps between them.
 * Each turn rounds one vector, applies the fused stages to the one before and writes the one before
 * that: three short chains, which a processor overlaps far better than one long one. */
INLINE void store_line(image out, int x, int y, const real *line, int vectors, int vector_step,
                       int channel_step)
{
    global const frame *f = out.frame;
    global uchar *row = out.data + (ulong)(y - f->y) * f->stride;
    int first = x - f->x, v = 0;
    pixel rounded = result_in_line(line, 0, vector_step, channel_step), ready = rounded;
    for (int turn = 1; turn <= vectors; turn++) {
        pixel next = result_in_line(line, min(turn, vectors - 1), vector_step, channel_step);
        pixel following = as_stored(out, x + (turn - 1) * LANES, y, rounded);
        if (turn > 1)
            write_lanes(row + (first + v++ * LANES) * OUTPUT_SIZE, &ready, out.channels,
                        out.sample);
        ready = following;
        rounded = next;
    }
    write_pixels(row, first + v * LANES, f->width, &ready, out.channels, out.sample);
}
#endif

/* For the launch that a form without `enqueue` gets: the next LANES output pixels of this
 * work-item, or false when it has no more. `turn` starts at 0. */
INLINE bool next_pixels(image out, int *turn, int *x, int *y)
{
    int across = MAP_TILE_WIDTH / LANES;
    int index = get_local_id(0) + get_local_size(0) * (*turn)++;
    if (!find_tile(out.frame, MAP_TILE_WIDTH, 1, x, y) || index >= across)
        return false;
    *x += index * LANES;
    if (*x >= (int)out.frame->width)
        return false;
    *x += out.frame->x;
    *y += out.frame->y;
    return true;
}
