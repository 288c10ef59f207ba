/* The codes that a Huffman table stands for, and the order in which coefficients get them. */
#include "jpeg.h"

const uint8_t zigzag[DCTSIZE2] = {
    0,  1,  8,  16, 9,  2,  3,  10, 17, 24, 32, 25, 18, 11, 4,  5,  12, 19, 26, 33, 40, 48,
    41, 34, 27, 20, 13, 6,  7,  14, 21, 28, 35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23,
    30, 37, 44, 51, 58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63,
};

size_t huffman_codes(const JHUFF_TBL *table, code codes[256])
{
    size_t count = 0;
    for (uint32_t length = 1, bits = 0; length <= 16; length++, bits *= 2)
        for (int i = 0; i < table->bits[length]; i++)
            codes[count++] = (code){bits++, length};
    return count;
}
