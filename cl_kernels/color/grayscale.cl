/* Luma alone. */
void apply(pixel *p)
{
    p->r = luma_of(p);
}
