/* The operator that adds vectors. */
#include "addition.cl.h"
#include "entries.h"
#include "entries_add.cl.h"

static weir_status enqueue(weir_work *work)
{
    entries_counts most = add_begin(work);
    weir_grid grid = {.groups = {(most.Entry + 4095) / 4096, weir_work_count(work)},
                      .group_size = {weir_work_device(work)->type == WEIR_CPU ? 1 : 256}};
    return weir_work_launch(work, "add", &grid, WEIR_NO_ARGS);
}

static const weir_form forms[] = {{.source = entries_add_cl addition_cl, .enqueue = enqueue}, {0}};

static const weir_operator add = {
    .size = sizeof(weir_operator),
    .name = "add",
    .help = "Add two vectors",
    .ports.takes = {WEIR_TABLE},
    .map = {.forms = WEIR_FORMS(forms), .shape = add_shape},
};

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&add));
