/* Resizing on a GPU. A work-group of eight teams of 32 takes a tile of the output, and goes through
 * the inputs that it needs 32 rows at a time, in chunks, so its memory does not depend on the
 * scale. Along the rows a team takes one block and each member a row; down the columns, a column.
 */
#define TEAM 32
#define TEAMS 8
#define DOWN_BLOCKS (TILE_HEIGHT / 4 / TEAMS) /* for each team */
#define CHUNK (CHANNELS == 4 ? 32 : 64)
#define ROWS (CHUNK / 4 / TEAMS)
#define PITCH (CHUNK + 1) /* so that a column lies in as many banks as a row */
#define PLANE (TEAM * PITCH)

INLINE block block_if(bool wanted, tile_axis axis, int index)
{
    block none = {0};
    return wanted && index < axis.count ? axis.blocks[index] : none;
}

INLINE void stage_pixel(local float *at, pixel p)
{
    float channel[CHANNELS];
    split_summands(p, channel);
    EACH_CHANNEL
        at[c * PLANE] = channel[c];
}

/* Each work-item takes four pixels of a row or two. */
INLINE void stage(local float *staged, image in, int left, int top, int width, int height)
{
    int x = get_local_id(0) % (CHUNK / 4) * 4, y = get_local_id(0) / (CHUNK / 4) * ROWS;
    if (x >= width || y >= height)
        return;
    staged += y * PITCH + x;
    if (!in_words(in, left + x)) {
#pragma unroll 4
        for (int i = 0; i < 4 * ROWS; i++)
            stage_pixel(staged + i / 4 * PITCH + i % 4,
                        load(in, left + x + i % 4, top + y + i / 4));
        return;
    }
    pixel pixels[4 * ROWS];
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        load_four(in, left + x, top + y + row, pixels + 4 * row);
#pragma unroll
    for (int i = 0; i < 4 * ROWS; i++)
        stage_pixel(staged + i / 4 * PITCH + i % 4, pixels[i]);
}

/* Leaves in `staged` the rows from `top`, at the output's width. */
INLINE void resize_rows(local float *staged, image in, int top, int height, tile_axis across,
                        global const float4 *table)
{
    int team = get_local_id(0) / TEAM;
    local float *row = staged + get_local_id(0) % TEAM * PITCH;
    bool busy = get_local_id(0) % TEAM < height && team < across.count;
    block own = block_if(busy, across, team);
    float sums[4][CHANNELS] = {0};
    for (int left = across.first & ~3; left < across.end; left += CHUNK) {
        stage(staged, in, left, top, across.end - left, height);
        barrier(CLK_LOCAL_MEM_FENCE);
        accumulate(sums, own, table, row, left, CHUNK, 1, PLANE);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (!busy)
        return;
#pragma unroll
    for (int j = 0; j < 4; j++) {
        clamp_between_passes(sums[j]);
        EACH_CHANNEL
            row[c * PLANE + team * 4 + j] = sums[j][c];
    }
}

kernel void resize(BATCH, global const float4 *table)
{
    local float staged[CHANNELS * PLANE];
    image in = INPUT(0, get_global_id(1)), out = OUTPUT(get_global_id(1));
    int x, y, team = get_local_id(0) / TEAM, column = get_local_id(0) % TEAM;
    if (!find_tile(out.frame, TILE_WIDTH, TILE_HEIGHT, &x, &y))
        return;
    global const block *blocks = (global const block *)table;
    global const axes *own = (global const axes *)table + get_global_id(1);
    tile_axis across = axis_of_tile(blocks + own->across, x, TILE_WIDTH, out.frame->width);
    tile_axis down = axis_of_tile(blocks + own->down, y, TILE_HEIGHT, out.frame->height);

    float sums[DOWN_BLOCKS][4][CHANNELS] = {0};
    for (int top = down.first; top < down.end; top += TEAM) {
        resize_rows(staged, in, top, down.end - top, across, table);
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int b = 0; b < DOWN_BLOCKS; b++)
            accumulate(sums[b], block_if(column < 4 * across.count, down, b * TEAMS + team), table,
                       staged + column, top, TEAM, PITCH, PLANE);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll
    for (int i = 0; i < DOWN_BLOCKS * 4; i++) {
        int row = y + (i / 4 * TEAMS + team) * 4 + i % 4;
        if (x + column < out.frame->width && row < out.frame->height)
            store(out, out.frame->x + x + column, out.frame->y + row,
                  pixel_of_sums(sums[i / 4][i % 4]));
    }
}
