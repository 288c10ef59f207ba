/* The operator that finds shortest tours. */
#include "orders.cl.h"
#include "roads.h"
#include "roads_tour.cl.h"
#include "salesman.cl.h"

enum {
    SHARES = 64 /* as in orders.cl */
};

static weir_status enqueue(weir_work *work)
{
    size_t maps = tour_begin(work).Map, items = weir_work_count(work);
    if (!maps)
        return WEIR_OK;
    weir_memory *candidates = weir_work_scratch(work, items * maps * SHARES * sizeof(uint64_t));
    weir_grid grid = {.groups = {SHARES, maps, items},
                      .group_size = {weir_work_device(work)->type == WEIR_CPU ? 1 : 256}};
    weir_work_launch(work, "search", &grid, WEIR_ARGS(WEIR_MEMORY_ARG(candidates)));
    grid.groups[0] = 1;
    return weir_work_launch(work, "choose", &grid, WEIR_ARGS(WEIR_MEMORY_ARG(candidates)));
}

static const weir_form forms[] = {
    {.source = roads_tour_cl orders_cl salesman_cl, .enqueue = enqueue},
    {0},
};

static const weir_operator tour = {
    .size = sizeof(weir_operator),
    .name = "tour",
    .help = "Find the shortest round trip through 11 cities",
    .ports.takes = {WEIR_TABLE},
    .map = {.forms = WEIR_FORMS(forms), .shape = tour_shape},
};

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&tour));
