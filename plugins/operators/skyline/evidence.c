/* The cost map that comes from the picture itself. */
#include <sys/param.h>

#include "search.h"

enum {
    BAND = 16 /* as in cells.cl */
};

typedef struct planes {
    weir_arg colors, steps, sharp_steps, kinds;
} planes;

static void survey(const search *at, const void *user)
{
    const planes *own = user;
    weir_grid bands = search_groups(at, howmany(at->round.cell_columns, BAND));
    weir_grid columns = search_work_items(at, at->round.cell_columns), whole = search_groups(at, 1);
    weir_work_launch(at->work, "reduce_to_cells", &bands, WEIR_ARGS(at->layouts, own->colors));
    weir_work_launch(at->work, "measure_steps", &columns,
                     WEIR_ARGS(at->layouts, own->colors, own->steps, own->sharp_steps, at->climbs));
    weir_work_launch(
        at->work, "weigh_edges", &columns,
        WEIR_ARGS(at->layouts, own->colors, own->steps, own->sharp_steps, own->kinds, at->costs));
    search_find_path(at);
    weir_work_launch(at->work, "weigh_regions", &whole,
                     WEIR_ARGS(at->layouts, own->kinds, at->paths, at->costs));
}

void search_by_evidence(search *at)
{
    planes own = {search_plane(at, sizeof(uint32_t)), search_plane(at, sizeof(int16_t)),
                  search_plane(at, sizeof(int16_t)), search_plane(at, sizeof(uint16_t))};
    search_items(at, 0, weir_work_count(at->work), survey, &own);
}
