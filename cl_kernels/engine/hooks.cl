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

/* Of a pixel in an image's data. */
INLINE long byte_offset(image of, int x, int y)
{
    global const frame *f = of.frame;
    return ((long)y - f->y) * f->stride + ((long)x - f->x) * PIXEL_SIZE(of.channels, of.sample);
}

/* Starts a CPU fetching a pixel, which may be outside the image, before a tile reaches it. */
INLINE void anticipate(image of, int x, int y)
{
    FETCH_AHEAD((size_t)of.data + byte_offset(of, x, y));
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
    return as_loaded(in, x, y, read_lanes(in.data + byte_offset(in, x, y), in.channels, in.sample));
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
/* Stores four pixels in a row, as whole words where they are aligned. */
INLINE void store_four(image out, int x, int y, const pixel *four)
{
    global const frame *f = out.frame;
    int count = f->x + f->width - x;
    ulong offset = byte_offset(out, x, y);
    uint words[OUTPUT_SIZE ? OUTPUT_SIZE : 1] = {0}; /* a tensor has no pixels */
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

/* Stores consecutive vectors of a row. Each turn takes one, applies the fused stages to the one
 * before and writes the one before that: short chains, which a processor overlaps far better than
 * one long one. All pixels given to it have been through `as_result`, or need not be. */
typedef struct {
    image out;
    global uchar *row;
    int x, y; /* of `taken` */
    bool any_ready;
    pixel taken, ready;
} line_writer;

INLINE line_writer begin_line(image out, int x, int y, pixel first)
{
    global uchar *row = out.data + byte_offset(out, out.frame->x, y);
    line_writer line = {out, row, x, y, false, first, first};
    return line;
}

INLINE void continue_line(line_writer *line, pixel next)
{
    global uchar *at = line->row + ((long)line->x - LANES - line->out.frame->x) * OUTPUT_SIZE;
    if (line->any_ready)
        write_lanes(at, &line->ready, OUTPUT_CHANNELS, OUTPUT_SAMPLE);
    line->ready = as_stored(line->out, line->x, line->y, line->taken);
    line->any_ready = true;
    line->taken = next;
    line->x += LANES;
}

INLINE void end_line(line_writer *line)
{
    global const frame *f = line->out.frame;
    continue_line(line, line->taken);
    write_pixels(line->row, line->x - LANES - f->x, f->width, &line->ready, OUTPUT_CHANNELS,
                 OUTPUT_SAMPLE);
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
