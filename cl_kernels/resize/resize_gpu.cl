/* Resizing on a GPU. A work-group of eight teams of 32 takes a tile of the output, and goes through
 * the inputs that it needs 32 rows at a time, in chunks, so its memory does not depend on the
 * scale. Along the rows a team takes one block and each member a row; down the columns, a column.
 *
 * A chunk holds its pixels packed, so that it is usually wide enough to keep every team busy. */
#define TEAM 32
#define TEAMS 8
#define WORDS ((PIXEL_SIZE(CHANNELS, LOADED_SAMPLE) + 3) / 4) /* of a packed pixel */
#define CHUNK (192 / WORDS)
#define PITCH (CHUNK * WORDS + 1) /* odd, so that a column lies in as many banks as a row */

INLINE block block_if(bool wanted, tile_axis axis, int index)
{
    block none = {0};
    return wanted && index < axis.count ? axis.blocks[index] : none;
}

INLINE void stage_pixel(local uint *at, pixel p)
{
    uint words[WORDS] = {0};
    EACH_CHANNEL
        pack(words, c, channel_of(&p, c, CHANNELS), LOADED_SAMPLE);
#pragma unroll
    for (int i = 0; i < WORDS; i++)
        at[i] = words[i];
}

/* Eight work-items share a row, and take four pixels at a time. */
INLINE void stage(local uint *staged, image in, int left, int top, int width, int height)
{
    int x = get_local_id(0) % TEAMS * 4, y = get_local_id(0) / TEAMS;
    if (y >= height)
        return;
    staged += y * PITCH;
    width = min(width, CHUNK);
    int in_row = in.frame->x + in.frame->width - left;
    int quick = x < width && in_words(in, left + x) ? min(width, in_row - 3) : 0;
#pragma unroll 3
    for (; x < quick; x += 4 * TEAMS) {
        pixel four[4];
        load_four(in, left + x, top + y, four);
#pragma unroll
        for (int i = 0; i < 4; i++)
            stage_pixel(staged + (x + i) * WORDS, four[i]);
    }
    for (; x < width; x += 4 * TEAMS) {
#pragma unroll
        for (int i = 0; i < 4; i++)
            stage_pixel(staged + (x + i) * WORDS, load(in, left + x + i, top + y));
    }
}

INLINE void read_staged(local const uint *at, bool packed, float *channel)
{
    uint words[CHANNELS];
#pragma unroll
    for (int i = 0; i < (packed ? WORDS : CHANNELS); i++)
        words[i] = at[i];
    EACH_CHANNEL
        channel[c] = unpack(words, c, packed ? LOADED_SAMPLE : F32);
    if (packed)
        split_summands(make_pixel(channel, CHANNELS, LOADED_SAMPLE), channel);
}

/* Adds those of a block's inputs that are among the `count` from `first`, which lie `step` apart.
 */
INLINE void add_to_block(float sums[4][CHANNELS], block b, global const float4 *table,
                         local const uint *staged, int first, int count, int step, bool packed)
{
    int start = max(b.first, first), length = min(b.end, first + count) - start;
#pragma unroll 4
    for (int i = 0; i < length; i++) {
        float4 four = table[b.weights + (start - b.first) + (size_t)i];
        float weights[] = {four.x, four.y, four.z, four.w}, channel[CHANNELS];
        read_staged(staged + (start - first + i) * step, packed, channel);
        accumulate(sums, weights, channel);
    }
}

/* Leaves in `staged` the rows from `top`, as floats and at the output's width. */
INLINE void resize_rows(local uint *staged, image in, int top, int height, tile_axis across,
                        global const float4 *table)
{
    int team = get_local_id(0) / TEAM;
    local uint *row = staged + get_local_id(0) % TEAM * PITCH;
    bool busy = get_local_id(0) % TEAM < height && team < across.count;
    block own = block_if(busy, across, team);
    float sums[4][CHANNELS] = {0};
    for (int left = across.first & ~3; left < across.end; left += CHUNK) {
        stage(staged, in, left, top, across.end - left, height);
        barrier(CLK_LOCAL_MEM_FENCE);
        add_to_block(sums, own, table, row, left, CHUNK, WORDS, true);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (!busy)
        return;
#pragma unroll
    for (int j = 0; j < 4; j++) {
        clamp_between_passes(sums[j]);
        EACH_CHANNEL
            row[(team * 4 + j) * CHANNELS + c] = as_uint(sums[j][c]);
    }
}

IN_GROUPS_OF(TEAM *TEAMS)
kernel void resize(BATCH, global const float4 *table)
{
    local uint staged[TEAM * PITCH];
    image in = INPUT(0, get_global_id(1)), out = OUTPUT(get_global_id(1));
    int x, y, team = get_local_id(0) / TEAM, column = get_local_id(0) % TEAM;
    if (!find_tile(out.frame, TILE_WIDTH, TILE_HEIGHT, &x, &y))
        return;
    global const block *blocks = (global const block *)table;
    global const axes *own = (global const axes *)table + get_global_id(1);
    tile_axis across = axis_of_tile(blocks + own->across, x, TILE_WIDTH, out.frame->width);
    tile_axis down = axis_of_tile(blocks + own->down, y, TILE_HEIGHT, out.frame->height);
    x += column;
    y += team * 4;
    bool inside = x < (int)out.frame->width;

    float sums[4][CHANNELS] = {0};
    for (int top = down.first; top < down.end; top += TEAM) {
        resize_rows(staged, in, top, down.end - top, across, table);
        barrier(CLK_LOCAL_MEM_FENCE);
        add_to_block(sums, block_if(inside, down, team), table, staged + column * CHANNELS, top,
                     TEAM, PITCH, false);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll
    for (int j = 0; j < 4; j++)
        if (inside && y + j < (int)out.frame->height)
            store(out, out.frame->x + x, out.frame->y + y + j, pixel_of_sums(sums[j]));
}
