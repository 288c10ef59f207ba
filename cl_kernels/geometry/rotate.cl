/* A rotation by any angle, from TAPS by TAPS pixels of the input, beyond which lies the background.
 *
 * A work-group takes a tile, and each of its work-items LANES pixels of it at a time. Positions in
 * the input are integers with 32 bits of fraction, and so do not depend on where a tile begins. */

#define AHEAD 8 /* rows of the output */
#define PREMULTIPLIED (HAS_ALPHA(RESULT_CHANNELS) && TAPS > 1)

/* Along one axis of the input's frame: the first tap, and how far the position is past a pixel. */
typedef struct {
    integers first;
    real fraction;
} position;

/* The part of a frame that stays in registers. */
typedef struct {
    global const uchar *data;
    long stride;
    int width, height;
} source;

#if LANES == 1

INLINE position spread(long start, long step)
{
    position made = {start >> 32, ((uint)start >> 8) * 0x1p-24f};
    return made;
}

INLINE pixel gather(const source *in, int x, int y, int across, int down, bool inside)
{
    return read_lanes(in->data + (y + down) * in->stride + (x + across) * INPUT_SIZE,
                      INPUT0_CHANNELS, INPUT0_SAMPLE);
}

#else

UNALIGNED(int);
UNALIGNED(long);

/* In halves of 32 bits, which a vector holds twice as many of. */
INLINE position spread(long start, long step)
{
    long8 steps = convert_long8(LANE_NUMBERS) * step;
    uint8 low = (uint)start + convert_uint8(steps);
    position made = {(int)(start >> 32) + convert_int8(steps >> 32) - (low < (uint)start),
                     convert_float8(as_int8(low >> 8)) * 0x1p-24f};
    return made;
}

#define FOUR(type, each, a, b, c, d) (type)(each(a), each(b), each(c), each(d))
#define EIGHT(type, each) \
    (type)(each(s0), each(s1), each(s2), each(s3), each(s4), each(s5), each(s6), each(s7))
#define WORD(lane) AT(int, first + offsets.lane)
#define PAIR(lane) AT(long, first + offsets.lane)
#define SAMPLE(lane) read_sample(first + offsets.lane, across * INPUT0_CHANNELS + c, INPUT0_SAMPLE)

/* Channel `c` of 8-bit pixels. Two taps side by side come from the same load. */
INLINE int8 gather_bytes(global const uchar *first, int8 offsets, int across, int c)
{
    if (TAPS == 1)
        return EIGHT(int8, WORD) >> 8 * c & 255;
    first += across / 2 * 2 * INPUT_SIZE;
    int8 some = as_int8(FOUR(long4, PAIR, s0, s1, s4, s5));
    int8 others = as_int8(FOUR(long4, PAIR, s2, s3, s6, s7));
    int byte = across % 2 * INPUT_SIZE + c;
    int8 words = byte < 4 ? PICK8(some, others, 0, 2, 8, 10, 4, 6, 12, 14)
                          : PICK8(some, others, 1, 3, 9, 11, 5, 7, 13, 15);
    return words >> byte % 4 * 8 & 255;
}

/* The pixels `across` and `down` from (x, y). `inside` promises that eight bytes may be read. */
INLINE pixel gather(const source *in, int8 x, int8 y, int across, int down, bool inside)
{
    global const uchar *first = in->data + (y.s0 + down) * in->stride + x.s0 * INPUT_SIZE;
    int8 offsets = (y - y.s0) * (int)in->stride + (x - x.s0) * INPUT_SIZE;
    real channel[4];
#pragma unroll
    for (int c = 0; c < INPUT0_CHANNELS; c++) {
        if (inside && INPUT0_SAMPLE == U8)
            channel[c] = convert_float8(gather_bytes(first, offsets, across, c));
        else
            channel[c] = EIGHT(float8, SAMPLE);
    }
    return make_pixel(channel, INPUT0_CHANNELS, INPUT0_SAMPLE);
}

#endif

INLINE pixel tap(const source *in, integers x, integers y, int across, int down, bool inside)
{
    pixel p;
    if (inside) {
        p = gather(in, x, y, across, down, true);
    } else {
        x += across, y += down;
        integers zero = 0, right = in->width - 1, bottom = in->height - 1;
        integers column = clamp(x, zero, right), row = clamp(y, zero, bottom);
        p = with_background(gather(in, column, row, 0, 0, false), (column != x) | (row != y));
    }
    if (PREMULTIPLIED)
        p.r *= p.a, p.g *= p.a, p.b *= p.a;
    return p;
}

