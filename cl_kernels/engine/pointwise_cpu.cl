/* A run of pointwise stages on a CPU.
 *
 * Dimension 1 is the item. Rows have no padding, so an image is one line of pixels, of which each
 * work-item takes SPAN, LANES at a time. The output may be the input. */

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
#define READ(i) read_lanes(from + (i)*INPUT_SIZE, INPUT0_CHANNELS, INPUT0_SAMPLE)
#define APPLY(p, i) locate(&p, in, start + (i)), pass_0(&p, tables)
    /* Each turn reads one vector, computes the one before and writes the one before that: three
     * short chains, which a processor overlaps far better than one long one. */
    size_t i = 0;
    if (count >= LANES * 2) {
        pixel computed = READ(0), loaded = READ(LANES);
        APPLY(computed, 0);
        for (; i + LANES * 3 <= count; i += LANES) {
            pixel next = READ(i + LANES * 2);
            if (OUTPUT_CHANNELS == 3 && OUTPUT_SAMPLE == U8)
                write_rgb8(to + i * OUTPUT_SIZE, &computed, true);
            else
                write_lanes(to + i * OUTPUT_SIZE, &computed, OUTPUT_CHANNELS, OUTPUT_SAMPLE);
            computed = loaded;
            APPLY(computed, i + LANES);
            loaded = next;
        }
        write_lanes(to + i * OUTPUT_SIZE, &computed, OUTPUT_CHANNELS, OUTPUT_SAMPLE);
        i += LANES;
    }
    for (; i < count; i += LANES) {
        pixel p = read_clamped(from, i, count, INPUT0_CHANNELS, INPUT0_SAMPLE);
        APPLY(p, i);
        write_some(to + i * OUTPUT_SIZE, &p, min(count - (int)i, LANES), OUTPUT_CHANNELS,
                   OUTPUT_SAMPLE);
    }
#else
    /* A long run goes over the span in passes, each a loop short enough to overlap with itself. */
#ifdef WIDE_LANES
#define RUN_LANES WIDE_LANES
#else
#define RUN_LANES LANES
    typedef real narrow_real;
    typedef pixel narrow_pixel;
#endif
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
