/* An integer programme, built a term at a time, and solved by GLPK. */
#ifndef PLACE_PROGRAMME_H
#define PLACE_PROGRAMME_H

#include "../common/support.h"

typedef struct programme programme;

/* Variables are numbered from 1. Number 0 is always zero, and stands for one that was left out. */
typedef int variable;

programme *programme_new(void);
void programme_free(programme *programme);

/* Each runs from 0 to `most`, which may be infinite. */
variable whole_variable(programme *programme, double most);
variable real_variable(programme *programme, double most);

/* Terms add up to a sum, which one of the calls after this uses and clears. */
void add_term(programme *programme, double factor, variable variable);
void sum_equals(programme *programme, double value);
/* With an infinite value, asks nothing. */
void sum_at_most(programme *programme, double value);
void sum_is_objective(programme *programme);

typedef enum outcome {
    PROVEN_BEST,
    BEST_IN_TIME,
    NO_SOLUTION,
} outcome;

/* Fails if it can tell nothing within `seconds`. */
weir_status minimise(programme *programme, int seconds, outcome *outcome, weir_error *error);
/* Of a variable that is 0 or 1, in the solution. */
bool is_chosen(const programme *programme, variable variable);

#endif
