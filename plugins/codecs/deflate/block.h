/* One block of a deflate stream (RFC 1951): matches.c finds its content, block.c writes it. */
#ifndef CODECS_BLOCK_H
#define CODECS_BLOCK_H

#include <endian.h>

#include "deflate.h"

enum {
    END_OF_BLOCK = 256,
    LITERAL_SYMBOLS = 286, /* with the end and the lengths */
    DISTANCE_SYMBOLS = 30,
    SHORTEST_MATCH = 8, /* that is looked for */
    LONGEST_MATCH = 258,
    HASH_BITS = 13,
};

typedef struct match {
    uint32_t start;
    uint16_t length, distance;
} match;

/* Kept from block to block, since the codes of one tell the next what a match is worth. */
typedef struct block {
    code literals, distances;
    uint64_t extra_bits; /* of all the matches */
    size_t match_count;
    uint16_t seen[1 << HASH_BITS]; /* the low bits of the last place that had each hash */
    match matches[DEFLATE_BLOCK / SHORTEST_MATCH];
} block;

/* Those that do not fill a byte yet. */
typedef struct bits {
    uint64_t value;
    unsigned count;
} bits;

/* How a number is written: as a symbol, and then some bits. */
typedef struct coded {
    unsigned symbol, extra_count, extra;
} coded;

/* Each power of two is shared by 2 to the `precision` symbols. */
static inline coded in_ranges(unsigned number, unsigned precision)
{
    unsigned shift = 31 - (unsigned)__builtin_clz(number >> precision | 1);
    return (coded){(shift << precision) + (number >> shift), shift, number & ((1U << shift) - 1)};
}

static inline coded coded_length(unsigned length)
{
    coded coded = length == LONGEST_MATCH ? (struct coded){28, 0, 0} : in_ranges(length - 3, 2);
    coded.symbol += END_OF_BLOCK + 1;
    return coded;
}

static inline coded coded_distance(unsigned distance)
{
    return in_ranges(distance - 1, 1);
}

void block_start_stream(block *block);
/* Finds the matches and counts the symbols. */
void block_parse(block *block, span data);
void block_write(block *block, span data, bool last, bits *pending, output *output);

#endif
