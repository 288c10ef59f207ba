/* A trainer in the journal. */
#include <stdlib.h>

#include "numbers.h"
#include "trainer.h"

static bool set_count(weir_value *record, const char *name, uint64_t count)
{
    return weir_record_set(record, name, weir_int((int64_t)count));
}

static uint64_t count_in(const weir_value *record, const char *name)
{
    return (uint64_t)weir_as_int(weir_record_get(record, name));
}

static weir_value *save_learnt(const trainer *self, const weir_stage *stage)
{
    const population *population = &self->population;
    const curve *curve = &population->curve;
    size_t genes = population->targets * population_stride(stage, &self->model);
    weir_value *saved = weir_record();
    return value_if(
        weir_record_set(saved, "model", model_to_value(&self->model)) &&
            set_count(saved, "windows", self->windows) && set_count(saved, "rows", self->rows) &&
            set_count(saved, "generations", population->generations) &&
            set_count(saved, "owed", population->owed) &&
            weir_record_set(saved, "early", examples_save(&self->early)) &&
            weir_record_set(saved, "held_out", examples_save(&self->held_out)) &&
            (!self->held_out_score ||
             weir_record_set(saved, "score", weir_value_share(self->held_out_score))) &&
            weir_record_set(
                saved, "moments",
                numbers_to_list(self->moments.sums, WEIR_F64, triangle(self->moments.size))) &&
            weir_record_set(saved, "genes", numbers_to_list(population->genes, WEIR_F32, genes)) &&
            weir_record_set(saved, "curve",
                            numbers_to_list(curve->fitness, WEIR_F64, curve->count)) &&
            set_count(saved, "step", curve->step) &&
            weir_record_set(saved, "latest", weir_real(curve->latest)),
        saved);
}

static weir_value *save_inputs(const trainer *self)
{
    const weir_value *records[] = {self->earlier_inputs, self->inputs};
    weir_value *saved = weir_record();
    bool built = saved;
    for (size_t i = 0; i < 2; i++)
        for (const char *key = NULL; built && (key = weir_record_next(records[i], key));)
            built = weir_record_set(saved, key, weir_bool(true));
    return value_if(built, saved);
}

weir_value *trainer_save(weir_stage *stage)
{
    trainer *self = weir_stage_state(stage);
    weir_value *state = weir_record();
    if (!self->model.features)
        return state;
    if (!self->saved)
        self->saved = save_learnt(self, stage);
    return value_if(weir_record_set(state, "learnt", weir_value_share(self->saved)) &&
                        weir_record_set(state, "inputs", save_inputs(self)) &&
                        weir_record_set(state, "pending", examples_save(&self->pending)),
                    state);
}

static bool restore_learnt(trainer *self, const weir_stage *stage, const weir_value *saved)
{
    population *population = &self->population;
    curve *curve = &population->curve;
    self->rows = count_in(saved, "rows");
    self->held_out_score = weir_value_share(weir_record_get(saved, "score"));
    population->generations = count_in(saved, "generations");
    population->owed = count_in(saved, "owed");
    population->targets = model_targets(&self->model);
    self->moments.size = 1 + model_genes(&self->model) + population->targets;
    curve->count = weir_count_of(weir_record_get(saved, "curve"));
    curve->step = count_in(saved, "step");
    curve->latest = weir_as_real(weir_record_get(saved, "latest"));

    size_t genes = population->targets * population_stride(stage, &self->model),
           sums = triangle(self->moments.size);
    return (population->genes = calloc(genes, sizeof(float))) &&
           (self->moments.sums = calloc(sums, sizeof(double))) &&
           numbers_from_list(weir_record_get(saved, "genes"), population->genes, WEIR_F32, genes) &&
           numbers_from_list(weir_record_get(saved, "moments"), self->moments.sums, WEIR_F64,
                             sums) &&
           curve->count <= MOST_POINTS &&
           numbers_from_list(weir_record_get(saved, "curve"), curve->fitness, WEIR_F64,
                             curve->count) &&
           examples_restore(&self->early, weir_record_get(saved, "early")) &&
           examples_restore(&self->held_out, weir_record_get(saved, "held_out"));
}

weir_status trainer_restore(weir_stage *stage, const weir_value *state, weir_error *error)
{
    trainer *self = weir_stage_state(stage);
    const weir_value *saved = weir_record_get(state, "learnt");
    if (!saved)
        return WEIR_OK;
    model_free(&self->model);
    if (model_from_value(weir_record_get(saved, "model"), &self->model, error) != WEIR_OK)
        return weir_error_prefix(error,
                                 "[%s] cannot go on with its model: ", weir_stage_name(stage));
    self->pending.width = self->held_out.width = self->early.width = self->model.feature_count;
    self->earlier_inputs = weir_value_share(weir_record_get(state, "inputs"));
    self->windows = count_in(saved, "windows");
    if ((self->windows && !restore_learnt(self, stage, saved)) ||
        !examples_restore(&self->pending, weir_record_get(state, "pending")))
        return weir_fail(error, WEIR_FATAL, "[%s] cannot take up what it had learnt",
                         weir_stage_name(stage));
    return WEIR_OK;
}
