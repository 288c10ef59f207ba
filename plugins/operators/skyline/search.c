/* The planes of the search, and the order of its kernels. */
#include <sys/param.h>

#include "../common/group.h"
#include "search.h"

/* As in the kernels. */
enum {
    BAND = 16,
    MOST_SEARCHERS = 64,
    ROWS_A_GROUP = 8,
};

/* The kernels' arguments of these names. */
typedef struct search {
    weir_work *work;
    cell_round round;
    weir_arg layouts;
    weir_arg colors, steps, sharp_steps, kinds; /* only evidence.cl looks at these */
    weir_arg costs, climbs, origins, paths, rows;
} search;

static weir_arg scratch(weir_work *work, size_t bytes)
{
    return WEIR_MEMORY_ARG(weir_work_scratch(work, bytes));
}

/* That many work-groups for each item of the round. */
static weir_grid groups_of(const search *at, size_t groups)
{
    return (weir_grid){.groups = {groups, at->round.count}, .group_size = {group_size(at->work)}};
}

static weir_grid work_items_of(const search *at, size_t work_items)
{
    return groups_of(at, howmany(work_items, group_size(at->work)));
}

static void map_edges(const search *at)
{
    weir_grid bands = groups_of(at, howmany(at->round.cell_columns, BAND));
    weir_grid columns = work_items_of(at, at->round.cell_columns);
    weir_work_launch(at->work, "reduce_to_cells", &bands, WEIR_ARGS(at->layouts, at->colors));
    weir_work_launch(at->work, "measure_steps", &columns,
                     WEIR_ARGS(at->layouts, at->colors, at->steps, at->sharp_steps, at->climbs));
    weir_work_launch(
        at->work, "weigh_edges", &columns,
        WEIR_ARGS(at->layouts, at->colors, at->steps, at->sharp_steps, at->kinds, at->costs));
}

static void map_regions(const search *at)
{
    weir_grid grid = groups_of(at, 1);
    weir_work_launch(at->work, "weigh_regions", &grid,
                     WEIR_ARGS(at->layouts, at->kinds, at->paths, at->costs));
}

static void find_path(const search *at)
{
    weir_grid grid = groups_of(at, 1);
    grid.group_size[0] = MIN(grid.group_size[0], MOST_SEARCHERS);
    weir_work_launch(at->work, "find_path", &grid,
                     WEIR_ARGS(at->layouts, at->costs, at->climbs, at->origins, at->paths));
}

static void place_and_draw(const search *at)
{
    weir_grid columns = work_items_of(at, at->round.pixel_columns);
    weir_grid rows = groups_of(at, howmany(at->round.pixel_rows, ROWS_A_GROUP));
    weir_work_launch(at->work, "place_rows", &columns, WEIR_ARGS(at->layouts, at->paths, at->rows));
    weir_work_launch(at->work, "draw_horizon", &rows, WEIR_ARGS(at->layouts, at->rows));
}

weir_memory *search_horizons(weir_work *work, const cell_layout *layouts, cell_extent extent)
{
    weir_memory *rows = weir_work_scratch(work, extent.columns * sizeof(int32_t));
    search at = {
        .work = work,
        .colors = scratch(work, extent.cells * sizeof(uint32_t)),
        .steps = scratch(work, extent.cells * sizeof(int16_t)),
        .sharp_steps = scratch(work, extent.cells * sizeof(int16_t)),
        .kinds = scratch(work, extent.cells * sizeof(uint16_t)),
        .costs = scratch(work, extent.cells * sizeof(int32_t)),
        .climbs = scratch(work, extent.cells * sizeof(int32_t)),
        .origins = scratch(work, extent.cells * sizeof(uint16_t)),
        .paths = scratch(work, extent.columns * sizeof(int32_t)),
        .rows = WEIR_MEMORY_ARG(rows),
    };
    size_t count = weir_work_count(work);
    for (size_t first = 0; first < count; first += at.round.count) {
        at.round = cells_begin_round(work, layouts + first, count - first);
        at.layouts = WEIR_MEMORY_ARG(at.round.layouts);
        map_edges(&at);
        find_path(&at);
        map_regions(&at);
        find_path(&at);
        place_and_draw(&at);
    }
    return rows;
}
