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

/* `word` with `count` of its bytes, from number `to`, replaced by those of `other` from `from`. */
INLINE uint splice(uint word, int to, uint other, int from, int count)
{
#if NVIDIA_ARCHITECTURE /* one instruction, where its compiler would make three */
    uint nibbles = (1 << 4 * count) - 1;
    uint choice = (0x3210 & ~(nibbles << 4 * to)) | (0x7654 >> 4 * from & nibbles) << 4 * to;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(word), "r"(other), "r"(choice));
    return word;
#else
    uint mask = (1 << 8 * count) - 1;
    return (word & ~(mask << 8 * to)) | (other >> 8 * from & mask) << 8 * to;
#endif
}

INLINE float unpack(const uint *words, int index, int sample)
{
    int size = SAMPLE_SIZE(sample), at = index * size;
    if (sample == F32)
        return as_float(words[index]);
    return as_float(splice(as_uint(ROUNDER), 0, words[at / 4], at % 4, size)) - ROUNDER;
}

/* Puts a sample among words that start as zero. */
INLINE void pack(uint *words, int index, float value, int sample)
{
    int size = SAMPLE_SIZE(sample), at = index * size;
    if (sample == F32)
        words[index] = as_uint(value);
    else
        words[at / 4] = splice(words[at / 4], at % 4, as_uint(value + ROUNDER), 0, size);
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

/* Elements of two vectors, by constant indices. PoCL's shuffle2 is no single instruction, and the
 * builtin leaves lanes undefined that Oclgrind, which compiles to SPIR, cannot follow. */
#if defined(__clang__) && !defined(__SPIR__)
#define PICK(type, x, y, indices) __builtin_shufflevector(x, y, LIST_##type indices)
#else
#define PICK(type, x, y, indices) shuffle2(x, y, (type)indices)
#endif
#define LIST_uint8(a, b, c, d, e, f, g, h) a, b, c, d, e, f, g, h
#define LIST_uchar16(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p) \
    a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p
#define PICK8(x, y, a, b, c, d, e, f, g, h) PICK(uint8, x, y, (a, b, c, d, e, f, g, h))
#define EVEN(a, b) PICK8(a, b, 0, 2, 4, 6, 8, 10, 12, 14)
#define ODD(a, b) PICK8(a, b, 1, 3, 5, 7, 9, 11, 13, 15)
#define ZIP_LOW(a, b) PICK8(a, b, 0, 8, 1, 9, 2, 10, 3, 11)
#define ZIP_HIGH(a, b) PICK8(a, b, 4, 12, 5, 13, 6, 14, 7, 15)

/* Colour in eight bits is the common case. There, a channel is one shuffle of bytes into words. */
#define SPREAD(bytes, i) \
    as_int4(PICK(uchar16, bytes, (uchar16)0, \
                 (i, 16, 16, 16, i + 3, 16, 16, 16, i + 6, 16, 16, 16, i + 9, 16, 16, 16)))
#define CHANNEL(low, high, c) \
    convert_float8(PICK8(SPREAD(low, c), SPREAD(high, c + 4), 0, 1, 2, 3, 4, 5, 6, 7))

/* From the first and the last 16 of the pixels' 24 bytes. */
INLINE pixel from_rgb8(uchar16 low, uchar16 high)
{
    real channel[] = {CHANNEL(low, high, 0), CHANNEL(low, high, 1), CHANNEL(low, high, 2)};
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
    uchar16 low = as_uchar16(words.lo), high = as_uchar16(words.hi);
    if (spill) {
        AT(uchar16, at) = low.s01245689acdeffff;
        AT(uchar16, at + 12) = high.s01245689acdeffff;
    } else {
        AT(uchar16, at) =
            PICK(uchar16, low, high, (0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 16, 17, 18, 20));
        AT(uchar8, at + 16) = high.s5689acde;
    }
}

/* From vectors of consecutive samples. */
INLINE void deinterleave(real *channel, const real *v, int channels)
{
    if (channels == 1) {
        channel[0] = v[0];
    } else if (channels == 2) {
        channel[0] = EVEN(v[0], v[1]);
        channel[1] = ODD(v[0], v[1]);
    } else if (channels == 3) {
        channel[0] =
            PICK8(PICK8(v[0], v[1], 0, 3, 6, 9, 12, 15, 0, 0), v[2], 0, 1, 2, 3, 4, 5, 10, 13);
        channel[1] =
            PICK8(PICK8(v[0], v[1], 1, 4, 7, 10, 13, 0, 0, 0), v[2], 0, 1, 2, 3, 4, 8, 11, 14);
        channel[2] =
            PICK8(PICK8(v[0], v[1], 2, 5, 8, 11, 14, 0, 0, 0), v[2], 0, 1, 2, 3, 4, 9, 12, 15);
    } else {
        channel[0] = EVEN(EVEN(v[0], v[1]), EVEN(v[2], v[3]));
        channel[1] = EVEN(ODD(v[0], v[1]), ODD(v[2], v[3]));
        channel[2] = ODD(EVEN(v[0], v[1]), EVEN(v[2], v[3]));
        channel[3] = ODD(ODD(v[0], v[1]), ODD(v[2], v[3]));
    }
}

INLINE pixel read_lanes(global const uchar *at, int channels, int sample)
{
    real channel[4], v[4];
    if (sample == U8 && channels == 3)
        return from_rgb8(AT(uchar16, at), AT(uchar16, at + 8));
    if (sample == U8 && channels == 4) {
#pragma unroll
        for (int c = 0; c < channels; c++)
            channel[c] = convert_float8(AT(int8, at) >> 8 * c & 255);
        return make_pixel(channel, channels, sample);
    }
#pragma unroll
    for (int i = 0; i < channels; i++)
        v[i] = read_vector(at, i, sample);
    deinterleave(channel, v, channels);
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
        v[0] = ZIP_LOW(r, a);
        v[1] = ZIP_HIGH(r, a);
    } else if (channels == 3) {
        v[0] = PICK8(PICK8(r, g, 0, 8, 0, 1, 9, 0, 2, 10), b, 0, 1, 8, 3, 4, 9, 6, 7);
        v[1] = PICK8(PICK8(r, g, 0, 3, 11, 0, 4, 12, 0, 5), b, 10, 1, 2, 11, 4, 5, 12, 7);
        v[2] = PICK8(PICK8(r, g, 13, 0, 6, 14, 0, 7, 15, 0), b, 0, 13, 2, 3, 14, 5, 6, 15);
    } else {
        v[0] = ZIP_LOW(ZIP_LOW(r, b), ZIP_LOW(g, a));
        v[1] = ZIP_HIGH(ZIP_LOW(r, b), ZIP_LOW(g, a));
        v[2] = ZIP_LOW(ZIP_HIGH(r, b), ZIP_HIGH(g, a));
        v[3] = ZIP_HIGH(ZIP_HIGH(r, b), ZIP_HIGH(g, a));
    }
#pragma unroll
    for (int i = 0; i < channels; i++)
        write_vector(at, i, v[i], sample);
}

#endif

/* LANES pixels from pixel `first` of a row of `count`, wherever `first` is. */
INLINE pixel read_pixels(global const uchar *row, int first, int count, int channels, int sample)
{
    if (LANES == 1)
        first = clamp(first, 0, count - 1);
    if (LANES == 1 || (first >= 0 && first + LANES <= count))
        return read_lanes(row + (uint)first * PIXEL_SIZE(channels, sample), channels, sample);
    return read_clamped(row, first, count, channels, sample);
}

/* Those of them that lie before `count`. */
INLINE void write_pixels(global uchar *row, int first, int count, const pixel *p, int channels,
                         int sample)
{
    global uchar *at = row + (uint)first * PIXEL_SIZE(channels, sample);
    if (first + LANES <= count)
        write_lanes(at, p, channels, sample);
    else if (LANES > 1)
        write_some(at, p, count - first, channels, sample);
}
