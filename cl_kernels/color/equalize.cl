/* Counting the levels of luma, and then shifting each pixel by what the host made of the counts.
 *
 * A launch is for one item, and is split as tiles.cl says. */

#define DEEP (LOADED_SAMPLE != U8)

INLINE table_index level_of(real value)
{
    if (LOADED_SAMPLE == F32)
        value = NEAREST(table_clamp(value, 0.0f, 1.0f) * 65535.0f);
    return TO_INDEX(value);
}

/* BT.601 in 15 bits, which leaves no doubt about the level. */
INLINE table_index luma_level(const pixel *p)
{
    if (LOADED_CHANNELS < 3)
        return level_of(p->r);
    return (level_of(p->r) * 9798 + level_of(p->g) * 19235 + level_of(p->b) * 3735 + 16384) >> 15;
}

/* Neighbours often share a level, so they count in different copies and need not wait. The levels
 * of a deep image are too many for local memory, but for the same reason they seldom collide. */
#define COPIES 4
#define UNSEEN -1

INLINE void tally(global uint *counts, local uint *copies, int level, uint turn)
{
    if (HAS_ALPHA(LOADED_CHANNELS) && level == UNSEEN)
        return;
    if (DEEP)
        atomic_inc(counts + level);
    else if (CPU)
        copies[level * COPIES + turn % COPIES]++;
    else
        atomic_inc(copies + level * COPIES + turn % COPIES);
}

kernel void count(BATCH, uint item, global uint *counts)
{
    local uint copies[256 * COPIES];
    image in = INPUT(0, item);
    for (int i = get_local_id(0); i < 256 * COPIES && !DEEP; i += get_local_size(0))
        copies[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (walk at = begin_walk(in.frame); at.y < at.bottom; advance(&at)) {
        table_index levels[RUN];
        EACH_OF_RUN (i, at) {
            pixel p = load(in, at.x + i * LANES, at.y);
            levels[i] = p.a > 0.0f ? luma_level(&p) : UNSEEN;
        }
#pragma unroll 4
        for (int i = 0; i < RUN * LANES; i++)
            if (at.x + i < at.right)
                tally(counts, copies, ((int *)levels)[i], CPU ? i : get_local_id(0));
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int level = get_local_id(0); level < 256 && !DEEP; level += get_local_size(0)) {
        uint sum = 0;
        for (int copy = 0; copy < COPIES; copy++)
            sum += copies[level * COPIES + copy];
        if (sum)
            atomic_add(counts + level, sum);
    }
}

kernel void shift(BATCH, uint item, global const float *shifts)
{
    image in = INPUT(0, item), out = OUTPUT(item);
    for (walk at = begin_walk(in.frame); at.y < at.bottom; advance(&at)) {
        pixel run[RUN];
        load_run(in, at, run);
        EACH_OF_RUN (i, at) {
            real by = table_gather(shifts, luma_level(run + i));
            run[i].r += by;
            run[i].g += by;
            run[i].b += by;
        }
        store_run(out, at, run);
    }
}
