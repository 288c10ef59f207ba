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
        at[index] = (uchar)value;
    else if (sample == U16)
        ((global ushort *)at)[index] = (ushort)value;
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
            values[lane] = read_sample(row, clamp(first + lane, 0, count - 1) * channels + c, sample);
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

/* Eight consecutive samples. */
INLINE float8 read_vector(global const uchar *at, int index, int sample)
{
    return sample == U8    ? convert_float8(vload8(index, at))
           : sample == U16 ? convert_float8(vload8(index, (global const ushort *)at))
                           : vload8(index, (global const float *)at);
}

INLINE void write_vector(global uchar *at, int index, float8 value, int sample)
{
    if (sample == U8)
        vstore8(convert_uchar8(convert_int8(value)), index, at);
    else if (sample == U16)
        vstore8(convert_ushort8(convert_int8(value)), index, (global ushort *)at);
    else
        vstore8(value, index, (global float *)at);
}

/* Colour in eight bits is the common case, and quicker as one word for each pixel. */
INLINE int8 read_words(global const uchar *at, int channels)
{
    if (channels == 4)
        return as_int8(vload8(0, (global const uint *)at));
    uchar16 low = vload16(0, at), high = vload16(0, at + 8);
    return (int8)(as_int4(low.s0122345567889abb), as_int4(high.s45667899abccdeff));
}

INLINE void write_words(global uchar *at, int8 words, int channels)
{
    if (channels == 4) {
        vstore8(as_uint8(words), 0, (global uint *)at);
        return;
    }
    uchar16 low = as_uchar16(words.lo), high = as_uchar16(words.hi);
    int4 first = as_int4(low.s01245689acdeffff), second = as_int4(high.s01245689acdeffff);
    vstore16(as_uchar16((int4)(first.s012, second.s0)), 0, at);
    vstore8(as_uchar8(second.s12), 2, at);
}

INLINE pixel read_lanes(global const uchar *at, int channels, int sample)
{
    real channel[4], v[4];
    if (sample == U8 && channels >= 3) {
        int8 words = read_words(at, channels);
#pragma unroll
        for (int c = 0; c < channels; c++)
            channel[c] = convert_float8(words >> 8 * c & 255);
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
    if (sample == U8 && channels >= 3) {
        int8 words = convert_int8(r) | convert_int8(g) << 8 | convert_int8(b) << 16;
        write_words(at, channels == 4 ? words | convert_int8(a) << 24 : words, channels);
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
