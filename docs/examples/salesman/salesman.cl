/* The shortest tour of each map. Dimension 1 is the map, and dimension 2 the item. */
#define CANDIDATES (candidates + (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * SHARES)

/* A work-group tabulates the ways of its map, and tries a share of the orders. */
kernel IN_GROUPS_OF(GROUP)
void search(BATCH, global ulong *candidates)
{
    local int distances[CITIES * CITIES];
    local ulong bests[GROUP];
    model m = MODEL(get_group_id(2));
    Map map = get_group_id(1);
    if (map >= m.count_of_Map)
        return;
    for (int i = get_local_id(0); i < count_of_Map_ways(m, map); i += GROUP) {
        Way way = Map_ways(m, map)[i];
        LEG(City_number(m, Way_from(m, way)), City_number(m, Way_to(m, way))) = Way_length(m, way);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    search_share(distances, bests, CANDIDATES);
}

/* A work-group takes a map, and its work-items look among the ways for those of the tour. */
kernel IN_GROUPS_OF(GROUP)
void choose(BATCH, global const ulong *candidates)
{
    model m = MODEL(get_group_id(2));
    Map map = get_group_id(1);
    if (map >= m.count_of_Map)
        return;
    ulong places;
    int length = best_tour(CANDIDATES, &places);
    if (get_local_id(0) == 0)
        set_Map_length(m, map, length);
    for (int i = get_local_id(0); i < count_of_Map_ways(m, map); i += GROUP) {
        Way way = Map_ways(m, map)[i];
        int place = places >> 4 * City_number(m, Way_from(m, way)) & 15;
        if ((places >> 4 * City_number(m, Way_to(m, way)) & 15) == (place + 1) % CITIES)
            new_Map_tour(m, map)[place] = way;
    }
}
