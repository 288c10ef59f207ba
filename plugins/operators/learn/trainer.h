/* Learning, a window of rows at a time. */
#ifndef LEARN_TRAINER_H
#define LEARN_TRAINER_H

#include "genetic.h"

typedef struct trainer {
    model model;
    examples pending, held_out;
    moments moments;
    population population;
    uint64_t windows, rows; /* that it has learnt from */
    weir_value *held_out_score;
    weir_value *saved; /* all but `pending`, as last saved; NULL once that is stale */
    bool warned_of_labels;
} trainer;

/* trainer.c. Makes a window of the first `count` pending rows, for which the population then owes
 * its generations. Keeps only so many of the latest held-out rows. */
weir_status trainer_take_window(trainer *self, const weir_stage *stage, size_t count, size_t kept,
                                weir_emitter *out, weir_error *error);
/* Breeds, and tests the fittest. */
weir_status trainer_evolve(trainer *self, const weir_stage *stage, weir_emitter *out,
                           weir_error *error);
void trainer_free(trainer *self);

/* outline.c. From the first window: the task, the scaling and the degree. */
weir_status outline_task(model *model, const weir_stage *stage, const examples *window,
                         weir_error *error);
weir_status outline_terms(model *model, const weir_stage *stage, const examples *training,
                          weir_error *error);
/* Adds those of its labels that are new, in order, as far as there is room. */
bool outline_classes(model *model, const examples *window);

/* score.c. A record of `rows`, and `accuracy` and `confusion` or else `rmse` and `r2`. */
weir_status score_model(const model *model, const examples *rows, weir_value **score,
                        weir_emitter *out, weir_error *error);
/* As CSV, with a row for each true class. */
void confusion_write(const model *model, const weir_value *score, FILE *file);

/* results.c. Emits the model under that key, and if it is the last, all that goes with it. */
weir_status results_emit(const trainer *self, const weir_stage *stage, const char *key,
                         bool is_last, weir_emitter *out, weir_error *error);

/* state.c. For the journal. */
weir_value *trainer_save(weir_stage *stage);
weir_status trainer_restore(weir_stage *stage, const weir_value *state, weir_error *error);

#endif
