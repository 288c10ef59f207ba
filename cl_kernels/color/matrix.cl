/* Each colour from all three, by a row of three weights and an offset. */
void apply(pixel *p, global const float *m)
{
    real r = WEIGH(p, m[0], m[1], m[2]) + m[3] * p->max;
    real g = WEIGH(p, m[4], m[5], m[6]) + m[7] * p->max;
    real b = WEIGH(p, m[8], m[9], m[10]) + m[11] * p->max;
    p->r = r;
    p->g = g;
    p->b = b;
}
