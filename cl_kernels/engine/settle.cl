/* How a stage's result is rounded and clamped. wide.cl has it included a second time. */

/* To a value that the sample type holds. Denormals and NaN, where devices differ, become 0. */
INLINE real settle_sample(real value, int sample, int range)
{
    real zero = 0.0f, top = white(sample);
    if (sample == F32)
        return ((value >= FLT_MIN) | (value <= -FLT_MIN)) ? value : zero;
    if (range & EXACT)
        return value;
    if (!(range & NOT_NEGATIVE))
        value = value > zero ? value : zero;
    value = value < top ? value : top;
    return range & THEN_STORED ? value : NEAREST(value);
}

/* Leaves a pixel just as storing it in this format and loading it again would. */
INLINE void settle(pixel *p, int channels, int sample, int range, bool alpha_changed)
{
    p->r = settle_sample(p->r, sample, range);
    p->g = channels < 3 ? p->r : settle_sample(p->g, sample, range);
    p->b = channels < 3 ? p->r : settle_sample(p->b, sample, range);
    if (!HAS_ALPHA(channels))
        p->a = white(sample);
    else if (alpha_changed)
        p->a = settle_sample(p->a, sample, range);
}
