/* Sixteen lanes for a run on a CPU, which fill the registers of AVX-512. A long run is bound by
 * arithmetic alone, and always gains. A short one does only where its pixels can be moved sixteen
 * at a time too. Where it does, `real` and `pixel` are the wide ones from here on. */
#if IN_PASSES || (defined(__AVX512BW__) && INPUT0_CHANNELS == 3 && INPUT0_SAMPLE == U8 && \
                  !HAS_ALPHA(OUTPUT_CHANNELS) && OUTPUT_SAMPLE == U8)
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpsabi"
#endif

typedef real narrow_real;
typedef pixel narrow_pixel;
typedef PIXEL_OF(float16) wide_pixel;

/* Oclgrind's check for uninitialised values crashes on (float16)(low, high). */
INLINE float16 wide_join(real low, real high)
{
    union {
        real halves[2];
        float16 whole;
    } both = {{low, high}};
    return both.whole;
}

INLINE void wide_locate(wide_pixel *p, global const frame *f, ulong index)
{
    pixel low, high;
    locate(&low, f, index);
    locate(&high, f, index + LANES);
    p->x = wide_join(low.x, high.x);
    p->y = wide_join(low.y, high.y);
    p->width = low.width;
    p->height = low.height;
}

#if !IN_PASSES
typedef uchar uchar64 __attribute__((ext_vector_type(64)));
UNALIGNED(int4);

/* Bytes are shuffled within each quarter of a vector, so four pixels go to each. */
#define QUARTERS(f, c) f(0, c), f(16, c), f(32, c), f(48, c)
#define TO_WORDS(at, c) \
    at + c, 64, 64, 64, at + c + 3, 64, 64, 64, at + c + 6, 64, 64, 64, at + c + 9, 64, 64, 64
#define FROM_WORDS(at, c) \
    at, at + 1, at + 2, at + 4, at + 5, at + 6, at + 8, at + 9, at + 10, at + 12, at + 13, \
        at + 14, -1, -1, -1, -1
#define WIDE_CHANNEL(bytes, c) \
    __builtin_convertvector( \
        as_int16(__builtin_shufflevector(bytes, (uchar64)0, QUARTERS(TO_WORDS, c))), float16)

INLINE wide_pixel wide_read(global const uchar *at)
{
    int16 words;
    words.lo = AT(int8, at);
    words.s89ab = AT(int4, at + 32);
    uchar64 bytes = __builtin_astype(words.s0122345567889abb, uchar64);
    return (wide_pixel){WIDE_CHANNEL(bytes, 0), WIDE_CHANNEL(bytes, 1), WIDE_CHANNEL(bytes, 2),
                        white(U8)};
}

INLINE void wide_write(global uchar *at, const wide_pixel *p)
{
    int16 words = as_int16(p->r + ROUNDER);
    if (OUTPUT_CHANNELS == 1) {
        AT(uchar16, at) = __builtin_convertvector(words, uchar16);
        return;
    }
    words |= as_int16(p->g + ROUNDER) << 8 | as_int16(p->b + ROUNDER) << 16;
    uchar64 bytes = __builtin_astype(words, uchar64);
    words = as_int16(__builtin_shufflevector(bytes, bytes, QUARTERS(FROM_WORDS, 0)));
    AT(int8, at) = words.s01245689;
    AT(int4, at + 32) = words.sacde;
}

/* As read_pixels and write_pixels, for the end of a span. */
INLINE wide_pixel wide_read_rest(global const uchar *from, int first, int count)
{
    pixel low = read_clamped(from, first, count, 3, U8);
    pixel high = read_clamped(from, first + LANES, count, 3, U8);
    return (wide_pixel){wide_join(low.r, high.r), wide_join(low.g, high.g),
                        wide_join(low.b, high.b), white(U8)};
}

INLINE void wide_write_rest(global uchar *at, const wide_pixel *p, int count)
{
    pixel low = {p->r.lo, p->g.lo, p->b.lo}, high = {p->r.hi, p->g.hi, p->b.hi};
    write_some(at, &low, min(count, LANES), OUTPUT_CHANNELS, U8);
    write_some(at + LANES * OUTPUT_SIZE, &high, min(count - LANES, LANES), OUTPUT_CHANNELS, U8);
}
#endif

/* At this width the additions would compete with the multiplications too. */
#if defined(__has_builtin) && defined(__AVX512F__)
#if __has_builtin(__builtin_elementwise_roundeven)
#undef NEAREST
#define NEAREST(value) __builtin_elementwise_roundeven(value)
#endif
#endif

#define WIDE_LANES 16
#define real float16
#define pixel wide_pixel
#define locate wide_locate
#define settle wide_settle
#define settle_sample wide_settle_sample
#endif
