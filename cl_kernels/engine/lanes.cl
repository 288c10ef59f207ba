/* Moving LANES pixels between interleaved samples in memory and one `real` for each channel. */

/* From a pixel's channels in storage order. */
INLINE pixel make_pixel(const real *channel, int channels, int sample)
{
    pixel p = {0};
    p.r = channel[0];
    p.g = channel[channels < 3 ? 0 : 1];
    p.b = channel[channels < 3 ? 0 : 2];
    p.a = channel[channels - 1];
    p.max = p.out_max = white(sample);
    settle(&p, channels, sample, EXACT, true);
    return p;
}

INLINE real channel_of(const pixel *p, int channel, int channels)
{
    return channel == 0 ? p->r : channel == 3 || channels == 2 ? p->a : channel == 1 ? p->g : p->b;
}

/* Gives the lanes the positions that follow pixel number `index` of a frame, row after row. */
INLINE void locate(pixel *p, global const frame *f, ulong index)
{
    uint column = index % f->width, row = f->y + index / f->width;
#if LANES == 1
    p->x = f->x + column;
    p->y = row;
#else
    uint8 columns = column + (uint8)(0, 1, 2, 3, 4, 5, 6, 7);
    p->x = convert_float8(f->x + columns % f->width);
    p->y = convert_float8(row + columns / f->width);
#endif
    p->width = f->full_width;
    p->height = f->full_height;
}

INLINE float read_sample(global const uchar *at, long index, int sample)
{
    return sample == U8    ? at[index]
           : sample == U16 ? ((global const ushort *)at)[index]
                           : ((global const float *)at)[index];
}

INLINE void write_sample(global uchar *at, long index, float value, int sample)
{
    if (sample == U8)
        at[index] = as_uint(value + ROUNDER);
    else if (sample == U16)
        ((global ushort *)at)[index] = as_uint(value + ROUNDER);
    else
        ((global float *)at)[index] = value;
}

#if LANES == 1
#define FROM_ARRAY(array) ((array)[0])
#define TO_ARRAY(value, array) ((array)[0] = (value))
#else
#define FROM_ARRAY(array) vload8(0, array)
#define TO_ARRAY(value, array) vstore8(value, 0, array)
#endif

/* Pixels `first` and onward of a row of `count`, repeating its ends for those beyond them. */
INLINE pixel read_clamped(global const uchar *row, int first, int count, int channels, int sample)
{
    real channel[4];
#pragma unroll
    for (int c = 0; c < channels; c++) {
        float values[LANES];
        for (int lane = 0; lane < LANES; lane++)
            values[lane] =
                read_sample(row, clamp(first + lane, 0, count - 1) * channels + c, sample);
        channel[c] = FROM_ARRAY(values);
    }
    return make_pixel(channel, channels, sample);
}

/* The first `count` lanes. */
INLINE void write_some(global uchar *at, const pixel *p, int count, int channels, int sample)
{
#pragma unroll
    for (int c = 0; c < channels; c++) {
        float values[LANES];
        TO_ARRAY(channel_of(p, c, channels), values);
        for (int lane = 0; lane < count; lane++)
            write_sample(at, lane * channels + c, values[lane], sample);
    }
}

#if LANES == 1

INLINE pixel read_lanes(global const uchar *at, int channels, int sample)
{
    return read_clamped(at, 0, 1, channels, sample);
}

INLINE void write_lanes(global uchar *at, const pixel *p, int channels, int sample)
{
    write_some(at, p, 1, channels, sample);
}

#else

/* vloadN and vstoreN would do, but PoCL takes them apart and does not always put them together. */
#define UNALIGNED(type) typedef type __attribute__((aligned(1))) unaligned_##type
UNALIGNED(uchar8);
UNALIGNED(uchar16);
UNALIGNED(ushort8);
UNALIGNED(int8);
UNALIGNED(float8);
#define AT(type, address) (*(global unaligned_##type *)(address))

/* Only the low 16 bits count. */
INLINE int8 rounded(float8 value)
{
    return as_int8(value + ROUNDER);
}

/* Eight consecutive samples. */
INLINE float8 read_vector(global const uchar *at, int index, int sample)
{
    at += index * 8 * SAMPLE_SIZE(sample);
    return sample == U8 ? convert_float8(AT(uchar8, at))
           : sample == U16 ? convert_float8(AT(ushort8, at))
                           : AT(float8, at);
}

INLINE void write_vector(global uchar *at, int index, float8 value, int sample)
{
    at += index * 8 * SAMPLE_SIZE(sample);
    if (sample == U8)
        AT(uchar8, at) = convert_uchar8(rounded(value));
    else if (sample == U16)
        AT(ushort8, at) = convert_ushort8(rounded(value));
    else
        AT(float8, at) = value;
}

/* Colour in eight bits is the common case. Each of these is one shuffle of bytes. */
#define SPREAD(low, high) convert_float8((int8)(as_int4(low), as_int4(high)) & 255)
#define SQUEEZE(words) as_uchar16(words).s01245689acdeffff

