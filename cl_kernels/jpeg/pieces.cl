/* Finding where every block begins, and its DC value, in parallel.
 *
 * A Huffman decoder that starts in the wrong state soon falls in step with the right one. So each
 * piece is decoded from a guess, and again if that is not the state in which the piece before it
 * ends. Once all agree, prefix sums give each piece its first block and its DC predictions. */

/* The index begins with the scans, and goes on with their tables and intervals. */
#define DECODING global scan *scans, global const uchar *streams
#define INDEX(offset) ((global const uchar *)scans + (offset))

enum {
    BLOCKS = 3,          /* among a piece's sums */
    MOST_LEFT_OVER = 256 /* bits after the last block; the host judges more */
};

typedef struct {
    global const uchar *stream;
    global const interval *intervals;
    local const ushort *tables;
    uint interval_count, piece_length, slots, owners;
} decoder;

/* Every work-item must call this. */
INLINE decoder open_decoder(DECODING, global const scan *s, uint slots, local uint4 *tables)
{
    for (int i = 0; i < 2 * OUTPUT_CHANNELS && s->piece_count; i++)
        fetch_table(tables + i * TABLE_WORDS, INDEX(s->planes[i / 2].tables[i % 2]));
    barrier(CLK_LOCAL_MEM_FENCE);
    decoder d = {streams + s->stream,
                 (global const interval *)INDEX(s->intervals),
                 (local const ushort *)tables,
                 s->interval_count,
                 s->piece_length,
                 slots,
                 s->owners};
    return d;
}

typedef struct {
    global const interval *within;
    uint start, end;
    bool is_last; /* of its interval */
} extent;

INLINE extent find_piece(const decoder *d, uint number)
{
    global const interval *within = d->intervals;
    for (uint count = d->interval_count; count > 1; count -= count / 2)
        within += within[count / 2].first_piece <= number ? count / 2 : 0;
    uint start = within->start + (number - within->first_piece) * d->piece_length;
    extent found = {within, start, min(start + d->piece_length, within[1].start),
                    number + 1 == within[1].first_piece};
    return found;
}

/* Decodes the symbols that begin before `end`, and adds them to `sums`. If it `records`, it stops
 * at block number `last_block` too, and gives false for a symbol that makes no sense. */
INLINE bool walk(const decoder *d, state *at, uint end, uint *sums, bool records,
                 global block *blocks, uint last_block)
{
    reader in = read_from(d->stream, at->position);
    uint slot = at->phase / 64, k = at->phase % 64, owner = d->owners >> 2 * slot & 3;
    bool sound = true;
    while (in.position < end && (!records || sums[BLOCKS] < last_block)) {
        symbol next = read_symbol(&in, d->tables + (2 * owner + (k > 0)) * TABLE_ENTRIES);
        if (k == 0) {
#pragma unroll
            for (int c = 0; c < OUTPUT_CHANNELS; c++)
                sums[c] += owner == c ? next.value : 0;
            block found = {in.position, owner == 0 ? sums[0] : owner == 1 ? sums[1] : sums[2]};
            if (records)
                blocks[sums[BLOCKS]] = found;
        }
        k += next.advance;
        if (k >= 64) {
            sound &= k == 64 || next.advance == END_OF_BLOCK;
            k = 0;
            slot = slot + 1 < d->slots ? slot + 1 : 0;
            owner = d->owners >> 2 * slot & 3;
            sums[BLOCKS]++;
        }
    }
    at->position = in.position;
    at->phase = 64 * slot + k;
    return sound;
}

/* Nothing depends on what an interval's last piece holds, so it is passed over. */
INLINE state follow(const decoder *d, const extent *place, state entry, global piece *result)
{
    piece p = {entry, entry, {0, 0, 0, 0}};
    state restart = {place->end, 0};
    if (place->is_last)
        p.exit = restart;
    else
        walk(d, &p.exit, place->end, p.sums, false, 0, 0);
    *result = p;
    return p.exit;
}

