/* One window: holding some rows out, learning from the rest, and testing. */
#include <stdlib.h>

#include "numbers.h"
#include "trainer.h"

/* Ranges can follow a stream until it has brought this much. */
enum {
    MOST_EARLY_ROWS = 10000,
    MOST_EARLY_VALUES = 500000,
};

void trainer_free(trainer *self)
{
    model_free(&self->model);
    examples_free(&self->pending);
    examples_free(&self->held_out);
    examples_free(&self->early);
    free(self->moments.sums);
    free(self->population.genes);
    weir_value_free(self->held_out_score);
    weir_value_free(self->saved);
    weir_value_free(self->inputs);
    weir_value_free(self->earlier_inputs);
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

/* After the ranges have changed, the windows before the latest, which were equally large. */
static weir_status sum_up_again(trainer *self, const weir_stage *stage, weir_emitter *out,
                                weir_error *error)
{
    self->moments.size = 0;
    self->population.targets = 0;
    for (uint64_t i = 0; i < self->windows; i++) {
        size_t first = i * self->rows / self->windows, end = (i + 1) * self->rows / self->windows;
        examples window = examples_part(&self->early, first, end - first);
        TRY(moments_add(&self->moments, weir_key_float(stage, "memory"), &self->model, &window, out,
                        error));
    }
    return WEIR_OK;
}

static weir_status follow_ranges(trainer *self, const weir_stage *stage, const examples *training,
                                 weir_emitter *out, weir_error *error)
{
    size_t total = self->rows + training->count;
    bool is_early = total <= MOST_EARLY_ROWS && total * training->width <= MOST_EARLY_VALUES,
         changed = false;
    for (size_t row = 0; is_early && row < training->count; row++)
        if (!examples_add(&self->early, training->features + row * training->width,
                          training->labels[row]))
            return weir_no_memory(error);
    if (is_early || !self->windows)
        TRY(ranges_fit(&self->model, is_early ? &self->early : training, !self->windows, &changed,
                       error));
    if (changed)
        return sum_up_again(self, stage, out, error);
    if (is_early)
        return WEIR_OK;
    examples_drop(&self->early, self->early.count);
    const column *outgrown =
        self->warned_of_ranges ? NULL : ranges_outgrown(&self->model, training);
    if (outgrown)
        weir_stage_warn(stage,
                        "finds %s far outside the range that its first rows gave it; mix the "
                        "input, or widen the window",
                        outgrown->name);
    self->warned_of_ranges |= outgrown != NULL;
    return WEIR_OK;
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
        TRY(outline_degree(model, stage, training->count, error));
    TRY(follow_ranges(self, stage, training, out, error));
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
    examples window = examples_part(&self->pending, 0, count), training = {.width = window.width};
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
