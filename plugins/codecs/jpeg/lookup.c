/* A Huffman table in the form that our decoders look symbols up in. */
#include "index.h"

enum {
    ROOT_ENTRIES = 1 << ROOT_BITS
};

static uint16_t entry_for(uint32_t length, uint32_t symbol, bool is_ac)
{
    uint32_t size = symbol % 16, run = symbol / 16;
    uint32_t advance = !is_ac ? 1 : size || run == 15 ? run + 1 : END_OF_BLOCK;
    return (uint16_t)((length + size) | size << SIZE_SHIFT | advance << ADVANCE_SHIFT);
}

/* Every entry of a table of `width` bits that begins with the code. */
static void fill(uint16_t *table, uint32_t width, code start, uint16_t entry)
{
    uint32_t spare = width - start.length;
    for (uint32_t i = 0; i < 1U << spare; i++)
        table[start.bits << spare | i] = entry;
}

bool lookup_build(const JHUFF_TBL *table, bool is_ac, uint16_t entries[TABLE_ENTRIES])
{
    code codes[256];
    for (size_t i = 0; i < TABLE_ENTRIES; i++)
        entries[i] = 1 | NO_SUCH_CODE << ADVANCE_SHIFT;

    /* From the longest down, so that the first code of each root says how wide its table is. */
    uint32_t root = UINT32_MAX, width = 0, start = 0, end = 0;
    for (size_t i = huffman_codes(table, codes); i-- > 0;) {
        uint16_t entry = entry_for(codes[i].length, table->huffval[i], is_ac);
        if (codes[i].length <= ROOT_BITS) {
            fill(entries, ROOT_BITS, codes[i], entry);
            continue;
        }
        uint32_t more = codes[i].length - ROOT_BITS;
        if (codes[i].bits >> more != root) {
            root = codes[i].bits >> more;
            width = more;
            start = end;
            end += 1U << width;
            if (ROOT_ENTRIES + end > TABLE_ENTRIES)
                return false;
            entries[root] = (uint16_t)(width << MORE_BITS_SHIFT | start / 2 << PAIR_SHIFT);
        }
        fill(entries + ROOT_ENTRIES + start, width, (code){codes[i].bits % (1U << more), more},
             entry);
    }
    return true;
}
