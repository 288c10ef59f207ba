/* The operators of the model in kinds.ini. */
#include "change.cl.h"
#include "kinds.h"
#include "kinds_change.cl.h"
#include "kinds_rate.cl.h"
#include "kinds_tally.cl.h"
#include "rate.cl.h"
#include "tally.cl.h"

static weir_status launch(weir_work *work, const char *kernel, size_t objects)
{
    weir_grid grid = {.groups = {(objects + 3) / 4, weir_work_count(work)}, .group_size = {4}};
    return weir_work_launch(work, kernel, &grid, WEIR_NO_ARGS);
}

static weir_status enqueue_change(weir_work *work)
{
    return launch(work, "change", change_begin(work).Node);
}

static weir_status enqueue_tally(weir_work *work)
{
    return launch(work, "tally", tally_begin(work).Club);
}

static weir_status enqueue_rate(weir_work *work)
{
    return launch(work, "rate", rate_begin(work).Club);
}

static const weir_form rate_forms[] = {{.source = kinds_rate_cl rate_cl, .enqueue = enqueue_rate},
                                       {0}};
static const weir_form change_forms[] = {
    {.source = kinds_change_cl change_cl, .enqueue = enqueue_change}, {0}};
static const weir_form tally_forms[] = {
    {.source = kinds_tally_cl tally_cl, .enqueue = enqueue_tally}, {0}};

static const weir_operator operators[] = {
    {sizeof(weir_operator), "change", .ports.takes = {WEIR_TABLE},
     .map = {.forms = WEIR_FORMS(change_forms), .shape = change_shape}},
    {sizeof(weir_operator), "tally", .ports.takes = {WEIR_TABLE},
     .map = {.forms = WEIR_FORMS(tally_forms), .shape = tally_shape}},
    {sizeof(weir_operator), "rate", .ports.takes = {WEIR_TABLE},
     .map = {.forms = WEIR_FORMS(rate_forms), .shape = rate_shape}},
};

WEIR_PLUGIN(.operators = WEIR_OPERATORS(operators, operators + 1, operators + 2));
