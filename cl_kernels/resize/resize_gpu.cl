/* Resizing on a GPU. A work-group of eight teams takes a tile of the output, and goes through the
 * inputs that it needs 32 rows at a time, in chunks, so its memory does not depend on the scale.
 * Along the rows a team takes one block and each member a row; down the columns, a column.
 *
 * The host aligns every block's inputs to four, so that they are whole words. A chunk holds samples
 * as memory does, and so is usually wide enough to keep every team busy. */
#define TEAMS 8
#define TEAM 32
#define GROUP_SIZE (TEAM * TEAMS)
#define ROWS TEAM
#define OWN_ROWS (ROWS / TEAMS)                  /* that a team copies */
#define QUAD PIXEL_SIZE(CHANNELS, LOADED_SAMPLE) /* the words that four pixels take */
#define CHUNK ((CHANNELS < 4 ? 144 : 192) / QUAD * 4)
#define PITCH (CHUNK / 4 * QUAD + 1)      /* odd, so that a column lies in as many banks as a row */
#define TURNS ((PITCH + TEAM - 2) / TEAM) /* for a team to copy a row */
#define KEPT (CHANNELS < 4 ? 416 : 240)   /* weights of each axis that fit beside a chunk */

typedef float block_sums[4][CHANNELS];

/* A tile's weights along one axis. The pixels would push them out of the cache, so they are kept in
 * local memory if they fit. */
typedef struct {
    global const float4 *table;
    local float4 *kept;
    int first;
    bool fit;
} axis_weights;

INLINE axis_weights keep_weights(local float4 *kept, global const float4 *table, tile_axis axis)
{
    block last = axis.blocks[axis.count - 1];
    int first = axis.blocks[0].weights, count = last.weights + last.end - last.first - first;
    for (int i = get_local_id(0); i < count && count <= KEPT; i += GROUP_SIZE)
        kept[i] = table[first + i];
    axis_weights weights = {table, kept, first, count <= KEPT};
    return weights;
}

INLINE block block_if(bool wanted, tile_axis axis, int index)
{
    block none = {0};
    return wanted && index < axis.count ? axis.blocks[index] : none;
}

/* What lies beyond the image has no weight. All the loads come first, so as to wait only once. */
INLINE void copy_chunk(local uint *staged, image in, int left, int top, int quads, int height)
{
    global const frame *f = in.frame;
    int x = get_local_id(0) % TEAM, y = get_local_id(0) / TEAM * OWN_ROWS;
    int count = min(quads * QUAD, (int)(f->stride / 4 - (left - f->x) / 4 * QUAD)) - x;
    if (y >= height)
        return;
    uint words[OWN_ROWS][TURNS];
#pragma unroll
    for (int i = 0; i < OWN_ROWS; i++) {
        int row = min(top + y + i, (int)(f->y + f->height) - 1);
        global const uint *from = (global const uint *)(in.data + byte_offset(in, left, row)) + x;
#pragma unroll
        for (int turn = 0; turn < TURNS; turn++)
            words[i][turn] = turn * TEAM < count ? from[turn * TEAM] : 0;
    }
#pragma unroll
    for (int i = 0; i < OWN_ROWS * TURNS; i++)
        if (x + i % TURNS * TEAM < PITCH)
            staged[(y + i / TURNS) * PITCH + x + i % TURNS * TEAM] = words[i / TURNS][i % TURNS];
}

INLINE void load_chunk(local uint *staged, image in, int left, int top, int quads, int height)
{
    for (int y = get_local_id(0) / TEAM; y < height; y += TEAMS) {
        for (int quad = get_local_id(0) % TEAM; quad < quads; quad += TEAM) {
            uint words[QUAD] = {0};
#pragma unroll
            for (int i = 0; i < 4; i++) {
                pixel p = load(in, left + 4 * quad + i, top + y);
                EACH_CHANNEL
                    pack(words, i * CHANNELS + c, channel_of(&p, c, CHANNELS), LOADED_SAMPLE);
            }
#pragma unroll
            for (int i = 0; i < QUAD; i++)
                staged[y * PITCH + quad * QUAD + i] = words[i];
        }
    }
}

