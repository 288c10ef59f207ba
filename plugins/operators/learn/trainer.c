/* One window: holding some rows out, learning from the rest, and testing. */
#include <stdlib.h>

#include "numbers.h"
#include "trainer.h"

void trainer_free(trainer *self)
{
    model_free(&self->model);
    examples_free(&self->pending);
    examples_free(&self->held_out);
    free(self->moments.sums);
    free(self->population.genes);
    weir_value_free(self->held_out_score);
    weir_value_free(self->saved);
}

/* Rows are held out within each class. MOST_CLASSES for one whose label the model cannot take. */
static size_t stratum_of(const model *model, const weir_value *label)
{
    if (!model->classes)
        return is_number(label) ? 0 : MOST_CLASSES;
    return model_find_class(model, label);
}

static double fraction_of(uint64_t chance)
{
    return (double)(chance >> 11) * 0x1p-53;
}

/* Of each stratum it holds out the right share, rounded by chance, and any choice is as likely. */
static bool split(trainer *self, const weir_stage *stage, const examples *window,
                  examples *training)
{
    size_t left[MOST_CLASSES + 1] = {0}, wanted[MOST_CLASSES] = {0};
    uint64_t seed = chance(chance((uint64_t)weir_key_int(stage, "seed"), 3), self->windows);
    for (size_t row = 0; row < window->count; row++)
        left[stratum_of(&self->model, window->labels[row])]++;
    for (size_t i = 0; i < MOST_CLASSES; i++) {
        double share = (double)left[i] * weir_key_float(stage, "holdout");
        wanted[i] = (size_t)(share + fraction_of(chance(seed, window->count + i)));
        wanted[i] -= wanted[i] && wanted[i] == left[i] && !self->windows;
    }
    if (left[MOST_CLASSES] && !self->warned_of_labels)
        weir_stage_warn(stage, "leaves out rows whose label is %s",
                        self->model.classes ? "a class too many" : "no number");
    self->warned_of_labels |= left[MOST_CLASSES] > 0;
    for (size_t row = 0; row < window->count; row++) {
        size_t stratum = stratum_of(&self->model, window->labels[row]);
        if (stratum == MOST_CLASSES)
            continue;
        bool is_held =
            fraction_of(chance(seed, row)) * (double)left[stratum]-- < (double)wanted[stratum];
        wanted[stratum] -= is_held;
        if (!examples_add(is_held ? &self->held_out : training,
                          window->features + row * window->width, window->labels[row]))
            return false;
    }
    return true;
}

static weir_status sum_up(trainer *self, const weir_stage *stage, const examples *window,
                          examples *training, weir_emitter *out, weir_error *error)
{
    model *model = &self->model;
    if (!self->windows)
        TRY(outline_task(model, stage, window, error));
    else if (model->classes && !outline_classes(model, window))
        return weir_no_memory(error);
    if (!split(self, stage, window, training))
        return weir_no_memory(error);
    if (!self->windows)
        TRY(outline_terms(model, stage, training, error));
    double memory = training->count ? weir_key_float(stage, "memory") : 1;
    TRY(moments_add(&self->moments, memory, model, training, out, error));
    self->rows += training->count;
    self->windows++;
    self->population.owed = (uint64_t)weir_key_int(stage, "generations");
    return WEIR_OK;
}

weir_status trainer_take_window(trainer *self, const weir_stage *stage, size_t count, size_t kept,
                                weir_emitter *out, weir_error *error)
{
    examples window = self->pending, training = {.width = window.width};
    window.count = count;
    self->held_out.width = window.width;
    weir_status status = sum_up(self, stage, &window, &training, out, error);
    examples_free(&training);
    examples_drop(&self->pending, count);
    if (self->held_out.count > kept)
        examples_drop(&self->held_out, self->held_out.count - kept);
    return status;
}

weir_status trainer_evolve(trainer *self, const weir_stage *stage, weir_emitter *out,
                           weir_error *error)
{
    weir_value_free(self->saved);
    weir_value_free(self->held_out_score);
    self->saved = self->held_out_score = NULL;
    TRY(population_evolve(&self->population, stage, &self->moments, &self->model, out, error));
    if (!self->held_out.count)
        return WEIR_OK;
    return score_model(&self->model, &self->held_out, &self->held_out_score, out, error);
}
