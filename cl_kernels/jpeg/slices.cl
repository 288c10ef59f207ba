/* From the samples of blocks to the bits of a slice: transform, quantizing and Huffman coding. */

enum {
    END_OF_BLOCK = 0x00,
    BEYOND = 0x7fff, /* instead of the DC value of a block that only fills up its MCU */
};

/* Coefficient `k`, in the order of coding, of a work-item whose pairs lie CODERS words apart. */
#define COEFFICIENT(pairs, k) (((local const short *)(pairs))[(k) / 2 * 2 * CODERS + (k) % 2])

/* Returns a bit for each coefficient that is not zero, the first at the top. */
INLINE ulong transform(local const uint2 *samples, local const int *reciprocals, local uint *pairs)
{
    int v[64];
#pragma unroll
    for (int row = 0; row < 8; row++) {
        uint2 levels = samples[row * CODERS];
#pragma unroll
        for (int i = 0; i < 8; i++)
            v[8 * row + i] = byte_of(i < 4 ? levels.x : levels.y, i % 4);
        forward_8(v + 8 * row, 1, 11);
    }
#pragma unroll
    for (int column = 0; column < 8; column++)
        forward_8(v + column, 8, 15);
    v[0] -= 64 * 128;

    uint present[2] = {0, 0};
#pragma unroll
    for (int k = 0; k < 64; k++) {
        /* A reciprocal is a little too large, which takes ties away from zero. */
        int *value = v + zigzag[k];
        *value = ((long)*value * reciprocals[zigzag[k]] + (1L << 31)) >> 32;
        present[k / 32] |= *value ? 0x80000000 >> k % 32 : 0;
        if (k % 2)
            pairs[k / 2 * CODERS] = splice(v[zigzag[k - 1]], 2, *value, 0, 2);
    }
    return (ulong)present[0] << 32 | present[1];
}

/* Its words are zero at first, and shared with other work-items. */
typedef struct {
    global uint *words;
    uint position;
    uint pending; /* the word that holds `position` */
} writer;

INLINE void put(writer *out, bool writes, uint bits, uint length)
{
    uint used = out->position % 32;
    if (writes) {
        ulong placed = (ulong)bits << (64 - used - length);
        out->pending |= placed >> 32;
        if (used + length >= 32) {
            atomic_or(out->words + out->position / 32, out->pending);
            out->pending = placed;
        }
    }
    out->position += length;
}

/* The code for the value's size, then the value. */
INLINE void put_value(writer *out, bool writes, local const uint *codes, int value)
{
    uint size = 32 - clz(abs(value)), code = codes[size];
    uint bits = (value + (value >> 31)) & ((1 << size) - 1);
    put(out, writes, code >> LENGTH_BITS << size | bits, code % (1 << LENGTH_BITS) + size);
}

INLINE void put_block(writer *out, bool writes, local const uint *codes, local const uint *pairs,
                      int difference, ulong present)
{
    put_value(out, writes, codes + DC_CODES, difference);
    uint k = 0;
    for (present <<= 1; present;) {
        uint run = min((uint)clz(present), 15U); /* a sixteenth zero is coded as a value would be */
        k += run + 1;
        present <<= run + 1;
        put_value(out, writes, codes + 16 * run, COEFFICIENT(pairs, k));
    }
    if (k < 63)
        put_value(out, writes, codes + END_OF_BLOCK, 0);
}

/* Of the last block before this one that is of the same plane and in the picture. */
INLINE int predict(local const short *dc_values, uint own, uint slot, uint luma_slots, uint slots)
{
    if (slot >= luma_slots)
        return dc_values[own - slots];
    uint before = own - (slot ? 1 : 1 + slots - luma_slots);
    while (dc_values[before] == BEYOND)
        before--;
    return dc_values[before];
}

INLINE bool is_beyond(global const frame *in, global const picture *p, uint mcu, uint slot)
{
    uint x = (mcu % p->mcus_across << p->wide) + (slot & p->wide);
    uint y = (mcu / p->mcus_across << p->tall) + (slot >> p->wide);
    return 8 * x >= in->width || 8 * y >= in->height;
}

