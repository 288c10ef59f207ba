/* A run of pointwise stages on a CPU.
 *
 * Dimension 1 is the item. Rows have no padding, so an image is one line of pixels, of which each
 * work-item takes SPAN, LANES at a time. The output may be the input. */

#define CHUNK 32 /* vectors that go through one pass before the next pass starts */

kernel void pointwise(BATCH)
{
    global const frame *in = INPUT_FRAME(0, get_global_id(1));
    ulong pixels = (ulong)in->width * in->height, start = (ulong)get_global_id(0) * SPAN;
    if (start >= pixels)
        return;
    int count = min(pixels - start, (ulong)SPAN);
    global const uchar *from =
        input0 + in->offset + start * PIXEL_SIZE(INPUT0_CHANNELS, INPUT0_SAMPLE);
    global uchar *to = output + OUTPUT_FRAME(get_global_id(1))->offset +
                       start * PIXEL_SIZE(OUTPUT_CHANNELS, OUTPUT_SAMPLE);

#if PASSES == 1
    for (int i = 0; i < count; i += LANES) {
        pixel p = read_pixels(from, i, count, INPUT0_CHANNELS, INPUT0_SAMPLE);
        locate(&p, in, start + i);
        pass_0(&p, tables);
        write_pixels(to, i, count, &p, OUTPUT_CHANNELS, OUTPUT_SAMPLE);
    }
#else
    for (int first = 0; first < count; first += CHUNK * LANES) {
        int vectors = min(CHUNK, (count - first + LANES - 1) / LANES);
        real r[CHUNK], g[CHUNK], b[CHUNK], a[CHUNK];
#define KEEP(p) r[v] = p.r, g[v] = p.g, b[v] = p.b, a[v] = p.a
#define RUN(pass) \
    for (int v = 0; v < vectors; v++) { \
        pixel p = {r[v], g[v], b[v], a[v]}; \
        locate(&p, in, start + first + v * LANES); \
        pass(&p, tables); \
        KEEP(p); \
    }
        for (int v = 0; v < vectors; v++) {
            pixel p = read_pixels(from, first + v * LANES, count, INPUT0_CHANNELS, INPUT0_SAMPLE);
            KEEP(p);
        }
        EACH_PASS(RUN)
        for (int v = 0; v < vectors; v++) {
            pixel p = {r[v], g[v], b[v], a[v]};
            write_pixels(to, first + v * LANES, count, &p, OUTPUT_CHANNELS, OUTPUT_SAMPLE);
        }
    }
#endif
}
