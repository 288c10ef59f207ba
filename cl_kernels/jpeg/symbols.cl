/* Reading Huffman symbols from a stream. */

/* Holds the word at `position`, the next one, and a third that is still on its way from memory. */
typedef struct {
    global const uint *words;
    uint position, high, low, ahead;
} reader;

INLINE reader read_from(global const uchar *stream, uint position)
{
    global const uint *words = (global const uint *)stream, *at = words + position / 32;
    reader in = {words, position, big_endian(at[0]), big_endian(at[1]), at[2]};
    return in;
}

typedef struct {
    uint advance;
    int value;
} symbol;

INLINE symbol read_symbol(reader *in, local const ushort *table)
{
    uint bits = ((ulong)in->high << 32 | in->low) << in->position % 32 >> 32;
    uint entry = table[bits >> (32 - ROOT_BITS)];
    if (entry % 32 == 0)
        entry = table[(1 << ROOT_BITS) + 2 * (entry >> PAIR_SHIFT) +
                      (bits << ROOT_BITS >> (32 - (entry >> MORE_BITS_SHIFT) % 8))];
    uint length = entry % 32, most = (1 << (entry >> SIZE_SHIFT) % 16) - 1;
    uint value = bits >> (32 - length) & most;

    uint before = in->position;
    in->position += length;
    if ((before ^ in->position) & 32) {
        in->high = in->low;
        in->low = big_endian(in->ahead);
        in->ahead = in->words[in->position / 32 + 2];
    }
    symbol read = {entry >> ADVANCE_SHIFT, 2 * value > most ? value : value - most};
    return read;
}

#define TABLE_WORDS (TABLE_ENTRIES / 8)

/* A barrier must follow. */
INLINE void fetch_table(local uint4 *to, global const uchar *table)
{
    for (uint i = get_local_id(0); i < TABLE_WORDS; i += get_local_size(0))
        to[i] = ((global const uint4 *)table)[i];
}
