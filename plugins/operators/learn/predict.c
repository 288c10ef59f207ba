/* Applying a model that evolve made. */
#include <stdlib.h>
#include <string.h>

#include "basis.h"
#include "numbers.h"

#include "basis.cl.h"
#include "sizes.cl.h"
#include "strips.cl.h"

enum {
    LARGEST_MODEL = 256 << 20
};

static const weir_param params[] = {
    {"model", WEIR_PATH, "The model.json that evolve gave", .fallback = NULL},
    {"column", WEIR_TEXT, "The name of the new column, or field", .fallback = "prediction"},
    {0},
};

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    model *model = weir_stage_state(stage);
    if (!weir_key_given(stage, "model"))
        return weir_key_error(stage, "model", error, "needs a model; say --set %s.model=FILE",
                              weir_stage_name(stage));
    size_t size;
    char *text = weir_key_file(stage, "model", LARGEST_MODEL, &size, error);
    if (!text)
        return error->status;
    weir_value *saved = weir_from_json(text, size);
    weir_error cause;
    weir_status status = saved ? model_from_value(saved, model, &cause)
                               : weir_fail(&cause, WEIR_INVALID, "it is not JSON, or is cut short");
    if (status == WEIR_OK && !model->degree)
        status = weir_fail(&cause, WEIR_INVALID, "it has learnt nothing");
    weir_value_free(saved);
    free(text);
    if (status != WEIR_OK)
        return weir_key_error(stage, "model", error, "cannot use %s: %s",
                              weir_key_text(stage, "model"), cause.message);
    if (model->reading == AS_FIELDS)
        weir_stage_set_payload(stage, WEIR_NOTHING);
    return WEIR_OK;
}

static void release(weir_stage *stage)
{
    model_free(weir_stage_state(stage));
}

static weir_value *prediction_of(const model *model, const float *outputs)
{
    return model->classes
               ? weir_value_share(weir_list_get(model->classes, model_class(model, outputs)))
               : weir_real(model_number(model, outputs));
}

/* Classes that are all numbers stay numbers. */
static weir_status add_column(view *view, const model *model, const char *name,
                              const float *outputs, weir_error *error)
{
    label_text spare[MOST_CLASSES];
    const char *spellings[MOST_CLASSES];
    bool is_text = false;
    for (size_t i = 0; i < weir_count_of(model->classes); i++) {
        spellings[i] = label_spelling(weir_list_get(model->classes, i), &spare[i]);
        is_text |= !is_number(weir_list_get(model->classes, i));
    }
    size_t count = view->rows.count;
    const char **texts = is_text ? calloc(count + 1, sizeof *texts) : NULL;
    double *reals = is_text ? NULL : calloc(count + 1, sizeof *reals);
    if (!texts && !reals)
        return weir_no_memory(error);
    for (size_t row = 0; row < count; row++, outputs += model_outputs(model)) {
        if (texts)
            texts[row] = spellings[model_class(model, outputs)];
        else if (model->classes)
            reals[row] = weir_as_real(weir_list_get(model->classes, model_class(model, outputs)));
        else
            reals[row] = model_number(model, outputs);
    }
    weir_cells column = {name, .reals = reals, .texts = texts};
    weir_status status = weir_item_set_rows(view->table, true, &column, 1, count, error);
    free(texts);
    free(reals);
    return status;
}

static weir_status compute(const model *model, const weir_rows *rows, float *outputs,
                           weir_emitter *out, weir_error *error)
{
    double *features = calloc(rows->count * model->feature_count + 1, sizeof *features);
    if (!features)
        return weir_no_memory(error);
    weir_status status = columns_gather(model, rows, features, error);
    if (status == WEIR_OK)
        status = model_apply(model, features, rows->count, outputs, out, error);
    free(features);
    return status;
}

static weir_status emit_result(const weir_stage *stage, const weir_item *item, view *view,
                               const float *outputs, weir_emitter *out, weir_error *error)
{
    const model *model = weir_stage_state(stage);
    const char *name = weir_key_text(stage, "column");
    if (model->reading != AS_ROWS) {
        weir_item *result = weir_item_copy(item);
        if (result && weir_item_set_field(result, name, prediction_of(model, outputs)))
            return weir_emit(out, result, error);
        weir_item_free(result);
        return weir_no_memory(error);
    }
    for (size_t i = 0; i < view->rows.width; i++)
        if (strcmp(weir_rows_name(&view->rows, i), name) == 0)
            return weir_fail(
                error, WEIR_FAILED,
                "it has a column \"%s\" already; give another name with --set %s.column=NAME", name,
                weir_stage_name(stage));
    TRY(add_column(view, model, name, outputs, error));
    return weir_emit(out, weir_item_copy(view->table), error);
}

static weir_status process(weir_stage *stage, const weir_item *const *inputs, weir_emitter *out,
                           weir_error *error)
{
    const model *model = weir_stage_state(stage);
    view view = {0};
    float *outputs = NULL;
    weir_status status = view_open(&view, model, inputs[0], NULL, error);
    if (status == WEIR_OK &&
        !(outputs = calloc(view.rows.count * model_outputs(model) + 1, sizeof *outputs)))
        status = weir_no_memory(error);
    if (status == WEIR_OK)
        status = compute(model, &view.rows, outputs, out, error);
    if (status == WEIR_OK)
        status = emit_result(stage, inputs[0], &view, outputs, out, error);
    free(outputs);
    weir_item_free(view.table);
    return status;
}

const weir_operator weir_predict = {
    .size = sizeof(weir_operator),
    .name = "predict",
    .help = "Apply a model that evolve trained\n"
            "A table gets one more column. Features are found by name, or by place where a table "
            "has no header. "
            "With a model of single items, each gets a field.",
    .params = WEIR_PARAMS(params),
    .ports = {.takes = {WEIR_ANY}, .gives = WEIR_ANY},
    .map = {.process = process},
    .state_size = sizeof(model),
    .prepare = prepare,
    .release = release,
    .kernels = sizes_cl strips_cl basis_cl,
};
