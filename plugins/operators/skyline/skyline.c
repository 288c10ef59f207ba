/* The horizon of a landscape, as a field and as a line in the picture. */
#include <stdlib.h>

#include "../neural/neural.h"
#include "search.h"

#include "cells.cl.h"
#include "evidence.cl.h"
#include "horizon.cl.h"
#include "path.cl.h"

static const weir_param params[] = {
    {"draw", WEIR_BOOL, "Draw the line in red; gray becomes RGB", .fallback = "no"},
    MODEL_PARAM(.fallback = NULL),
    {"class", WEIR_INT, "The sky's number among the model's classes", .min = 0, .max = 1e6},
    PREPARATION_PARAMS,
    NETWORK_PARAMS,
    SCORES_PARAM,
    {0},
};

static weir_value *list_of(const int32_t *rows, size_t count)
{
    weir_value *list = weir_list();
    for (size_t i = 0; i < count; i++) {
        if (!weir_list_add(list, weir_int(rows[i]))) {
            weir_value_free(list);
            return NULL;
        }
    }
    return list;
}

static weir_status attach_rows(weir_work *work, const cell_layout *layouts, weir_memory *memory,
                               size_t columns)
{
    int32_t *rows = calloc(columns, sizeof *rows);
    if (!rows)
        return weir_no_memory(weir_work_error(work));
    weir_status status = weir_work_read(work, memory, 0, rows, columns * sizeof *rows);
    for (size_t i = 0; i < weir_work_count(work) && status == WEIR_OK; i++) {
        size_t width = weir_work_frame(work, i, 0)->width;
        if (!weir_item_set_field(weir_work_output(work, i), "skyline",
                                 list_of(rows + layouts[i].first_column, width)))
            status = weir_no_memory(weir_work_error(work));
    }
    free(rows);
    return status;
}

static weir_status enqueue(weir_work *work)
{
    cell_layout *layouts = calloc(weir_work_count(work), sizeof *layouts);
    if (!layouts)
        return weir_no_memory(weir_work_error(work));
    cell_extent extent = cells_lay_out(work, layouts);
    search at = search_begin(work, layouts, extent);
    weir_status status = WEIR_OK;
    if (weir_key_given(weir_work_stage(work), "model"))
        status = search_by_model(&at);
    else
        search_by_evidence(&at);
    if (status == WEIR_OK)
        status = attach_rows(work, layouts, (weir_memory *)at.rows.value, extent.columns);
    free(layouts);
    return status;
}

static weir_status shape(const weir_stage *stage, const weir_item *item, const weir_shape *inputs,
                         weir_shape *output, weir_error *error)
{
    (void)item, (void)error;
    if (weir_key_bool(stage, "draw") && inputs->channels < 3)
        output->channels += 2;
    return WEIR_OK;
}

#define SEARCH_KERNELS cells_cl path_cl horizon_cl

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    return weir_key_given(stage, "model") ? sky_model_prepare(stage, SEARCH_KERNELS, error)
                                          : WEIR_OK;
}

static const weir_form forms[] = {
    {SEARCH_KERNELS evidence_cl, enqueue, .scalar = true, .fuses_store = true},
    {0},
};

static const weir_operator skyline = {
    .size = sizeof(weir_operator),
    .name = "skyline",
    .help = "Find the horizon of a landscape\n"
            "The field skyline lists, for each column from the left, the first row below the sky, "
            "counted from 0 at the top. Every picture gets a line, also one with no sky. "
            "Transparent pixels count like any other. The keys after `model` are for a model that "
            "scores the sky all over the picture, as in `segment`.",
    .params = WEIR_PARAMS(params),
    .map = {.forms = WEIR_FORMS(forms), .shape = shape},
    .state_size = sizeof(scorer),
    .prepare = prepare,
    .open = sky_model_open,
    .release = sky_model_release,
};

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&skyline));
