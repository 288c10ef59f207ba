/* Luma, with the weights of ITU-R BT.601. Several fused stages may each bring this file. */
#ifndef LUMA_CL
#define LUMA_CL

/* From the distances to green, so that a gray is exactly its own luma. */
INLINE real color_luma(const pixel *p)
{
    return fma(p->b - p->g, (real)0.114f, fma(p->r - p->g, (real)0.299f, p->g));
}

#endif
