/* Each colour's distance from white. */
void apply(pixel *p)
{
    p->r = p->max - p->r;
    p->g = p->max - p->g;
    p->b = p->max - p->b;
}
