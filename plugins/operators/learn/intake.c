/* From an item to pending rows. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "trainer.h"

/* A tensor has no named columns, so a label with a name is a field. */
static bool choose_reading(model *model, const weir_stage *stage, const weir_item *item)
{
    const char *fields = weir_key_text(stage, "fields"), *label = weir_key_text(stage, "label");
    bool is_one = weir_item_shape(item)->payload == WEIR_TENSOR && label && !column_number(label);
    model->reading = fields ? AS_FIELDS : is_one ? AS_TENSOR : AS_ROWS;
    return !fields || (model->fields = strdup(fields));
}

static bool is_among(const char *text, const char *list)
{
    size_t length = strlen(text);
    for (const char *at = list; at; at = strchr(at, ',')) {
        at += strspn(at, ", ");
        if (strncmp(at, text, length) == 0 && strchr(",", at[length + strspn(at + length, " ")]))
            return true;
    }
    return false;
}

/* False if the row has none. The label is NULL when out of memory. */
static bool read_label(const weir_rows *rows, size_t column, uint64_t row, const char *missing,
                       weir_value **label)
{
    const char *text = weir_cell_text(rows, column, row);
    double number = weir_cell_real(rows, column, row);
    if (text ? !*text || is_among(text, missing) : !isfinite(number))
        return false;
    bool is_whole = fabs(number) < 0x1p53 && number == floor(number);
    *label = text ? weir_text(text) : is_whole ? weir_int((int64_t)number) : weir_real(number);
    return true;
}

static weir_status add_rows(trainer *self, const weir_stage *stage, const weir_rows *rows,
                            double *features, weir_error *error)
{
    size_t place, width = self->model.feature_count, before = self->pending.count;
    const char *missing = weir_key_text(stage, "missing");
    self->pending.width = self->held_out.width = self->early.width = width;
    TRY(columns_find_label(&self->model, rows, &place, error));
    TRY(columns_gather(&self->model, rows, features, error));
    for (uint64_t row = 0; row < rows->count; row++) {
        weir_value *label;
        if (!read_label(rows, place, row, missing, &label))
            continue;
        bool added = label && examples_add(&self->pending, features + row * width, label);
        weir_value_free(label);
        if (!added)
            return weir_no_memory(error);
    }
    size_t added = self->pending.count - before;
    if (!added)
        return weir_fail(error, WEIR_FAILED, "it has nothing for the label %s",
                         self->model.label.name);
    if (added < rows->count)
        weir_stage_warn(stage, "leaves out %zu of %zu rows, which have no label",
                        (size_t)rows->count - added, (size_t)rows->count);
    return WEIR_OK;
}

static weir_status take_in(trainer *self, const weir_stage *stage, const weir_item *item,
                           view *view, weir_error *error)
{
    model *model = &self->model;
    if (!model->features && !choose_reading(model, stage, item))
        return weir_no_memory(error);
    TRY(view_open(view, model, item, weir_key_text(stage, "label"), error));
    if (!model->features)
        TRY(columns_choose(model, stage, &view->rows, error));
    double *features = calloc(view->rows.count * model->feature_count + 1, sizeof *features);
    weir_status status =
        features ? add_rows(self, stage, &view->rows, features, error) : weir_no_memory(error);
    free(features);
    return status;
}

weir_status trainer_take_item(trainer *self, const weir_stage *stage, const weir_item *item,
                              weir_error *error)
{
    bool is_first = !self->model.features;
    view view = {0};
    weir_status status = take_in(self, stage, item, &view, error);
    weir_item_free(view.table);
    if (status != WEIR_OK && is_first)
        model_free(&self->model);
    return status;
}
