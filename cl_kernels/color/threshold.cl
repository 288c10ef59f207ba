/* White or black, by luma. */
void apply(pixel *p, float level)
{
    real light = p->max, dark = 0.0f;
    p->r = color_luma(p) > level * p->max ? light : dark;
}
