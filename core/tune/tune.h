/* Tuning: a genetic search over the keys that change only speed, by measuring rehearsals. */
#ifndef TUNE_TUNE_H
#define TUNE_TUNE_H

#include "run/rehearsal.h"

/* One key. Allele 0 leaves it alone, and allele `n` is `choices[n - 1]`, a "STAGE.KEY=VALUE". */
typedef struct gene {
    char **choices;
    size_t count;
} gene;

/* The first gene is the plan's device, and the `placements` after it are the stages' own. All of
 * those have an allele for each of `devices`, in order. */
typedef struct genes {
    gene *list;
    size_t count, placements;
    size_t devices;
    size_t usual_device; /* the allele of the first gene that changes nothing, or 0 */
} genes;

/* What the user has given stays out. */
weir_status genes_find(const graph *graph, const selection *selected,
                       const weir_plan_options *options, genes *genes, weir_error *error);
void genes_free(genes *genes);

typedef struct candidate {
    uint8_t *alleles;
    double total; /* of its rates, in items a second */
    double latest;
    size_t trials;
    size_t wins; /* rounds of the final in which it beat the default */
    bool rejected;
} candidate;

static inline double mean_rate(const candidate *candidate)
{
    return candidate->rejected || !candidate->trials ? 0
                                                     : candidate->total / (double)candidate->trials;
}

typedef struct tuner {
    const weir_pipeline *pipeline;
    weir_tune_options options;
    weir_run_options run;
    weir_plan_options plan;
    genes genes;
    rehearsal rehearsal;
    candidate **candidates; /* all that were tried */
    size_t count;
    candidate *usual; /* the default plan */
    weir_value *rejections;
    double patience; /* seconds, for a slow candidate to finish a span */
    uint64_t random;
} tuner;

/* trial.c */

/* A list of texts; NULL when out of memory. */
weir_value *list_choices(const genes *genes, const candidate *candidate);
/* Measures it for so long, and perhaps until it has been through `every` sample. A candidate that
 * fails or gives other results is rejected, unless it is the default: that is an error. */
weir_status try_candidate(tuner *self, candidate *candidate, double seconds, bool every,
                          weir_error *error);

/* search.c. The winner's rate, and the default's, are those of the last rounds between them. */
weir_status search_plans(tuner *self, const candidate **winner, weir_error *error);

#endif