/* Linear, or the cubic of Catmull and Rom. */
INLINE real weight(int tap, real t)
{
    real near = tap < TAPS / 2 ? t : 1.0f - t;
    if (TAPS < 4)
        return TAPS == 1 ? (real)1.0f : 1.0f - near;
    if (tap == 1 || tap == 2)
        return fma(fma(near, (real)1.5f, (real)-2.5f), near * near, (real)1.0f);
    return -0.5f * near * (1.0f - near) * (1.0f - near);
}

INLINE void add_weighted(pixel *sum, pixel p, real weight)
{
    sum->r = fma(p.r, weight, sum->r), sum->g = fma(p.g, weight, sum->g);
    sum->b = fma(p.b, weight, sum->b), sum->a = fma(p.a, weight, sum->a);
}

/* The rim is small, so its loop stays short rather than fast. */
INLINE pixel interpolate(const source *in, position u, position v, bool inside)
{
    pixel sum = {0};
#define ADD_TAP(i) \
    add_weighted(&sum, tap(in, u.first, v.first, i % TAPS, i / TAPS, inside), \
                 weight(i % TAPS, u.fraction) * weight(i / TAPS, v.fraction))
    if (inside) {
#pragma unroll
        for (int i = 0; i < TAPS * TAPS; i++)
            ADD_TAP(i);
    } else {
#pragma unroll 1
        for (int i = 0; i < TAPS * TAPS; i++)
            ADD_TAP(i);
    }
    if (PREMULTIPLIED) {
        real inverse = weir_reciprocal(sum.a), top = white(RESULT_SAMPLE);
        sum.r *= inverse, sum.g *= inverse, sum.b *= inverse;
        sum.a = sum.a < top ? sum.a : top;
        integers clear = sum.a < top * 0x1p-20f;
        sum.r = clear ? (real)0.0f : sum.r, sum.g = clear ? (real)0.0f : sum.g;
        sum.b = clear ? (real)0.0f : sum.b, sum.a = clear ? (real)0.0f : sum.a;
    }
    return sum;
}

/* (u, v) is the position of the first lane. The lanes lie on a line, so the two at its ends tell
 * whether all are inside the input, or all beyond one of its edges. */
INLINE pixel rotated(const source *in, long u, long v, long cosine, long sine)
{
    int u0 = u >> 32, u1 = (u + (LANES - 1) * cosine) >> 32, left = min(u0, u1),
        right = max(u0, u1);
    int v0 = v >> 32, v1 = (v - (LANES - 1) * sine) >> 32, top = min(v0, v1), bottom = max(v0, v1);
    FETCH_AHEAD(in->data + (v0 + (AHEAD * cosine >> 32)) * in->stride +
                (u0 + (AHEAD * sine >> 32)) * INPUT_SIZE);
    position across = spread(u, cosine), down = spread(v, -sine);
    if (left >= 0 && top >= 0 && right + TAPS + 8 / INPUT_SIZE <= in->width &&
        bottom + TAPS <= in->height)
        return interpolate(in, across, down, true);
    pixel p = {0};
    if (right > -TAPS && bottom > -TAPS && left < in->width && top < in->height)
        p = interpolate(in, across, down, false);
    return with_background(p, (across.first <= -TAPS) | (across.first >= in->width) |
                                  (down.first <= -TAPS) | (down.first >= in->height));
}

/* `origins` has, for each item, the position of the first tap of the output's top left pixel. The
 * frame holds every pixel of the image that is needed, so what is beyond it is background. */
kernel void oblique(BATCH, global const long *origins, long cosine, long sine)
{
    size_t item = get_global_id(1);
    global const frame *f = INPUT_FRAME(0, item);
    source in = {input0 + f->offset, f->stride, f->width, f->height};
    image out = OUTPUT(item);
    long u = origins[2 * item] - ((long)f->x << 32), v = origins[2 * item + 1] - ((long)f->y << 32);
    tile t;
    if (!take_tile(out.frame, &t))
        return;
    int across = TILE_WIDTH / LANES;
    for (int i = get_local_id(0); i < across * (t.bottom - t.top); i += get_local_size(0)) {
        int x = t.left + i % across * LANES, y = t.top + i / across;
        if (x < t.right)
            store(out, x, y,
                  rotated(&in, u + x * cosine + y * sine, v - x * sine + y * cosine, cosine, sine));
    }
}
