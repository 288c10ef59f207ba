/* The planes of the search, and the order of its kernels. */
#include <sys/param.h>

#include "../common/group.h"
#include "search.h"

/* As in the kernels. */
enum {
    MOST_SEARCHERS = 64,
    ROWS_A_GROUP = 8,
};

weir_grid search_groups(const search *at, size_t groups)
{
    return (weir_grid){.groups = {groups, at->round.count}, .group_size = {group_size(at->work)}};
}

weir_grid search_work_items(const search *at, size_t work_items)
{
    return search_groups(at, howmany(work_items, group_size(at->work)));
}

weir_arg search_plane(const search *at, size_t size)
{
    return WEIR_MEMORY_ARG(weir_work_scratch(at->work, at->extent.cells * size));
}

void search_find_path(const search *at)
{
    weir_grid grid = search_groups(at, 1);
    grid.group_size[0] = MIN(grid.group_size[0], MOST_SEARCHERS);
    weir_work_launch(at->work, "find_path", &grid,
                     WEIR_ARGS(at->layouts, at->costs, at->climbs, at->origins, at->paths));
}

static void place_and_draw(const search *at)
{
    weir_grid columns = search_work_items(at, at->round.pixel_columns);
    weir_grid rows = search_groups(at, howmany(at->round.pixel_rows, ROWS_A_GROUP));
    weir_work_launch(at->work, "place_rows", &columns, WEIR_ARGS(at->layouts, at->paths, at->rows));
    weir_work_launch(at->work, "draw_horizon", &rows, WEIR_ARGS(at->layouts, at->rows));
}

search search_begin(weir_work *work, const cell_layout *items, cell_extent extent)
{
    search made = {work, items, .extent = extent};
    made.costs = search_plane(&made, sizeof(int32_t));
    made.climbs = search_plane(&made, sizeof(int32_t));
    made.origins = search_plane(&made, sizeof(uint16_t));
    made.paths = WEIR_MEMORY_ARG(weir_work_scratch(work, extent.columns * sizeof(int32_t)));
    made.rows = WEIR_MEMORY_ARG(weir_work_scratch(work, extent.columns * sizeof(int32_t)));
    return made;
}

void search_items(search *at, size_t first, size_t count, surveyor survey, const void *user)
{
    for (size_t end = first + count; first < end; first += at->round.count) {
        at->round = cells_begin_round(at->work, at->items + first, end - first);
        at->layouts = WEIR_MEMORY_ARG(at->round.layouts);
        survey(at, user);
        search_find_path(at);
        place_and_draw(at);
    }
}
