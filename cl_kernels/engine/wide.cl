/* Sixteen lanes for the stages of a long run on a CPU, which are bound by arithmetic alone. That
 * fills the registers of AVX-512. From here on, `real` and `pixel` are the wide ones. */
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
