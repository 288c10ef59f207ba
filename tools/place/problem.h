/* Placement as two graphs: tasks joined by edges, to be laid over places joined by arcs.
 *
 * A place is a site's cores or its GPUs. An arc is a link between sites, or one direction of the
 * bus between a site's cores and its GPUs. */
#ifndef PLACE_PROBLEM_H
#define PLACE_PROBLEM_H

#include "sites.h"

typedef enum task_role {
    TASK_INPUTS, /* where a source's inputs arise */
    TASK_WORK,   /* a stage, with all that are fused into it */
    TASK_OUTPUTS,
} task_role;

typedef struct task {
    task_role role;
    size_t stage; /* the last of its own, or the one that it serves */
    effort on[KINDS];
    flow gives;
    double reach;   /* the share of the inputs that bring it any work; never 0 */
    bool *allowed;  /* for each place */
    size_t follows; /* a task whose site it must share, or NONE */
} task;

typedef struct edge {
    size_t from, to;
    bool payload; /* otherwise just fields */
} edge;

typedef struct arc {
    size_t from, to;
    double bandwidth; /* bytes a second; of a bus, for each GPU */
    double latency, price;
    size_t gpus; /* the place whose bus it is, or NONE */
} arc;

typedef struct problem {
    const workload *workload;
    const sites *sites;
    double rate; /* inputs a second */

    task *tasks; /* each after those that it takes from */
    edge *edges; /* in the order of their takers */
    arc *arcs;
    size_t task_count, edge_count, place_count, arc_count;
    size_t *task_of; /* each stage's */
} problem;

void problem_make(problem *problem, const workload *workload, const sites *sites, double rate);
void problem_free(problem *problem);

static inline size_t place_at(size_t site, kind kind)
{
    return site * KINDS + kind;
}

static inline size_t site_of(size_t place)
{
    return place / KINDS;
}

static inline kind kind_of(size_t place)
{
    return (kind)(place % KINDS);
}

static inline const char *site_name(const problem *problem, size_t place)
{
    return problem->sites->sites[site_of(place)].name;
}

static inline const supply *supply_at(const problem *problem, size_t place)
{
    return &problem->sites->sites[site_of(place)].of[kind_of(place)];
}

/* What a task at `place` takes, for each input, of that site's cores or GPUs. */
double task_seconds(const problem *problem, const task *task, size_t place, kind of);
/* How long an input that reaches it spends there. */
double task_delay(const problem *problem, const task *task, size_t place);
double edge_delay(const problem *problem, const edge *edge, const arc *arc);
/* For an hour. */
double traffic_cost(const arc *arc, double bytes_a_second);

#endif
