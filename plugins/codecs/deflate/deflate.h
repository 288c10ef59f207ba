/* Writing zlib streams of filtered pixels.
 *
 * Such data is mostly noise, in which a search for matches finds little. The fast form hardly
 * searches there, and spends its time on Huffman codes; the small form also has zlib try each
 * block. Neither needs the whole image at once, as libdeflate would. */
#ifndef CODECS_DEFLATE_H
#define CODECS_DEFLATE_H

#include "../common/picture.h"

enum {
    DEFLATE_BLOCK = 256 << 10, /* bytes that share their codes; a good amount to add at once */
    MOST_SYMBOLS = 288,
};

typedef struct deflater deflater;

/* NULL when out of memory. */
deflater *deflater_new(weir_compression compression);
/* At least one byte. After the `last` of a stream, another may follow. */
void deflater_add(deflater *deflater, span data, bool last, output *output);
void deflater_free(deflater *deflater);
/* About how many bits some data would take, for choosing between forms of it. */
uint64_t deflate_estimate(span data);

/* huffman.c */

typedef struct code {
    uint32_t counts[MOST_SYMBOLS];
    uint8_t lengths[MOST_SYMBOLS];
    uint16_t words[MOST_SYMBOLS]; /* first bit lowest */
} code;

/* Lengths from counts. At least two symbols get one, since some readers insist on that. */
void code_fit(code *code, size_t symbols, unsigned longest);
/* Words from lengths. */
void code_assign(code *code, size_t symbols);
/* In bits, for all that was counted. */
uint64_t code_cost(const code *code, size_t symbols);

#endif
