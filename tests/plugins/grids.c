/* A map with local memory for arguments, and a grid that is long along dimensions 1 and 2. */
#include <weir/operator.h>

#include "grid.cl.h"

static weir_status enqueue(weir_work *work)
{
    const weir_shape *shape = weir_item_shape(weir_work_output(work, 0));
    weir_grid grid = {.groups = {1, shape->width, shape->height}, .group_size = {2}};
    return weir_work_launch(work, "number", &grid,
                            WEIR_ARGS(WEIR_LOCAL_ARG(1), WEIR_LOCAL_ARG(16)));
}

static const weir_param params[] = {
    {"code", WEIR_TEXT, "Further source, which is only compiled", .fallback = ""},
    {0},
};

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    bool added = weir_stage_add_source(stage, "%s\n#line 1 \"code\"\n%s\n", grid_cl,
                                       weir_key_text(stage, "code"));
    return added ? WEIR_OK : weir_no_memory(error);
}

static const weir_form forms[] = {{.source = grid_cl, .enqueue = enqueue}, {0}};

static const weir_operator number = {sizeof(weir_operator), "number", .params = WEIR_PARAMS(params),
                                     .map = {.forms = WEIR_FORMS(forms)}, .prepare = prepare};

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&number));