/* What a work-group shares. */
typedef struct {
    uint2 samples[8 * CODERS];
    uint pairs[32 * CODERS];
    int reciprocals[2][64];
    uint codes[2][CODES];
    uint room[PREFIX_ROOM(CODERS)];
    short dc_values[CODERS];
    uint start, words;
} workshop;

/* MCUs `first` to `end` get a work-item for each block. The first is there for its DC values, and
 * is number -1 in a picture's first slice. */
INLINE void fill_workshop(local workshop *shop, global const uchar *image, global const frame *in,
                          global const picture *p, global const pool_head *head, int first, int end)
{
    uint own = get_local_id(0), columns = (end - first) << p->wide;
    for (uint i = own; i < 2 * CODES; i += CODERS)
        ((local uint *)shop->codes)[i] = ((global const uint *)head->codes)[i];
    shop->reciprocals[own / 64][own % 64] = p->reciprocals[own / 64][own % 64];
    for (uint task = own; task < 8 * columns; task += CODERS) {
        uint column = task % columns, mcu = column >> p->wide;
        gather(shop->samples + mcu * p->slots, image, in, p, max(first + (int)mcu, 0),
               column & p->wide, task / columns);
    }
}

/* For the last work-item: takes words from the pool, with one to spare for joining. */
INLINE void claim(local workshop *shop, global pool_head *head, global slice *own, uint length)
{
    uint words = length / 32 + 2, start = atomic_add(&head->used, words);
    own->start = shop->start = start;
    own->length = length;
    shop->words = start + words <= head->room ? words : 0;
}

/* A work-group for each slice, and the pictures along dimension 1. Each work-item codes its block
 * twice: to count the bits, and after a prefix sum to write them. */
kernel IN_GROUPS_OF(CODERS)
void code_slices(BATCH, global const picture *pictures, global pool_head *head, global uint *pool,
                 global slice *slices)
{
    local workshop shop;
    global const picture *p = pictures + get_group_id(1);
    global const frame *in = INPUT_FRAME(0, get_group_id(1));
    uint own = get_local_id(0), number = get_group_id(0), slots = p->slots;
    if (number >= p->slice_count)
        return;
    int first = number * p->slice_mcus - 1, end = min((number + 1) * p->slice_mcus, p->mcu_count);
    fill_workshop(&shop, input0 + in->offset, in, p, head, first, end);
    barrier(CLK_LOCAL_MEM_FENCE);

    int mcu = first + own / slots;
    uint slot = own % slots, luma_slots = slots - p->planes + 1, table = slot >= luma_slots;
    bool codes = mcu > first && mcu < end;
    bool real = mcu >= 0 && mcu < end && (table || !is_beyond(in, p, mcu, slot));
    local uint *pairs = shop.pairs + own;
    ulong present = real ? transform(shop.samples + own, shop.reciprocals[table], pairs) : 0;
    int dc = shop.dc_values[own] = real ? COEFFICIENT(pairs, 0) : mcu < 0 ? 0 : BEYOND;
    barrier(CLK_LOCAL_MEM_FENCE);

    int difference = codes && real ? dc - predict(shop.dc_values, own, slot, luma_slots, slots) : 0;
    writer out = {0, 0, 0};
    if (codes)
        put_block(&out, false, shop.codes[table], pairs, difference, present);
    uint before = sum_before(out.position, shop.room);
    if (own == CODERS - 1)
        claim(&shop, head, slices + p->first_slice + number, before + out.position);
    barrier(CLK_LOCAL_MEM_FENCE);
    out.words = pool + shop.start;
    out.position = before;
    for (uint i = own; i < shop.words; i += CODERS)
        out.words[i] = 0;
    barrier(CLK_GLOBAL_MEM_FENCE);

    if (codes && shop.words)
        put_block(&out, true, shop.codes[table], pairs, difference, present);
    if (own == CODERS - 1 && end == p->mcu_count && shop.words)
        put(&out, true, 0x7f, 7); /* to fill up the picture's last byte */
    if (out.pending)
        atomic_or(out.words + out.position / 32, out.pending);
    barrier(CLK_LOCAL_MEM_FENCE); /* PoCL 3 mistranslates a branch after the last one */
}
