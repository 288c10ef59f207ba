/* A placement, what follows from it, and the search for the best. */
#ifndef PLACE_PLAN_H
#define PLACE_PLAN_H

#include "problem.h"

/* What limits a rate: the units of a place, or an arc. The other is NONE. */
typedef struct bottleneck {
    double rate; /* infinite if nothing does */
    size_t place, arc;
} bottleneck;

typedef struct plan {
    size_t *places;  /* of each task; NULL if there is no plan */
    bool *crossings; /* for each edge, whether it takes each arc */
    bool unproven;   /* the search ran out of time before it knew that there is none better */

    /* The rest is from plan_evaluate. */
    double rate;
    double *busy;    /* cores or GPUs, at each place */
    int64_t *units;  /* the whole ones that this takes */
    double *traffic; /* bytes a second, on each arc */
    double cost;     /* for an hour */
    double latency;  /* of an input that has to queue nowhere */
} plan;

/* plan.c */
void plan_make(plan *plan, const problem *problem);
void plan_free(plan *plan);
/* From the places and the crossings. */
void plan_evaluate(plan *plan, const problem *problem, double rate);
/* With the plan's own units, or with `all` that the sites have. */
bottleneck plan_bottleneck(const plan *plan, const problem *problem, bool all);
/* Such as "the cores of edge", for the caller to free. */
char *bottleneck_name(bottleneck bottleneck, const problem *problem);
/* Whether any edge from a task takes an arc; or any that carries the payload. */
bool plan_sends(const plan *plan, const problem *problem, size_t task, size_t arc, bool payload);

static inline bool *crossings_of(const plan *plan, const problem *problem, size_t edge)
{
    return plan->crossings + edge * problem->arc_count;
}

typedef enum goal {
    LEAST_COST,
    LEAST_LATENCY,
    MOST_RATE, /* with all that the sites have, whatever the problem's rate and the limits */
} goal;

/* Infinite where there is none. */
typedef struct limits {
    double cost, latency;
} limits;

/* solve.c. Gives an evaluated plan, or one with no places if there is none. */
weir_status solve(const problem *problem, goal goal, limits limits, plan *plan, weir_error *error);

/* The plan that was asked for; or what cannot be met, and the plan that comes nearest, if any. */
typedef struct verdict {
    plan plan;
    const char *unmet; /* NULL, "stage", "route", "rate", "cost" or "latency" */
    double asked, best;
    char *message;
} verdict;

/* decide.c */
weir_status decide(const problem *problem, goal goal, limits limits, verdict *verdict,
                   weir_error *error);
void verdict_free(verdict *verdict);

/* obstacles.c. These say why there is no plan at any rate, for the caller to free. The first gives
 * NULL if every stage can run somewhere. */
char *explain_stages(const problem *problem);
char *explain_routes(const problem *problem);

#endif
