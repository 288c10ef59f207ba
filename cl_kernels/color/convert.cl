/* To another sample type, and to gray. The engine adds and drops the other channels. */

/* Between integer types the product is exact, and so is a quotient that is whole. */
INLINE real convert_scale(const pixel *p, real value)
{
    if (p->max == p->out_max)
        return value;
    return p->max == 1.0f ? value * p->out_max : weir_divide(value * p->out_max, (real)p->max);
}

/* `channels` counts along the choices in convert.c. */
void apply(pixel *p, int channels, int sample)
{
    bool to_gray = channels % 4 == 1 || channels % 4 == 2;
    p->r = convert_scale(p, to_gray ? color_luma(p) : p->r);
    p->g = convert_scale(p, p->g);
    p->b = convert_scale(p, p->b);
    p->a = convert_scale(p, p->a);
}
