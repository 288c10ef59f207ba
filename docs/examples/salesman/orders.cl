/* Trying every order in which ten cities can follow city 0.
 *
 * An order is a number whose digits, in bases 10 down to 1, say which of the remaining cities comes
 * next. A candidate has a tour's length above its order, so the least candidate is the answer. */
#define GROUP (CPU ? 1 : 256)
#define CITIES 11
#define OTHER_CITIES 0xa987654321UL /* four bits each */
#define BEGINNINGS 604800           /* orders of all but the last three */
#define SHARES 64                   /* work-groups for a map */

static inline uint next_city(ulong *remaining, uint *order, uint count)
{
    uint shift = *order % count * 4, city = *remaining >> shift & 15;
    *order /= count;
    *remaining = (*remaining & ((1UL << shift) - 1)) | *remaining >> (shift + 4) << shift;
    return city;
}

#define LEG(from, to) distances[(from)*CITIES + (to)]
#define TRY_ENDING(ending, x, y, z) \
    best = min(best, (ulong)(length + LEG(last, x) + LEG(x, y) + LEG(y, z) + LEG(z, 0)) << 32 | \
                         (beginning + (ending)*BEGINNINGS))

/* Stores the best candidate of this work-group's share. `bests` has one for each work-item. */
static inline void search_share(local const int *distances, local ulong *bests,
                                global ulong *candidates)
{
    ulong best = ULONG_MAX;
    for (uint beginning = get_global_id(0); beginning < BEGINNINGS; beginning += SHARES * GROUP) {
        ulong remaining = OTHER_CITIES;
        uint order = beginning, last = 0, length = 0;
#pragma unroll
        for (uint count = CITIES - 1; count > 3; count--) {
            uint city = next_city(&remaining, &order, count);
            length += LEG(last, city);
            last = city;
        }
        uint a = remaining & 15, b = remaining >> 4 & 15, c = remaining >> 8;
        TRY_ENDING(0, a, b, c);
        TRY_ENDING(1, b, a, c);
        TRY_ENDING(2, c, a, b);
        TRY_ENDING(3, a, c, b);
        TRY_ENDING(4, b, c, a);
        TRY_ENDING(5, c, b, a);
    }
    uint own = get_local_id(0);
    bests[own] = best;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint step = GROUP / 2; step; step /= 2) {
        if (own < step)
            bests[own] = min(bests[own], bests[own + step]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (own == 0)
        candidates[get_group_id(0)] = bests[0];
    barrier(CLK_LOCAL_MEM_FENCE); /* PoCL 3.1 miscompiles a branch after the last barrier */
}

/* The length of the shortest tour, and in `places` the place of each city in it, in four bits. */
static inline int best_tour(global const ulong *candidates, ulong *places)
{
    ulong best = ULONG_MAX, remaining = OTHER_CITIES;
    for (int share = 0; share < SHARES; share++)
        best = min(best, candidates[share]);
    uint order = (uint)best;
    *places = 0;
    for (uint place = 1; place < CITIES; place++)
        *places |= (ulong)place << 4 * next_city(&remaining, &order, CITIES - place);
    return best >> 32;
}
