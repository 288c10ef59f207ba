/* From blocks, whose places are known, to planes of samples.
 *
 * libjpeg-turbo's SIMD code keeps 16 bits between its passes, and saturates where its C code wraps.
 * Neither happens while a block's energy and its samples are within these limits, which no picture
 * comes near. Beyond them the host decides. */
enum {
    MOST_NORM = 4000, /* the root of the sum of the coefficients' squares */
    HEADROOM = 384,   /* below level 0, and above 255 */
};

/* A work-item's coefficients lie in eight rows of local memory, between those of the others. */
#define ROW_STEP (8 * BLOCKS_IN_GROUP)

INLINE int dequantize(int value, uint quantizer, uint *energy)
{
    int coefficient = clamp(value * (int)quantizer, -MOST_NORM, (int)MOST_NORM);
    *energy += coefficient * coefficient;
    return coefficient;
}

/* Returns the energy. `steps` has the quantizer and the place for each coefficient in turn. */
INLINE uint read_block(global const uchar *stream, block from, int side, local const ushort *table,
                       local const uint *steps, local short *coefficients)
{
    uint energy = 0;
#pragma unroll
    for (int row = 0; row < 8; row++)
        *(local uint4 *)(coefficients + row * ROW_STEP) = 0;
    coefficients[0] =
        dequantize(clamp(from.dc, -MOST_NORM, (int)MOST_NORM), steps[0] >> 16, &energy);
    reader in = read_from(stream, from.position);
    for (uint k = 0; k < 63 && side > 1;) {
        symbol next = read_symbol(&in, table);
        k += next.advance;
        if (k <= 63)
            coefficients[steps[k] & 0xffff] = dequantize(next.value, steps[k] >> 16, &energy);
    }
    return energy;
}

INLINE uint four_levels(const int *v, int count)
{
    uint word = 0;
#pragma unroll
    for (int i = 0; i < count; i++)
        word |= (uint)(clamp(v[i], (int)HEADROOM, HEADROOM + 255) - HEADROOM) << 8 * i;
    return word;
}

/* False if a sample is out of bounds. */
INLINE bool transform(local const short *coefficients, int side, global uchar *to, uint pitch)
{
    int v[64], bounds = 0;
#pragma unroll
    for (int row = 0; row < 8; row++) {
        uint4 pairs = *(local const uint4 *)(coefficients + row * ROW_STEP);
        uint words[4] = {pairs.x, pairs.y, pairs.z, pairs.w};
#pragma unroll
        for (int i = 0; i < 8; i++)
            v[8 * row + i] = (short)(words[i / 2] >> i % 2 * 16);
    }
#pragma unroll
    for (int column = 0; column < 8; column++)
        inverse(v + column, 8, side, 11, 0);
#pragma unroll
    for (int row = 0; row < side; row++, to += pitch) {
        int *line = v + 8 * row;
        inverse(line, 1, side, 18, 128 + HEADROOM);
#pragma unroll
        for (int i = 0; i < side; i++)
            bounds |= line[i];
        if (side == 8)
            *(global uint2 *)to = (uint2)(four_levels(line, 4), four_levels(line + 4, 4));
        else if (side == 4)
            *(global uint *)to = four_levels(line, 4);
        else if (side == 2)
            *(global ushort *)to = four_levels(line, 2);
        else
            *to = four_levels(line, 1);
    }
    return (uint)bounds < 256 + 2 * HEADROOM;
}

INLINE block find_block(global const scan *s, global const plane *p, global const block *blocks,
                        uint x, uint y)
{
    uint wide = p->across / 2, tall = p->down / 2;
    uint mcu = (y >> tall) * s->mcus_across + min(x >> wide, s->mcus_across - 1);
    uint slot = p->first_slot + (y & tall) * p->across + (x & wide);
    return blocks[s->first_block + mcu * s->slots + slot];
}

/* A work-item for each block, row by row, and the scans along dimension 1. A work-group keeps to
 * one plane. Coefficients go from the stream to the transform without leaving the chip. */
kernel IN_GROUPS_OF(BLOCKS_IN_GROUP)
void decode_blocks(BATCH, DECODING, global const block *blocks, global uchar *samples)
{
    local uint4 table[TABLE_WORDS], rows[8 * BLOCKS_IN_GROUP];
    local uint steps[64];
    global const scan *s = scans + get_group_id(1);
    global const plane *p = s->planes;
    uint group = get_group_id(0), own = get_local_id(0);
    for (int c = 1; c < OUTPUT_CHANNELS; c++)
        p += group >= s->planes[c].first_group;
    bool busy = group < s->group_count && !s->broken, sound = !s->broken;
    if (busy)
        fetch_table(table, INDEX(p->tables[1]));
    if (busy && own < 64)
        steps[own] =
            (uint)p->quantizer[zigzag[own]] << 16 | (zigzag[own] / 8 * ROW_STEP + zigzag[own] % 8);
    barrier(CLK_LOCAL_MEM_FENCE);

    uint number = (group - p->first_group) * BLOCKS_IN_GROUP + own;
    if (busy && number < p->blocks_across * s->mcus_down * p->down) {
        uint x = number % p->blocks_across, y = number / p->blocks_across;
        uint side = p->side, pitch = p->pitch;
        local short *coefficients = (local short *)(rows + own);
        uint energy = read_block(streams + s->stream, find_block(s, p, blocks, x, y), side,
                                 (local const ushort *)table, steps, coefficients);
        global uchar *to = samples + p->offset + ((ulong)y * pitch + x) * side;
        sound =
            energy < MOST_NORM * MOST_NORM && (side == 8   ? transform(coefficients, 8, to, pitch)
                                               : side == 4 ? transform(coefficients, 4, to, pitch)
                                               : side == 2 ? transform(coefficients, 2, to, pitch)
                                                           : transform(coefficients, 1, to, pitch));
    }
    if (!sound)
        atomic_or(&OUTPUT_FRAME(get_group_id(1))->status, 1);
    barrier(CLK_LOCAL_MEM_FENCE);
}
