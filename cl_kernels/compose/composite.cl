/* One pixel over another, as in the W3C's Compositing and Blending. */

/* MODES in modes.h. */
#define NORMAL 0
#define OVER 1
#define MULTIPLY 2
#define SCREEN 3
#define OVERLAY 4
#define ADD 5
#define SUBTRACT 6
#define DIFFERENCE 7
#define DARKEN 8
#define LIGHTEN 9

/* From the scale of `sample` to the result's. */
INLINE pixel rescale(pixel p, int sample)
{
    float factor =
        sample == RESULT_SAMPLE ? 1.0f : white(RESULT_SAMPLE) * level_share(white(sample));
    p.r *= factor, p.g *= factor, p.b *= factor, p.a *= factor;
    return p;
}

INLINE real apply_mode(real below, real above)
{
    real top = white(RESULT_SAMPLE), zero = 0.0f;
    real product = below * above * level_share(white(RESULT_SAMPLE)), sum = below + above;
    switch (KEY_MODE) {
    case MULTIPLY:
        return product;
    case SCREEN:
        return sum - product;
    case OVERLAY:
        return below + below <= top ? 2.0f * product : 2.0f * (sum - product) - top;
    case ADD:
        return RESULT_SAMPLE == F32 ? sum : sum < top ? sum : top;
    case SUBTRACT:
        return RESULT_SAMPLE == F32 ? below - above : below > above ? below - above : zero;
    case DIFFERENCE:
        return below > above ? below - above : above - below;
    case DARKEN:
        return below < above ? below : above;
    case LIGHTEN:
        return below > above ? below : above;
    default:
        return above;
    }
}

/* Exact at both ends. */
INLINE real between(real from, real to, real share)
{
    return share > 0.0f ? fma(share, to, fma(-share, from, from)) : from;
}

/* The mode counts only as far as there is something below: `backing` is that pixel's alpha. */
INLINE real composite_channel(real below, real above, real backing, real share)
{
    real mixed = apply_mode(below, above);
    if (HAS_ALPHA(RESULT_CHANNELS) && KEY_MODE > OVER)
        mixed = between(above, mixed, backing);
    return between(below, mixed, share);
}

/* Both are on the result's scale. Where `above` is clear, `below` comes back unchanged. */
INLINE pixel composite(pixel below, pixel above)
{
    real cover = above.a * level_share(white(RESULT_SAMPLE)) * KEY_OPACITY, share = cover,
         zero = 0.0f;
    real backing = below.a * level_share(white(RESULT_SAMPLE));
    if (HAS_ALPHA(RESULT_CHANNELS)) {
        real alpha = fma(cover, 1.0f - backing, backing);
        share = alpha > 0x1p-60f ? weir_divide(cover, alpha) : zero;
        below.a = between(below.a, white(RESULT_SAMPLE), cover);
    }
    below.r = composite_channel(below.r, above.r, backing, share);
    below.g = composite_channel(below.g, above.g, backing, share);
    below.b = composite_channel(below.b, above.b, backing, share);
    return below;
}
