/* Convolutions on a GPU. */
#if !CPU

/* While one step is multiplied, the others are on their way. The results then take their place,
 * for so many pixels at a time. Only 32 KiB of local memory can be counted on everywhere. */
#define SLABS (NVIDIA_ARCHITECTURE >= 80 ? 3 : 2)
#define RESULT_PIXELS (SLABS == 3 ? GPU_TILE_PIXELS : GPU_TILE_PIXELS / 2)

#define RUNS (TILE_CHANNELS / 4)
#define APART (GPU_TILE_PIXELS / RUNS) /* a work-item's pixels */

INLINE bool is_in_fours(const operand *o)
{
    return o->offset % 4 == 0 && is_packed(o) == PACKS;
}

INLINE float4 fetch_four(global const uchar *at, uint run)
{
    if (PACKS)
        return vloada_half4(run, (global const half *)at);
    return ((global const float4 *)at)[run];
}

INLINE void deposit_four(global uchar *at, uint run, float4 four)
{
    if (PACKS)
        vstorea_half4(four, run, (global half *)at);
    else
        ((global float4 *)at)[run] = four;
}

/* A work-item has the same run of four channels in many pixels, and asks for all that it adds
 * before it waits for any. */
INLINE void clip_runs(global const float *weights, const layer *l, local const spot *spots,
                      uint count, local const float *results, uint first_channel, float low,
                      float high)
{
    uint own = get_local_id(0) % RUNS, run = first_channel / 4 + own;
    uint first = get_local_id(0) / RUNS;
    if (4 * run >= l->width)
        return;
    float4 bias = ((global const float4 *)find_biases(weights, l))[run],
           added[RESULT_PIXELS / APART];
#pragma unroll
    for (int i = 0; i < RESULT_PIXELS / APART; i++)
        added[i] = 0.0f;
    if (l->adds_b) {
#pragma unroll
        for (int i = 0; i < RESULT_PIXELS / APART; i++)
            added[i] = fetch_four(spots[first + i * APART].added, run);
    }
#pragma unroll
    for (int i = 0; i < RESULT_PIXELS / APART; i++) {
        uint p = first + i * APART;
        float4 sum = ((local const float4 *)(results + p * RESULT_ROW))[own] + bias + added[i];
        if (p < count)
            deposit_four(spots[p].out, run, between(sum, low, high));
    }
}

INLINE void conclude_tile(global const float *weights, const layer *l, local const spot *spots,
                          uint count, local const float *results, uint first_channel)
{
    float low, high;
    if (only_clips(l, &low, &high) && l->width % 4 == 0 && is_in_fours(&l->out) &&
        (!l->adds_b || is_in_fours(&l->b))) {
        clip_runs(weights, l, spots, count, results, first_channel, low, high);
        return;
    }
    for (uint i = get_local_id(0); i < count * RUNS; i += GPU_TILE_PIXELS) {
        uint p = i / RUNS, run = i % RUNS;
        spot s = {0, 0, 0, spots[p].out, spots[p].added};
        conclude(weights, l, &s, first_channel + 4 * run,
                 ((local const float4 *)(results + p * RESULT_ROW))[run]);
    }
}

/* A work-group for each tile of pixels and each four panels. Those of one tile are neighbours, so
 * that they find its inputs in the cache. */
kernel IN_GROUPS_OF(GPU_TILE_PIXELS)
void contract(BATCH, NETWORK)
{
    local slab slabs[SLABS];
    local spot spots[GPU_TILE_PIXELS];
    uint tiles = (l.width + TILE_CHANNELS - 1) / TILE_CHANNELS, own = get_local_id(0);
    uint first = (uint)get_group_id(0) / tiles * GPU_TILE_PIXELS;
    uint panel = (uint)get_group_id(0) % tiles * TILE_PANELS;
    uint count = min(count_pixels(instances, &l) - first, (uint)GPU_TILE_PIXELS);
    spots[own] = find_pixel(arena, weights, instances, &l, first + min(own, count - 1));
    barrier(CLK_LOCAL_MEM_FENCE);

    float sums[64];
#pragma unroll
    for (int i = 0; i < 64; i++)
        sums[i] = 0.0f;
    stager next = begin_staging(
        &l, spots, PACKS ? (global const uchar *)halves : (global const uchar *)weights, panel);
    uint steps = (l.length + STEP - 1) / STEP, turn = 0;
#pragma unroll 1
    for (uint left = steps + SLABS - 1; left; left--) {
        await_copies();
        barrier(CLK_LOCAL_MEM_FENCE);
        if (left >= SLABS)
            stage_step(slabs + turn, &next, &l, spots);
        end_copies();
        turn = turn + 1 == SLABS ? 0 : turn + 1;
        if (left <= steps && own / 32 * 32 < count)
            add_step(sums, slabs + turn);
    }
    await_all_copies();
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint done = 0; done < GPU_TILE_PIXELS; done += RESULT_PIXELS) {
        if (own / RESULT_PIXELS == done / RESULT_PIXELS)
            lay_out(sums, (local float *)slabs + own % RESULT_PIXELS / 32 * 32 * RESULT_ROW);
        barrier(CLK_LOCAL_MEM_FENCE);
        conclude_tile(weights, &l, spots + done, min(count - min(count, done), (uint)RESULT_PIXELS),
                      (local const float *)slabs, panel * PANEL);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

#endif