/* Four inputs: pixels as they were staged, or else sums from four rows. */
INLINE void add_four(block_sums sums, const float4 *weights, local const uint *at, bool along_row)
{
    uint words[QUAD];
#pragma unroll
    for (int i = 0; i < QUAD * along_row; i++)
        words[i] = at[i];
#pragma unroll
    for (int i = 0; i < 4; i++) {
        float own[] = {weights[i].x, weights[i].y, weights[i].z, weights[i].w}, channel[CHANNELS];
        EACH_CHANNEL
            channel[c] = along_row ? unpack(words, i * CHANNELS + c, LOADED_SAMPLE)
                                   : as_float(at[i * PITCH + c]);
        if (along_row)
            split_summands(make_pixel(channel, CHANNELS, LOADED_SAMPLE), channel);
        accumulate(sums, own, channel);
    }
}

/* Adds those of a block's inputs that are staged, from `first` on. */
INLINE void add_to_block(block_sums sums, block b, axis_weights all, local const uint *staged,
                         int first, bool along_row)
{
    int start = max(b.first, first), end = min(b.end, first + (along_row ? CHUNK : ROWS));
    int step = along_row ? QUAD : 4 * PITCH;
    int entry = b.weights + (start - b.first);
    staged += (start - first) / 4 * step;
    if (all.fit) {
#pragma unroll 1
        for (local const float4 *w = all.kept + (entry - all.first); start < end;
             start += 4, w += 4, staged += step) {
            float4 weights[] = {w[0], w[1], w[2], w[3]};
            add_four(sums, weights, staged, along_row);
        }
        return;
    }
#pragma unroll 1
    for (global const float4 *w = all.table + entry; start < end;
         start += 4, w += 4, staged += step) {
        float4 weights[] = {w[0], w[1], w[2], w[3]};
        add_four(sums, weights, staged, along_row);
    }
}

/* Leaves in `staged` the rows from `top`, as floats and at the output's width. */
INLINE void resize_rows(local uint *staged, image in, int top, int height, tile_axis across,
                        axis_weights weights)
{
    int team = get_local_id(0) / TEAM, y = get_local_id(0) % TEAM;
    bool busy = y < height && team < across.count;
    bool plain = !FUSED_LOAD && (in.frame->stride | in.frame->x | in.frame->y) % 4 == 0;
    block own = block_if(busy, across, team);
    block_sums sums = {0};
    for (int left = across.first; left < across.end; left += CHUNK) {
        int quads = min(across.end - left, CHUNK) / 4;
        if (plain)
            copy_chunk(staged, in, left, top, quads, height);
        else
            load_chunk(staged, in, left, top, quads, height);
        barrier(CLK_LOCAL_MEM_FENCE);
        add_to_block(sums, own, weights, staged + y * PITCH, left, true);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (!busy)
        return;
#pragma unroll
    for (int j = 0; j < 4; j++) {
        clamp_between_passes(sums[j]);
        EACH_CHANNEL
            staged[y * PITCH + (team * 4 + j) * CHANNELS + c] = as_uint(sums[j][c]);
    }
}

IN_GROUPS_OF(GROUP_SIZE)
kernel void resize(BATCH, global const float4 *table)
{
    local uint staged[ROWS * PITCH];
    local float4 kept[2 * KEPT];
    image in = INPUT(0, get_global_id(1)), out = OUTPUT(get_global_id(1));
    int x, y, team = get_local_id(0) / TEAM, column = get_local_id(0) % TEAM;
    if (!find_tile(out.frame, TILE_WIDTH, TILE_HEIGHT, &x, &y))
        return;
    global const block *blocks = (global const block *)table;
    global const axes *own = (global const axes *)table + get_global_id(1);
    tile_axis across = axis_of_tile(blocks + own->across, x, TILE_WIDTH, out.frame->width);
    tile_axis down = axis_of_tile(blocks + own->down, y, TILE_HEIGHT, out.frame->height);
    axis_weights across_weights = keep_weights(kept, table, across);
    axis_weights down_weights = keep_weights(kept + KEPT, table, down);
    x += column;
    y += team * 4;
    block own_rows = block_if(x < (int)out.frame->width, down, team);

    block_sums sums = {0};
    for (int top = down.first; top < down.end; top += ROWS) {
        resize_rows(staged, in, top, min(down.end - top, ROWS), across, across_weights);
        barrier(CLK_LOCAL_MEM_FENCE);
        add_to_block(sums, own_rows, down_weights, staged + column * CHANNELS, top, false);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll
    for (int j = 0; j < 4; j++)
        if (x < (int)out.frame->width && y + j < (int)out.frame->height)
            store(out, out.frame->x + x, out.frame->y + y + j, pixel_of_sums(sums[j]));
}
