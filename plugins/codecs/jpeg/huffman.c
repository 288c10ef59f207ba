/* The codes that a Huffman table stands for. */
#include "device.h"

size_t huffman_codes(const JHUFF_TBL *table, code codes[256])
{
    size_t count = 0;
    for (uint32_t length = 1, bits = 0; length <= 16; length++, bits *= 2)
        for (int i = 0; i < table->bits[length]; i++)
            codes[count++] = (code){bits++, length};
    return count;
}
