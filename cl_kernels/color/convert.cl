/* To another sample type, and to gray. The engine adds and drops the other channels. */

/* Between integer types the product is exact, and so is a quotient that is whole. */
INLINE real rescale(const pixel *p, real value)
{
    if (p->max == p->out_max)
        return value;
    return p->max == 1.0f ? value * p->out_max : weir_divide(value * p->out_max, (real)p->max);
}

/* `channels` counts along the choices in convert.c. */
void apply(pixel *p, int channels, int sample)
{
    bool to_gray = channels % 4 == 1 || channels % 4 == 2;
    p->r = rescale(p, to_gray ? luma_of(p) : p->r);
    p->g = rescale(p, p->g);
    p->b = rescale(p, p->b);
    p->a = rescale(p, p->a);
}
