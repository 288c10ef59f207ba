/* Reading Huffman symbols on the host, one or two at a time. */
#ifndef CODECS_JPEG_SYMBOLS_H
#define CODECS_JPEG_SYMBOLS_H

#include "index.h"

enum {
    PAIR_BITS = 10 /* more would crowd the first-level cache, and take longer to tabulate */
};

typedef struct symbol {
    uint32_t length;  /* bits of code and value together */
    uint32_t advance; /* coefficients, or END_OF_BLOCK, or NO_SUCH_CODE */
    int value;
} symbol;

/* What the next PAIR_BITS of a stream do to a block. A lone symbol stands twice, and the end of the
 * block stores a zero. Where not even one fits, the places are beyond any block. */
typedef struct pair {
    uint8_t length, advance;
    uint8_t places[2]; /* from the next coefficient, in zigzag order */
    int16_t values[2];
} pair;

/* The symbol at the top of `bits`, by a table from lookup_build. */
static inline symbol symbol_at(const uint16_t *table, uint64_t bits)
{
    uint32_t entry = table[bits >> (64 - ROOT_BITS)];
    if (entry % (1 << SIZE_SHIFT) == 0) {
        uint32_t more = entry % (1 << PAIR_SHIFT) >> MORE_BITS_SHIFT;
        table += (1 << ROOT_BITS) + 2 * (entry >> PAIR_SHIFT);
        entry = table[bits << ROOT_BITS >> (64 - more)];
    }
    uint32_t length = entry % (1 << SIZE_SHIFT);
    int mask = (1 << (entry % (1 << ADVANCE_SHIFT) >> SIZE_SHIFT)) - 1;
    int raw = (int)(bits >> (64 - length)) & mask;
    return (symbol){length, entry >> ADVANCE_SHIFT, raw - (mask & -(raw <= mask / 2))};
}

/* pairs.c. From a table of AC symbols. */
void pairs_build(const uint16_t *table, pair pairs[1 << PAIR_BITS]);

#endif
