/* The weights of libjpeg's slow integer DCT, as in cl_kernels/jpeg/cosines.cl. Both matrices are
 * symmetric, and serve either way. */
#ifndef CODECS_JPEG_AVX512_COSINES_H
#define CODECS_JPEG_AVX512_COSINES_H

#include "vectors.h"

enum {
    ONE = 1 << 13,
    FIRST_SHIFT = 11, /* leaves two bits of fraction for the second pass */
};

/* Between frequencies 1, 3, 5 and 7 and the differences of mirrored samples. */
static const int16_t odd_turn[4][4] = {
    {11363, 9633, 6437, 2260},
    {9633, -2259, -11362, -6436},
    {6437, -11362, 2261, 9633},
    {2260, -6436, 9633, -11363},
};

/* Likewise for frequencies 2 and 6. */
static const int16_t even_turn[2][2] = {{10703, 4433}, {4433, -10704}};

/* Half of a row of the odd matrix. */
INLINE int32_t odd_pair(int row, int half)
{
    return PAIR(odd_turn[row][2 * half], odd_turn[row][2 * half + 1]);
}

INLINE int32_t even_pair(int row, int sign)
{
    return PAIR(sign * even_turn[row][0], sign * even_turn[row][1]);
}

/* A row of the odd matrix in every element, times the pairs that make up a vector of four. */
INLINE ints turn_odd(ints sum, shorts front, shorts back, int row)
{
    return dot(dot(sum, front, all(odd_pair(row, 0))), back, all(odd_pair(row, 1)));
}

/* The same with the whole matrix in every four elements. */
INLINE ints turn_odd_within(ints sum, shorts front, shorts back)
{
    sum = dot(sum, front, by_fours(odd_pair(0, 0), odd_pair(1, 0), odd_pair(2, 0), odd_pair(3, 0)));
    return dot(sum, back, by_fours(odd_pair(0, 1), odd_pair(1, 1), odd_pair(2, 1), odd_pair(3, 1)));
}

#endif
