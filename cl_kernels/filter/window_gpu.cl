/* A window filter on a GPU. A work-group copies a tile and its margins to local memory, and each
 * work-item then takes RUN pixels of one column, whose windows share most of their cells. */
#define RUN (TILE_WIDTH * TILE_HEIGHT / GROUP_SIZE)
#define PLANE ((TILE_HEIGHT + 2 * REACH_Y) * PITCH)
#define SOURCE_PLANE (SEPARABLE ? TILE_HEIGHT * PITCH : PLANE) /* of what `window` reads */

INLINE void stage_tile(local cell *tile, image in, int x, int y, int width, int height)
{
    for (int i = get_local_id(0); i < height * PITCH; i += GROUP_SIZE) {
        if (i % PITCH >= width)
            continue;
        float channel[CHANNELS];
        split_channels(load(in, x + i % PITCH, y + i / PITCH), !RANKED, channel);
#if RANKED
        EACH_CHANNEL
            tile[c * PLANE + i] = rank_of(channel[c]);
#else
        EACH_CHANNEL
            tile[c * PLANE + i] = channel[c];
#endif
    }
}

INLINE float result_at(place_in_tile at, bool filtered)
{
#if RANKED
    return value_of(window(at));
#else
    return filtered ? window(at) : *at;
#endif
}

INLINE void filter_run(place_in_tile at, image out, int x, int y, int rows_left)
{
    float results[RUN][CHANNELS];
    EACH_CHANNEL {
#pragma unroll
        for (int j = 0; j < RUN; j++)
            results[j][c] = result_at(at + c * SOURCE_PLANE + j * PITCH, c < FILTERED_CHANNELS);
    }
#pragma unroll
    for (int j = 0; j < RUN; j++)
        if (j < rows_left)
            store(out, x, y + j, make_pixel(results[j], CHANNELS, LOADED_SAMPLE));
}

IN_GROUPS_OF(GROUP_SIZE)
kernel void filter(BATCH)
{
    local cell tile[CHANNELS * PLANE];
    image in = INPUT(0, get_global_id(1)), out = OUTPUT(get_global_id(1));
    int x, y, across = get_local_id(0) % TILE_WIDTH, down = get_local_id(0) / TILE_WIDTH * RUN;
    if (!find_tile(out.frame, TILE_WIDTH, TILE_HEIGHT, &x, &y))
        return;
    int width = min(TILE_WIDTH, (int)out.frame->width - x);
    int height = min(TILE_HEIGHT, (int)out.frame->height - y),
        rows = (height + RUN - 1) / RUN * RUN;
    x += out.frame->x;
    y += out.frame->y;
    stage_tile(tile, in, x - REACH_X, y - REACH_Y, width + 2 * REACH_X, rows + 2 * REACH_Y);
    barrier(CLK_LOCAL_MEM_FENCE);

#if SEPARABLE
    local cell source[CHANNELS * SOURCE_PLANE];
    for (int i = get_local_id(0); i < rows * PITCH; i += GROUP_SIZE) {
        if (i % PITCH < width + 2 * REACH_X) {
            EACH_CHANNEL
                source[c * SOURCE_PLANE + i] = column(tile + c * PLANE + REACH_Y * PITCH + i);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#else
    place_in_tile source = tile + REACH_Y * PITCH;
#endif

    if (across < width && down < height)
        filter_run(source + down * PITCH + REACH_X + across, out, x + across, y + down,
                   height - down);
    barrier(CLK_LOCAL_MEM_FENCE); /* PoCL 3.1 miscompiles a kernel that ends in that branch */
}
