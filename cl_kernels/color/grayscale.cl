/* Luma alone. */
void apply(pixel *p)
{
    p->r = color_luma(p);
}
