/* What both forms of blur and sharpen share. They filter down the columns and then along the rows,
 * adding each pixel's inputs in ascending order.
 *
 * The host defines RADIUS, and `weights` with BLOCK - 1 zeros on either side. */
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

/* Adds input `index` of a run to each of `count` consecutive outputs, which lie `step` apart. */
INLINE void spread(real value, int index, real *sums, int count, int step)
{
#pragma unroll
    for (int j = 0; j < count; j++)
        if (!SHORT || (index >= j && index - j < TAPS))
            sums[j * step] = fma(value, WEIGHT(index - j), sums[j * step]);
}

/* Only sharpen looks at the original, so blur does not load it. */
INLINE pixel finish(pixel p, real *sums)
{
    pixel blurred = pixel_of_sums(sums);
#ifdef KEY_AMOUNT
    real amount = KEY_AMOUNT;
    p.r = fma(p.r - blurred.r, amount, p.r);
    p.g = fma(p.g - blurred.g, amount, p.g);
    p.b = fma(p.b - blurred.b, amount, p.b);
    return p;
#else
    return blurred;
#endif
}
