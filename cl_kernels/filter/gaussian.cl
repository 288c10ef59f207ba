/* What the forms of blur and sharpen share. They filter down the columns and then along the rows.
 * The host defines RADIUS, FIXED, and `weights` with BLOCK - 1 zeros on either side.
 *
 * In float, each pixel's inputs are added in ascending order. In fixed point, samples count in
 * 64ths of a level, weights in 32768ths, and each product is rounded. Those weights are odd, so no
 * product is a tie, and a GPU gets the same from an fma onto ROUNDER. */
#define TAPS (2 * RADIUS + 1)
#define BLOCK 8
#define WEIGHT(tap) ((real)as_float(weights[(tap) + BLOCK - 1]))

/* A short filter is unrolled whole, with its weights as constants and no products with zero. */
#define SHORT (RADIUS <= 12)
#if SHORT
#define UNROLL_TAPS _Pragma("unroll")
#else
#define UNROLL_TAPS _Pragma("unroll 4")
#endif

/* Adds input `index` of a run to each of `count` consecutive outputs, which lie `step` apart.
 * `scale` is a power of two. */
INLINE void spread(real value, float scale, int index, real *sums, int count, int step)
{
#pragma unroll
    for (int j = 0; j < count; j++)
        if (!SHORT || (index >= j && index - j < TAPS))
            sums[j * step] = fma(value, WEIGHT(index - j) * scale, sums[j * step]);
}

#if FIXED

#if CPU
typedef cells fixed;
#else
typedef int fixed;
#endif

INLINE fixed times(fixed value, short weight)
{
#if !CPU
    return (value * weight + 16384) >> 15;
#elif CELLS == 32
    return __builtin_ia32_pmulhrsw512(value, (fixed)weight);
#elif defined(__AVX2__)
    return __builtin_ia32_pmulhrsw256(value, (fixed)weight);
#else
    return convert_short16((convert_int16(value) * (int)weight + 16384) >> 15);
#endif
}

/* In whole levels. */
INLINE fixed finish_fixed(fixed original, fixed blurred)
{
#ifdef KEY_AMOUNT
    fixed zero = (short)0, top = (short)255;
    fixed level = ((original >> 1) + times(original - blurred, FIXED_AMOUNT) + (short)16) >> 5;
    level = level > zero ? level : zero;
    return level < top ? level : top;
#else
    return (blurred + (short)32) >> 6;
#endif
}

#endif

/* Only sharpen looks at the original, so blur does not load it. */
INLINE pixel finish(pixel p, real *sums)
{
#if FIXED && !CPU
    EACH_CHANNEL {
#ifdef KEY_AMOUNT
        int original = as_int(fma(channel_of(&p, c, CHANNELS), 64.0f, ROUNDER)) & 0xffff;
        sums[c] = finish_fixed(original, as_int(sums[c]) & 0xffff);
#else /* the store rounds it, and this bias takes ties upward as finish_fixed does */
        sums[c] = fma(sums[c] - ROUNDER, 0x1p-6f, 0x1p-7f);
#endif
    }
    return pixel_of_sums(sums);
#elif defined(KEY_AMOUNT)
    pixel blurred = pixel_of_sums(sums);
    real amount = KEY_AMOUNT;
    p.r = fma(p.r - blurred.r, amount, p.r);
    p.g = fma(p.g - blurred.g, amount, p.g);
    p.b = fma(p.b - blurred.b, amount, p.b);
    return p;
#else
    return pixel_of_sums(sums);
#endif
}
