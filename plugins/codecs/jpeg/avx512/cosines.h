/* The weights of libjpeg's slow integer DCT, as in cl_kernels/jpeg/cosines.cl. */
#ifndef CODECS_JPEG_AVX512_COSINES_H
#define CODECS_JPEG_AVX512_COSINES_H

#include "vectors.h"

enum {
    FIRST_SHIFT = 11, /* leaves two bits of fraction for the second pass */
};

/* Of each frequency in the first half of the samples. The second half mirrors it, with the odd
 * frequencies negated. The rows are for a side of 2, 4 and 8 in turn. */
static const int16_t cosines[1 + 2 + 4][8] = {
    {16384, 29692, 0, -10426, 0, 6967, 0, -5906}, /* the first is halved, to fit */

    {16384, 20995, 15137, 7373, 0, -4926, -6270, -4176},
    {16384, 8697, -15137, -17799, 0, 11893, 6270, -1730},

    {8192, 11363, 10703, 9633, 8192, 6437, 4433, 2260},
    {8192, 9633, 4433, -2259, -8192, -11362, -10704, -6436},
    {8192, 6437, -4433, -11362, -8192, 2261, 10704, 9633},
    {8192, 2260, -10703, -6436, 8192, 9633, -4433, -11363},
};

/* Samples beyond the first half repeat it. */
INLINE int16_t cosine(int side, int sample, int frequency)
{
    return cosines[side / 2 - 1 + sample % (side / 2)][frequency];
}

#endif
