/* What evolve gives: files, as items of bytes, and a line for the user. */
#include <stdlib.h>
#include <string.h>

#include "numbers.h"
#include "trainer.h"

typedef struct draft {
    FILE *file;
    char *text;
    size_t length;
} draft;

static bool draft_open(draft *draft)
{
    return (draft->file = open_memstream(&draft->text, &draft->length));
}

/* Takes over the draft, which is `whole` unless memory ran out. `fields` may be NULL. */
static weir_status emit_draft(const weir_stage *stage, draft *draft, bool whole, const char *key,
                              const weir_value *fields, weir_emitter *out, weir_error *error)
{
    whole &= !ferror(draft->file);
    whole &= fclose(draft->file) == 0;
    weir_item *item = whole ? weir_item_new(weir_stage_engine(stage), key) : NULL;
    weir_shape shape = weir_bytes_shape(draft->length);
    void *bytes = item ? weir_item_allocate(item, &shape, error) : NULL;
    if (bytes)
        memcpy(bytes, draft->text, draft->length);
    free(draft->text);
    if (!bytes || (fields && !weir_item_set_fields(item, weir_value_share(fields)))) {
        weir_item_free(item);
        item = NULL;
    }
    return weir_emit(out, item, error);
}

static weir_value *describe_training(const trainer *self, const weir_stage *stage)
{
    weir_value *record = weir_record();
    return value_if(
        weir_record_set(record, "rows", weir_int((int64_t)self->rows)) &&
            weir_record_set(record, "windows", weir_int((int64_t)self->windows)) &&
            weir_record_set(record, "generations",
                            weir_int((int64_t)self->population.generations)) &&
            weir_record_set(record, "seed", weir_int(weir_key_int(stage, "seed"))) &&
            weir_record_set(record, "fitness", weir_real(fitness_of(&self->model, &self->moments))),
        record);
}

static bool add_scores(weir_value *to, const trainer *self, const weir_value *training)
{
    return weir_record_set(to, "training", weir_value_share(training)) &&
           (!self->held_out_score ||
            weir_record_set(to, "held_out", weir_value_share(self->held_out_score)));
}

static weir_status emit_model(const trainer *self, const weir_stage *stage, const char *key,
                              const weir_value *training, weir_emitter *out, weir_error *error)
{
    weir_value *saved = model_to_value(&self->model), *fields = weir_record();
    draft draft;
    weir_status status =
        add_scores(saved, self, training) && add_scores(fields, self, training) &&
                draft_open(&draft)
            ? emit_draft(stage, &draft, model_write(saved, draft.file), key, fields, out, error)
            : weir_no_memory(error);
    weir_value_free(saved);
    weir_value_free(fields);
    return status;
}

static weir_status emit_extras(const trainer *self, const weir_stage *stage, weir_emitter *out,
                               weir_error *error)
{
    draft draft;
    if (!draft_open(&draft))
        return weir_no_memory(error);
    curve_draw(&self->population.curve, self->population.generations, draft.file);
    TRY(emit_draft(stage, &draft, true, "fitness.svg", NULL, out, error));
    if (!self->model.classes || !self->held_out_score)
        return WEIR_OK;
    if (!draft_open(&draft))
        return weir_no_memory(error);
    confusion_write(&self->model, self->held_out_score, draft.file);
    return emit_draft(stage, &draft, true, "confusion.csv", NULL, out, error);
}

static void tell(const trainer *self, const weir_stage *stage, const weir_value *training)
{
    const model *model = &self->model;
    const weir_value *score = self->held_out_score;
    char task[32] = "a number", held_out[128] = "no rows held out";
    long long rows = weir_as_int(weir_record_get(score, "rows"));
    if (model->classes)
        snprintf(task, sizeof task, "%zu class%s", model_targets(model),
                 model_targets(model) == 1 ? "" : "es");
    if (score && model->classes)
        snprintf(held_out, sizeof held_out, "accuracy %.1f%% on %lld held-out rows",
                 100 * weir_as_real(weir_record_get(score, "accuracy")), rows);
    else if (score)
        snprintf(held_out, sizeof held_out, "root mean squared error %.4g on %lld held-out rows",
                 weir_as_real(weir_record_get(score, "rmse")), rows);
    if (model_targets(model) == 1 && model->classes)
        weir_stage_warn(stage, "met only one class, so its model predicts nothing else");
    weir_stage_warn(stage, "learnt %s (%s) from %llu rows at degree %u: fitness %.4f; %s",
                    model->label.name, task, (unsigned long long)self->rows, model->degree,
                    weir_as_real(weir_record_get(training, "fitness")), held_out);
}

weir_status results_emit(const trainer *self, const weir_stage *stage, const char *key,
                         bool is_last, weir_emitter *out, weir_error *error)
{
    weir_value *training = describe_training(self, stage);
    weir_status status = emit_model(self, stage, key, training, out, error);
    if (status == WEIR_OK && is_last) {
        tell(self, stage, training);
        status = emit_extras(self, stage, out, error);
    }
    weir_value_free(training);
    return status;
}
