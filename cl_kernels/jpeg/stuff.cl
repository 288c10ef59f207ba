/* From slices to a picture's stream, in which a zero follows every byte of 255. A byte belongs to
 * the slice in which it begins. */

INLINE uint count_bytes(slice s)
{
    return (s.length + 7 - s.skip) / 8;
}

/* Four of a slice's bytes, from number `first`, with zeros for those beyond its last. */
INLINE uint four_bytes(global const uint *pool, slice s, uint first)
{
    global const uint *at = pool + s.start + first / 4;
    uint bytes = ((ulong)at[0] << 32 | at[1]) << s.skip >> 32, left = count_bytes(s) - first;
    return left < 4 ? bytes & ~(UINT_MAX >> 8 * left) : bytes;
}

/* The top bit of each byte that is 255. */
INLINE uint find_full(uint bytes)
{
    return bytes & ((bytes & 0x7f7f7f7f) + 0x01010101) & 0x80808080;
}

/* Puts the first bits of the slice that starts at `next` behind this one. */
INLINE void append(global uint *pool, slice s, uint next)
{
    ulong placed = (ulong)(pool[next] >> 24) << (56 - s.length % 32);
    pool[s.start + s.length / 32] |= placed >> 32;
    pool[s.start + s.length / 32 + 1] |= placed;
}

INLINE uint stuffed_size(global const uint *pool, slice s)
{
    uint size = count_bytes(s);
    for (uint i = 0; i < count_bytes(s); i += 4)
        size += popcount(find_full(four_bytes(pool, s, i)));
    return size;
}

/* A work-group for each picture, with a run of slices for each work-item. `sizes` gets the words
 * that the pool needs, and then each stream's bytes if it had them. */
kernel IN_GROUPS_OF(JOINERS)
void join_slices(BATCH, global const picture *pictures, global const pool_head *head,
                 global uint *pool, global slice *slices, global uint *sizes)
{
    local uint room[2][PREFIX_ROOM(JOINERS)];
    global const picture *p = pictures + get_group_id(1);
    uint count = head->used <= head->room ? p->slice_count : 0, first, end, bits = 0, bytes = 0;
    share_out(count, &first, &end);
    slices += p->first_slice;
    for (uint i = first; i < end; i++)
        bits += slices[i].length;
    bits = sum_before(bits, room[0]); /* only its low three bits matter */

    for (uint i = first; i < end; i++) {
        slice s = {slices[i].start, slices[i].length, -bits % 8, bytes};
        if (i + 1 < count)
            append(pool, s, slices[i + 1].start);
        slices[i].skip = s.skip;
        slices[i].offset = bytes;
        bits += s.length;
        bytes += stuffed_size(pool, s);
    }
    uint before = sum_before(bytes, room[1]);
    for (uint i = first; i < end; i++)
        slices[i].offset += before;
    if (get_local_id(0) == JOINERS - 1)
        sizes[1 + get_group_id(1)] = before + bytes;
    if (get_local_id(0) == 0 && get_group_id(1) == 0)
        sizes[0] = head->used;
    barrier(CLK_LOCAL_MEM_FENCE); /* PoCL 3 mistranslates a branch after the last one */
}

/* Gathers bytes into words, apart from those that share a word with another slice. */
typedef struct {
    global uchar *start; /* of the first whole word */
    global uchar *next;
    uint word; /* the last four bytes, the latest at the top */
} stuffer;

INLINE void add_byte(stuffer *out, uint byte)
{
    out->word = out->word >> 8 | byte << 24;
    if (out->next < out->start)
        *out->next = byte;
    else if ((size_t)out->next % 4 == 3)
        *(global uint *)(out->next - 3) = out->word;
    out->next++;
}

/* A work-item for each slice, and the pictures along dimension 1. Each stream goes to its place in
 * `starts`. */
kernel IN_GROUPS_OF(STUFFERS)
void stuff(BATCH, global const picture *pictures, global const uint *pool,
           global const slice *slices, global const ulong *starts, global uchar *files)
{
    global const picture *p = pictures + get_group_id(1);
    if (get_global_id(0) >= p->slice_count)
        return;
    slice s = slices[p->first_slice + get_global_id(0)];
    global uchar *to = files + starts[get_group_id(1)] + s.offset;
    stuffer out = {to + -(size_t)to % 4, to, 0};
    for (uint first = 0; first < count_bytes(s); first += 4) {
        uint bytes = four_bytes(pool, s, first);
#pragma unroll
        for (int i = 0; i < 4; i++) {
            if (first + i < count_bytes(s))
                add_byte(&out, byte_of(bytes, 3 - i));
            if (byte_of(bytes, 3 - i) == 255)
                add_byte(&out, 0);
        }
    }
    for (uint back = 1; back <= (size_t)out.next % 4 && out.next > out.start; back++)
        *(out.next - back) = out.word >> (32 - 8 * back);
}
