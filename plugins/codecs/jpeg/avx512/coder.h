/* Huffman coding with no branch for each coefficient, which a processor could not foresee.
 *
 * A block becomes tokens, one for each symbol: the place and value of a coefficient. The tokens of
 * a whole stretch are then coded 16 at a time. */
#ifndef CODECS_JPEG_AVX512_CODER_H
#define CODECS_JPEG_AVX512_CODER_H

#include "strip.h"

enum {
    MOST_TOKENS = QUAD * MOST_SLOTS * DCTSIZE2,
    SYMBOLS = 512, /* in a table: those of AC, and then those of DC */
};

typedef struct coder {
    bytes low_bytes, high_bytes; /* where a block has them, in the order of the stream */
    uint32_t codes[2 * SYMBOLS]; /* each with room for its value, and its length */
    int predictions[MOST_PLANES];

    /* A place has DCTSIZE2 added in chroma. That of token i is at i + 1. */
    size_t count;
    uint8_t lows[MOST_TOKENS], highs[MOST_TOKENS], places[1 + MOST_TOKENS];

    uint64_t bits; /* the lowest `pending` have yet to fill a byte */
    uint32_t pending;
    output *file;
} coder;

void coder_open(coder *self, const struct jpeg_compress_struct *jpeg, output *file);
/* NULL is for a block beyond the picture. */
void coder_add(coder *self, const block *block, uint32_t plane);
/* After every stretch. */
void coder_flush(coder *self);
void coder_finish(coder *self);

#endif
