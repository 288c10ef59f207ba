/* The shortest tour of each table of distances. Dimension 1 is the table. */

/* A work-group tries a share of the orders. */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
search(global const int *restrict tables, global ulong *restrict candidates)
{
    local int distances[CITIES * CITIES];
    local ulong bests[GROUP];
    for (int i = get_local_id(0); i < CITIES * CITIES; i += GROUP)
        distances[i] = tables[get_group_id(1) * CITIES * CITIES + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    search_share(distances, bests, candidates + get_group_id(1) * SHARES);
}

/* A work-item takes a table, and writes its tour's length and cities. */
kernel void choose(global const ulong *restrict candidates, global int *restrict answers, int count)
{
    size_t map = get_global_id(0);
    if (map >= count)
        return;
    ulong places;
    global int *answer = answers + map * (1 + CITIES);
    answer[0] = best_tour(candidates + map * SHARES, &places);
    for (int city = 0; city < CITIES; city++)
        answer[1 + (places >> 4 * city & 15)] = city;
}
