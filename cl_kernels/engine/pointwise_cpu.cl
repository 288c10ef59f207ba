/* A run of pointwise stages on a CPU.
 *
 * Dimension 1 is the item. Rows have no padding, so an image is one line of pixels, of which each
 * work-item takes SPAN, LANES at a time. The output may be the input. */

#define AHEAD 2048 /* bytes; by itself a processor fetches them too late */

#ifdef WIDE_LANES
#define RUN_LANES WIDE_LANES
#define READ wide_read
#define WRITE(at, p, spill) wide_write(at, p)
#define READ_REST wide_read_rest
#define WRITE_REST wide_write_rest
#else
#define RUN_LANES LANES
#define READ(at) read_lanes(at, INPUT0_CHANNELS, INPUT0_SAMPLE)
#define WRITE(at, p, spill) \
    (OUTPUT_CHANNELS == 3 && OUTPUT_SAMPLE == U8 \
         ? write_rgb8(at, p, spill) \
         : write_lanes(at, p, OUTPUT_CHANNELS, OUTPUT_SAMPLE))
#define READ_REST(from, i, count) read_clamped(from, i, count, INPUT0_CHANNELS, INPUT0_SAMPLE)
#define WRITE_REST(at, p, count) \
    write_some(at, p, min(count, LANES), OUTPUT_CHANNELS, OUTPUT_SAMPLE)
typedef real narrow_real;
typedef pixel narrow_pixel;
#endif

kernel void pointwise(BATCH)
{
    global const frame *in = INPUT_FRAME(0, get_global_id(1));
    ulong pixels = (ulong)in->width * in->height, start = (ulong)get_global_id(0) * SPAN;
    if (start >= pixels)
        return;
    int count = min(pixels - start, (ulong)SPAN);
    global const uchar *from = input0 + in->offset + start * INPUT_SIZE;
    global uchar *to = output + OUTPUT_FRAME(get_global_id(1))->offset + start * OUTPUT_SIZE;

#if PASSES == 1
#define APPLY(p, i) locate(&p, in, start + (i)), pass_0(&p, tables)
    /* Each turn reads one vector, computes the one before and writes the one before that: three
     * short chains, which a processor overlaps far better than one long one. */
    size_t i = 0;
    if (count >= RUN_LANES * 2) {
        pixel computed = READ(from), loaded = READ(from + RUN_LANES * INPUT_SIZE);
        APPLY(computed, 0);
        for (; i + RUN_LANES * 3 <= count; i += RUN_LANES) {
            FETCH_AHEAD(from + i * INPUT_SIZE + AHEAD);
            pixel next = READ(from + (i + RUN_LANES * 2) * INPUT_SIZE);
            WRITE(to + i * OUTPUT_SIZE, &computed, true);
            computed = loaded;
            APPLY(computed, i + RUN_LANES);
            loaded = next;
        }
        WRITE(to + i * OUTPUT_SIZE, &computed, false);
        i += RUN_LANES;
    }
    for (; i < count; i += RUN_LANES) {
        pixel p = READ_REST(from, i, count);
        APPLY(p, i);
        WRITE_REST(to + i * OUTPUT_SIZE, &p, count - (int)i);
    }
#else
    /* A long run goes over the span in passes, each a loop short enough to overlap with itself. */
    union {
        real whole[SPAN / RUN_LANES];   /* as the stages see a channel */
        narrow_real part[SPAN / LANES]; /* and as it is read and written */
    } r, g, b, a;
    int parts = (count + LANES - 1) / LANES, vectors = (count + RUN_LANES - 1) / RUN_LANES;
#define HELD(view) \
    { \
        r.view[v], g.view[v], b.view[v], a.view[v] \
    }
#define KEEP(view, p) r.view[v] = p.r, g.view[v] = p.g, b.view[v] = p.b, a.view[v] = p.a
#define RUN(pass) \
    for (int v = 0; v < vectors; v++) { \
        pixel p = HELD(whole); \
        locate(&p, in, start + v * RUN_LANES); \
        pass(&p, tables); \
        KEEP(whole, p); \
    }
    int last = vectors - 1; /* which the parts may not fill */
    r.whole[last] = g.whole[last] = b.whole[last] = a.whole[last] = 0.0f;
    for (int v = 0; v < parts; v++) {
        narrow_pixel p = read_pixels(from, v * LANES, count, INPUT0_CHANNELS, INPUT0_SAMPLE);
        KEEP(part, p);
    }
    EACH_PASS(RUN)
    for (int v = 0; v < parts; v++) {
        narrow_pixel p = HELD(part);
        write_pixels(to, v * LANES, count, &p, OUTPUT_CHANNELS, OUTPUT_SAMPLE);
    }
#endif
}
