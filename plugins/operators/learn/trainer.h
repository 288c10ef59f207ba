/* Learning, a window of rows at a time. */
#ifndef LEARN_TRAINER_H
#define LEARN_TRAINER_H

#include "genetic.h"

typedef struct trainer {
    model model;
    examples pending, held_out;
    examples early; /* all the rows that it has learnt from, while those are few */
    moments moments;
    population population;
    uint64_t windows, rows; /* that it has learnt from */
    weir_value *held_out_score;
    weir_value *saved; /* all of the above but `pending`, as last saved; NULL once that is stale */
    weir_value *inputs, *earlier_inputs; /* records of keys: from this run, and from those before */
    bool warned_of_labels, warned_of_ranges;
} trainer;

/* intake.c. Adds to the pending rows. */
weir_status trainer_take_item(trainer *self, const weir_stage *stage, const weir_item *item,
                              weir_error *error);

/* trainer.c. Makes a window of the first `count` pending rows, for which the population then owes
 * its generations. Keeps only so many of the latest held-out rows. */
weir_status trainer_take_window(trainer *self, const weir_stage *stage, size_t count, size_t kept,
                                weir_emitter *out, weir_error *error);
/* Breeds, and tests the fittest. */
weir_status trainer_evolve(trainer *self, const weir_stage *stage, weir_emitter *out,
                           weir_error *error);
void trainer_free(trainer *self);

/* outline.c. From the first window: the task, and the degree. */
weir_status outline_task(model *model, const weir_stage *stage, const examples *window,
                         weir_error *error);
weir_status outline_degree(model *model, const weir_stage *stage, size_t rows, weir_error *error);
/* Adds those of its labels that are new, in order, as far as there is room. */
bool outline_classes(model *model, const examples *window);

/* ranges.c. Sets them from these rows, if `anew` or if one of them has to grow by much. */
weir_status ranges_fit(model *model, const examples *rows, bool anew, bool *changed,
                       weir_error *error);
/* A column most of whose values here are far outside its range, or NULL. */
const column *ranges_outgrown(const model *model, const examples *rows);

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
