/* Huffman codes of limited length, in deflate's canonical form. */
#include <stdlib.h>

#include "deflate.h"

enum {
    SYMBOL_BITS = 9,
    LONGEST = 15
};

static int by_value(const void *first, const void *second)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

/* Leaves are a count above a symbol, rarest first; none weighs less than `least`. Inner nodes are
 * made in order of weight too, so the lightest node is at the head of one list or the other. */
static void find_depths(const uint32_t *leaves, size_t count, uint32_t least, uint8_t *depths)
{
    uint32_t weights[2 * MOST_SYMBOLS];
    uint16_t parents[2 * MOST_SYMBOLS];
    for (size_t i = 0; i < count; i++)
        weights[i] = MAX(leaves[i] >> SYMBOL_BITS, least);
    size_t leaf = 0, inner = count, root = 2 * count - 2;
    for (size_t made = count; made <= root; made++) {
        weights[made] = 0;
        for (int child = 0; child < 2; child++) {
            bool is_leaf = leaf < count && (inner == made || weights[leaf] <= weights[inner]);
            size_t taken = is_leaf ? leaf++ : inner++;
            weights[made] += weights[taken];
            parents[taken] = (uint16_t)made;
        }
    }
    depths[root] = 0;
    for (size_t i = root; i--;)
        depths[i] = depths[parents[i]] + 1;
}

void code_fit(code *code, size_t symbols, unsigned longest)
{
    uint32_t leaves[MOST_SYMBOLS];
    size_t count = 0;
    for (uint32_t symbol = 0; symbol < symbols; symbol++)
        if (code->counts[symbol])
            leaves[count++] = code->counts[symbol] << SYMBOL_BITS | symbol;
    for (uint32_t symbol = 0; count < 2; symbol++)
        if (!code->counts[symbol])
            leaves[count++] = symbol;
    qsort(leaves, count, sizeof *leaves, by_value);

    /* Making the rarest symbols seem less rare flattens the tree, at very little cost. */
    uint8_t depths[2 * MOST_SYMBOLS];
    uint32_t least = 1;
    do {
        find_depths(leaves, count, least, depths);
        least *= 2;
    } while (depths[0] > longest);
    memset(code->lengths, 0, sizeof code->lengths);
    for (size_t i = 0; i < count; i++)
        code->lengths[leaves[i] % (1 << SYMBOL_BITS)] = depths[i];
}

void code_assign(code *code, size_t symbols)
{
    uint32_t next[LONGEST + 2] = {0};
    for (size_t symbol = 0; symbol < symbols; symbol++)
        next[code->lengths[symbol] + 1] += code->lengths[symbol] > 0;
    for (size_t length = 2; length <= LONGEST; length++)
        next[length] = 2 * (next[length - 1] + next[length]);
    for (size_t symbol = 0; symbol < symbols; symbol++) {
        uint32_t length = code->lengths[symbol], word = next[length]++, reversed = 0;
        for (; length--; word >>= 1)
            reversed = reversed << 1 | (word & 1);
        code->words[symbol] = (uint16_t)reversed;
    }
}

uint64_t code_cost(const code *code, size_t symbols)
{
    uint64_t bits = 0;
    for (size_t symbol = 0; symbol < symbols; symbol++)
        bits += (uint64_t)code->counts[symbol] * code->lengths[symbol];
    return bits;
}
