/* Tone and colour. The keys are constants, so a step that would change nothing is not compiled. */

INLINE void adjust_about(pixel *p, real centre, real factor)
{
    p->r = fma(p->r - centre, factor, centre);
    p->g = fma(p->g - centre, factor, centre);
    p->b = fma(p->b - centre, factor, centre);
}

/* `powers` has the answer for each level of 8 bits. */
INLINE real adjust_gamma(real value, float max, float gamma, global const float *powers)
{
    if (max == 255.0f)
        return table_gather(powers, TO_INDEX(value));
    return weir_pow(value * weir_divide(1.0f, max), (real)weir_divide(1.0f, gamma)) * max;
}

void apply(pixel *p, float gamma, float brightness, float contrast, float saturation,
           global const float *powers)
{
    if (gamma != 1.0f) {
        p->r = adjust_gamma(p->r, p->max, gamma, powers);
        p->g = adjust_gamma(p->g, p->max, gamma, powers);
        p->b = adjust_gamma(p->b, p->max, gamma, powers);
    }
    p->r *= brightness;
    p->g *= brightness;
    p->b *= brightness;
    if (contrast != 1.0f)
        adjust_about(p, p->max * 0.5f, contrast);
    if (saturation != 1.0f)
        adjust_about(p, color_luma(p), saturation);
}
