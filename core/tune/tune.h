/* Tuning: a genetic search over the keys that change only speed, by measuring rehearsals. */
#ifndef TUNE_TUNE_H
#define TUNE_TUNE_H

#include <weir/search.h>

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

typedef struct tuner {
    const weir_pipeline *pipeline;
    weir_tune_options options;
    weir_run_options run;
    weir_plan_options plan;
    genes genes;
    rehearsal rehearsal;
    weir_search *search;
    weir_value *rejections;
    double patience;  /* seconds, for a slow candidate to finish a span */
    uint64_t hopeful; /* the devices that are worth trying further, as bits by allele */
} tuner;

/* trial.c */

/* A list of texts; NULL when out of memory. */
weir_value *list_choices(const genes *genes, const uint8_t *alleles);
/* The search's `measure`, in items a second; a thorough trial goes through every sample. A plan
 * that fails or gives other results is rejected, unless it is the default: that is an error. */
weir_status try_plan(void *tuner, const weir_search_trial *trial, double *rate, weir_error *error);

/* plans.c */
weir_status search_plans(tuner *self, weir_search_result *result, weir_error *error);

#endif