INLINE pixel read_rgb8(global const uchar *at)
{
    uchar16 low = AT(uchar16, at), high = AT(uchar16, at + 8);
    real channel[] = {SPREAD(low.s0000333366669999, high.s44447777aaaadddd),
                      SPREAD(low.s111144447777aaaa, high.s55558888bbbbeeee),
                      SPREAD(low.s222255558888bbbb, high.s66669999ccccffff)};
    return make_pixel(channel, 3, U8);
}

INLINE int8 rgb8_words(const pixel *p)
{
    return rounded(p->r) | rounded(p->g) << 8 | rounded(p->b) << 16;
}

/* `spill` allows it to damage the four bytes after these pixels. */
INLINE void write_rgb8(global uchar *at, const pixel *p, bool spill)
{
    int8 words = rgb8_words(p);
    uchar16 low = SQUEEZE(words.lo), high = SQUEEZE(words.hi);
    if (spill) {
        AT(uchar16, at) = low;
        AT(uchar16, at + 12) = high;
    } else {
        AT(uchar16, at) = as_uchar16((int4)(as_int4(low).s012, as_int4(high).s0));
        AT(uchar8, at + 16) = as_uchar8(as_int4(high).s12);
    }
}

INLINE pixel read_lanes(global const uchar *at, int channels, int sample)
{
    real channel[4], v[4];
    if (sample == U8 && channels == 3)
        return read_rgb8(at);
    if (sample == U8 && channels == 4) {
#pragma unroll
        for (int c = 0; c < channels; c++)
            channel[c] = convert_float8(AT(int8, at) >> 8 * c & 255);
        return make_pixel(channel, channels, sample);
    }
#pragma unroll
    for (int i = 0; i < channels; i++)
        v[i] = read_vector(at, i, sample);
    if (channels == 1) {
        channel[0] = v[0];
    } else if (channels == 2) {
        channel[0] = (real)(v[0].even, v[1].even);
        channel[1] = (real)(v[0].odd, v[1].odd);
    } else if (channels == 3) {
        channel[0] = (real)(v[0].s036, v[1].s147, v[2].s25);
        channel[1] = (real)(v[0].s147, v[1].s25, v[2].s036);
        channel[2] = (real)(v[0].s25, v[1].s036, v[2].s147);
    } else {
        channel[0] = (real)(v[0].s04, v[1].s04, v[2].s04, v[3].s04);
        channel[1] = (real)(v[0].s15, v[1].s15, v[2].s15, v[3].s15);
        channel[2] = (real)(v[0].s26, v[1].s26, v[2].s26, v[3].s26);
        channel[3] = (real)(v[0].s37, v[1].s37, v[2].s37, v[3].s37);
    }
    return make_pixel(channel, channels, sample);
}

INLINE void write_lanes(global uchar *at, const pixel *p, int channels, int sample)
{
    real r = p->r, g = p->g, b = p->b, a = p->a, v[4];
    if (sample == U8 && channels == 3) {
        write_rgb8(at, p, false);
        return;
    }
    if (sample == U8 && channels == 4) {
        AT(int8, at) = (rgb8_words(p) & 0xffffff) | rounded(a) << 24;
        return;
    }
    if (channels == 1) {
        v[0] = r;
    } else if (channels == 2) {
        v[0] = (real)(r.s0, a.s0, r.s1, a.s1, r.s2, a.s2, r.s3, a.s3);
        v[1] = (real)(r.s4, a.s4, r.s5, a.s5, r.s6, a.s6, r.s7, a.s7);
    } else if (channels == 3) {
        v[0] = (real)(r.s0, g.s0, b.s0, r.s1, g.s1, b.s1, r.s2, g.s2);
        v[1] = (real)(b.s2, r.s3, g.s3, b.s3, r.s4, g.s4, b.s4, r.s5);
        v[2] = (real)(g.s5, b.s5, r.s6, g.s6, b.s6, r.s7, g.s7, b.s7);
    } else {
        v[0] = (real)(r.s0, g.s0, b.s0, a.s0, r.s1, g.s1, b.s1, a.s1);
        v[1] = (real)(r.s2, g.s2, b.s2, a.s2, r.s3, g.s3, b.s3, a.s3);
        v[2] = (real)(r.s4, g.s4, b.s4, a.s4, r.s5, g.s5, b.s5, a.s5);
        v[3] = (real)(r.s6, g.s6, b.s6, a.s6, r.s7, g.s7, b.s7, a.s7);
    }
#pragma unroll
    for (int i = 0; i < channels; i++)
        write_vector(at, i, v[i], sample);
}

#endif

/* LANES pixels from pixel `first` of a row of `count`, wherever `first` is. */
INLINE pixel read_pixels(global const uchar *row, int first, int count, int channels, int sample)
{
    if (first >= 0 && first + LANES <= count)
        return read_lanes(row + (long)first * PIXEL_SIZE(channels, sample), channels, sample);
    return read_clamped(row, first, count, channels, sample);
}

/* Those of them that lie before `count`. */
INLINE void write_pixels(global uchar *row, int first, int count, const pixel *p, int channels,
                         int sample)
{
    global uchar *at = row + (long)first * PIXEL_SIZE(channels, sample);
    if (first + LANES <= count)
        write_lanes(at, p, channels, sample);
    else
        write_some(at, p, count - first, channels, sample);
}
