/* Pixels as channels that can be weighted and summed. WEIGHTED says whether colours count in
 * proportion to their alpha, so that what is transparent leaves no fringe. */
#define CHANNELS LOADED_CHANNELS
#define COLORS (CHANNELS < 3 ? 1 : 3)
#define EACH_CHANNEL _Pragma("unroll") for (int c = 0; c < CHANNELS; c++)
#define EACH_COLOR _Pragma("unroll") for (int c = 0; c < COLORS; c++)

/* With floats held to this range, a weight of zero adds nothing and no product is denormal. */
INLINE real tame(real value)
{
    real zero = 0.0f, most = 0x1p50f;
    value = value < most ? value : most;
    value = value > -most ? value : -most;
    return (value >= 0x1p-50f) | (value <= -0x1p-50f) ? value : zero;
}

INLINE void premultiply(real *channel)
{
    if (WEIGHTED && HAS_ALPHA(CHANNELS)) {
        EACH_COLOR
            channel[c] *= channel[CHANNELS - 1];
    }
}

/* What is all but transparent becomes black. */
INLINE void unpremultiply(real *channel)
{
    if (WEIGHTED && HAS_ALPHA(CHANNELS)) {
        real alpha = channel[CHANNELS - 1], zero = 0.0f, least = 0x1p-20f;
        real inverse = alpha > least ? weir_reciprocal(alpha) : zero;
        EACH_COLOR
            channel[c] *= inverse;
    }
}

INLINE void split_channels(pixel p, bool tamed, real *channel)
{
    EACH_CHANNEL {
        channel[c] = channel_of(&p, c, CHANNELS);
        if (tamed && LOADED_SAMPLE == F32)
            channel[c] = tame(channel[c]);
    }
}

INLINE void split_summands(pixel p, real *channel)
{
    split_channels(p, true, channel);
    premultiply(channel);
}

INLINE pixel pixel_of_sums(real *channel)
{
    unpremultiply(channel);
    return make_pixel(channel, CHANNELS, LOADED_SAMPLE);
}
