/* A table that decodes two short AC symbols, values and all, in one look. */
#include "symbols.h"

static bool fits(symbol next, uint32_t room)
{
    return next.length <= room && next.advance != NO_SUCH_CODE;
}

static pair pair_at(const uint16_t *table, uint64_t bits)
{
    symbol first = symbol_at(table, bits);
    if (!fits(first, PAIR_BITS))
        return (pair){.places = {DCTSIZE2, DCTSIZE2}};
    if (first.advance == END_OF_BLOCK)
        return (pair){(uint8_t)first.length, END_OF_BLOCK, {0, 0}, {0, 0}};
    uint8_t place = (uint8_t)(first.advance - 1);
    int16_t value = (int16_t)first.value;
    pair both = {(uint8_t)first.length, (uint8_t)first.advance, {place, place}, {value, value}};

    symbol second = symbol_at(table, bits << first.length);
    if (!fits(second, PAIR_BITS - first.length))
        return both;
    both.length += second.length;
    both.advance += second.advance;
    if (second.advance != END_OF_BLOCK) {
        both.places[1] = both.advance - 1;
        both.values[1] = (int16_t)second.value;
    }
    return both;
}

void pairs_build(const uint16_t *table, pair pairs[1 << PAIR_BITS])
{
    for (uint64_t start = 0; start < 1 << PAIR_BITS; start++)
        pairs[start] = pair_at(table, start << (64 - PAIR_BITS));
}
