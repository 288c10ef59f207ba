/* The cheapest path from left to right through any cost map, with one row in each column.
 *
 * A path pays `costs` for its cells. To enter a column at another row it also pays the difference
 * of that column's `climbs` at the two rows, which never fall downward. A jump may have any height.
 * The sum of a path's costs and a climb must fit an int. */

#define MOST_SEARCHERS 64

/* A total in the high bits and its row in the low ones. The least of several is then the same in
 * any order, and so for any size of work-group. */
#define ROW_SPAN 1024
#define NO_OFFER (1L << 60)

INLINE long offer(int total, int row)
{
    return (long)total * ROW_SPAN + row;
}

INLINE long cheaper(long a, long b)
{
    return a < b ? a : b;
}

INLINE int row_of(long offer)
{
    return offer & (ROW_SPAN - 1);
}

/* Leaves in `best` the cheapest way into each of the rows from `top` to before `bottom`. `falling`
 * and `rising` are the best offers of all the rows above and below those. */
INLINE void find_entries(local const int *totals, global const int *climbs, int top, int bottom,
                         long falling, long rising, local long *best)
{
    for (int y = top; y < bottom; y++) {
        falling = cheaper(falling, offer(totals[y] - climbs[y], y));
        best[y] = falling + offer(climbs[y], 0);
    }
    for (int y = bottom - 1; y >= top; y--) {
        rising = cheaper(rising, offer(totals[y] + climbs[y], y));
        best[y] = cheaper(best[y], rising - offer(climbs[y], 0));
    }
}

INLINE void trace_back(global const layout *cells, local const int *totals,
                       global const ushort *origins, global int *path)
{
    int row = 0;
    for (int y = 1; y < cells->height; y++)
        row = totals[y] < totals[row] ? y : row;
    for (int x = cells->width - 1; x >= 0; x--) {
        path[x] = row;
        row = origins[column_start(cells, x) + row];
    }
}

/* A work-group takes an item, a column at a time. Each work-item has a run of rows, and tells the
 * others its best offer in each direction. */
kernel void find_path(BATCH, global const layout *layouts, global const int *costs,
                      global const int *climbs, global ushort *origins, global int *paths)
{
    local int totals[MOST_ROWS];
    local long best[MOST_ROWS], downward[MOST_SEARCHERS], upward[MOST_SEARCHERS];
    global const layout *cells = layouts + get_group_id(1);
    int own = get_local_id(0), searchers = get_local_size(0);
    int top = cells->height * own / searchers, bottom = cells->height * (own + 1) / searchers;
    for (int y = top; y < bottom; y++)
        totals[y] = 0;

    for (int x = 0; x < cells->width; x++) {
        uint start = column_start(cells, x);
        long falling = NO_OFFER, rising = NO_OFFER;
        for (int y = top; y < bottom; y++) {
            falling = cheaper(falling, offer(totals[y] - climbs[start + y], y));
            rising = cheaper(rising, offer(totals[y] + climbs[start + y], y));
        }
        downward[own] = falling;
        upward[own] = rising;
        barrier(CLK_LOCAL_MEM_FENCE);

        falling = rising = NO_OFFER;
        for (int other = 0; other < own; other++)
            falling = cheaper(falling, downward[other]);
        for (int other = own + 1; other < searchers; other++)
            rising = cheaper(rising, upward[other]);
        find_entries(totals, climbs + start, top, bottom, falling, rising, best);
        for (int y = top; y < bottom; y++) {
            origins[start + y] = row_of(best[y]);
            totals[y] = (best[y] - row_of(best[y])) / ROW_SPAN + costs[start + y];
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }

    if (own == 0)
        trace_back(cells, totals, origins, paths + cells->first_column);
    barrier(CLK_LOCAL_MEM_FENCE); /* PoCL 3.1 miscompiles divergence after the last barrier */
}