/* A work-item for each piece, and the scans along dimension 1. */
kernel IN_GROUPS_OF(PIECES_IN_GROUP)
void guess(BATCH, DECODING, global piece *pieces)
{
    local uint4 lookups[2 * OUTPUT_CHANNELS * TABLE_WORDS];
    global const scan *s = scans + get_group_id(1);
    decoder d = open_decoder(scans, streams, s, s->evident_slots, lookups);
    uint number = get_global_id(0), unused[4] = {0, 0, 0, 0};
    if (number < s->piece_count) {
        extent place = find_piece(&d, number);
        uint run_up = place.is_last ? 0 : min(s->run_up, place.start - place.within->start);
        state entry = {place.start - run_up, 0};
        walk(&d, &entry, place.start, unused, false, 0, 0);
        follow(&d, &place, entry, pieces + s->first_piece + number);
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* PoCL 3 mistranslates a branch after the last one */
}

INLINE bool same_state(state a, state b)
{
    return a.position == b.position && a.phase == b.phase;
}

/* Makes a run of pieces follow from `before`, and returns how it ends. Skipping is a loop of its
 * own, so that work-items in lockstep decode their different pieces at the same time. */
INLINE state mend(const decoder *d, global piece *pieces, uint number, uint end, state before)
{
    while (number < end) {
        while (number < end && same_state(pieces[number].entry, before))
            before = pieces[number++].exit;
        if (number < end) {
            extent place = find_piece(d, number);
            before = follow(d, &place, before, pieces + number++);
        }
    }
    return before;
}

INLINE void add_up(global piece *pieces, uint first, uint end, local uint *room)
{
    for (int i = 0; i < 4; i++) {
        uint sum = 0;
        for (uint number = first; number < end; number++)
            sum += pieces[number].sums[i];
        sum = sum_before(sum, room);
        for (uint number = first; number < end; number++) {
            uint own = pieces[number].sums[i];
            pieces[number].sums[i] = sum;
            sum += own;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

/* A work-group for each scan, with a run of pieces for each work-item. Every round settles one run
 * at the least; a long stream that will not fall in step is left to the host. */
kernel IN_GROUPS_OF(REPAIRERS)
void repair(BATCH, DECODING, global piece *pieces)
{
    local uint4 lookups[2 * OUTPUT_CHANNELS * TABLE_WORDS];
    local uint room[PREFIX_ROOM(REPAIRERS)], rounds_needed;
    local state ends[REPAIRERS + 1];
    global scan *s = scans + get_group_id(1);
    uint own = get_local_id(0), first, end;
    share_out(s->piece_count, &first, &end);
    pieces += s->first_piece;
    state zero = {0, 0};
    ends[own + 1] = first < end ? pieces[end - 1].exit : zero;
    if (own == 0) {
        ends[0] = zero;
        rounds_needed = 1;
    }
    decoder d = open_decoder(scans, streams, s, s->evident_slots, lookups);

    for (uint round = 0; round < min(rounds_needed, s->most_rounds); round++) {
        state before = ends[own];
        barrier(CLK_LOCAL_MEM_FENCE);
        state after = mend(&d, pieces, first, end, before);
        if (first < end && !same_state(after, ends[own + 1])) {
            ends[own + 1] = after;
            atomic_max(&rounds_needed, round + 2);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (own == 0 && rounds_needed > s->most_rounds)
        s->broken = 1;
    add_up(pieces, first, end, room);
}

/* Split like repair, and for the scans that it followed without slots. Its counts of blocks tell
 * the slots now, and with them which plane each DC difference belongs to. */
kernel IN_GROUPS_OF(REPAIRERS)
void assign_slots(BATCH, DECODING, global piece *pieces)
{
    local uint4 lookups[2 * OUTPUT_CHANNELS * TABLE_WORDS];
    local uint room[PREFIX_ROOM(REPAIRERS)];
    global const scan *s = scans + get_group_id(1);
    uint first, end;
    share_out(s->evident_slots < s->slots ? s->piece_count : 0, &first, &end);
    pieces += s->first_piece;
    decoder d = open_decoder(scans, streams, s, s->slots, lookups);
    state at = {0, 0};
    if (first < end) {
        global const piece *opening = pieces + find_piece(&d, first).within->first_piece;
        at = pieces[first].entry;
        at.phase += (pieces[first].sums[BLOCKS] - opening->sums[BLOCKS]) % s->slots * 64;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    for (uint number = first; number < end; number++) {
        extent place = find_piece(&d, number);
        at = follow(&d, &place, at, pieces + number);
    }
    add_up(pieces, first, end, room);
}

/* False unless the piece is sound, and its interval's blocks end with that interval's bits. */
INLINE bool record_piece(const decoder *d, global const scan *s, global const piece *pieces,
                         uint number, global block *blocks)
{
    extent place = find_piece(d, number);
    uint sums[4], first_block = (place.within - d->intervals) * s->interval_blocks;
    uint last_block = min(s->interval_blocks, s->block_count - first_block);
#pragma unroll
    for (int i = 0; i < 4; i++)
        sums[i] = pieces[number].sums[i] - pieces[place.within->first_piece].sums[i];
    if (sums[BLOCKS] >= last_block)
        return true;
    state at = pieces[number].entry;
    if (!walk(d, &at, place.end, sums, true, blocks + first_block, last_block))
        return false;
    uint left_over = place.within[1].start - at.position; /* vast if the blocks needed more */
    return sums[BLOCKS] < last_block ? !place.is_last : left_over <= MOST_LEFT_OVER;
}

/* A work-item for each piece, and the scans along dimension 1. */
kernel IN_GROUPS_OF(PIECES_IN_GROUP)
void record(BATCH, DECODING, global const piece *pieces, global block *blocks)
{
    local uint4 lookups[2 * OUTPUT_CHANNELS * TABLE_WORDS];
    global scan *s = scans + get_group_id(1);
    decoder d = open_decoder(scans, streams, s, s->slots, lookups);
    uint number = get_global_id(0);
    if (number < s->piece_count &&
        !record_piece(&d, s, pieces + s->first_piece, number, blocks + s->first_block))
        atomic_or(&s->broken, 1);
    barrier(CLK_LOCAL_MEM_FENCE);
}
