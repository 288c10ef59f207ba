/* Over an opaque colour. Where alpha is full or zero, the result is exact. */
void apply(pixel *p, uint background)
{
    real none = 0.0f, all = p->max;
    real alpha = p->a > none ? p->a : none;
    real cover = weir_divide(alpha < all ? alpha : all, all), rest = 1.0f - cover;
    p->r = fma(p->r, cover, rest * color_channel(background, 0, p->max));
    p->g = fma(p->g, cover, rest * color_channel(background, 1, p->max));
    p->b = fma(p->b, cover, rest * color_channel(background, 2, p->max));
}
