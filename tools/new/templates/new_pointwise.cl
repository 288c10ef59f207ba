/* Less light. The keys that are numbers follow the pixel, in the order of their table. On a CPU
 * each sample is a vector, so choose with ?: rather than if. White is p->max. */
void apply(pixel *p, float factor)
{
    p->r *= factor;
    p->g *= factor;
    p->b *= factor;
}
