/* How long a plan should take, before anything has been measured. */
#ifndef PLAN_ESTIMATE_H
#define PLAN_ESTIMATE_H

#include "plan/plan.h"

/* Seconds. */
typedef struct estimate {
    double startup;
    double interval; /* between items, once every core and device is busy */
    double cores;    /* the part of that for which the host's cores are busy */
    double latency;  /* of one item alone */
} estimate;

/* For items like this one. `shapes` is as for plan_footprint, and `codec` that of its file, or
 * NULL. */
estimate plan_estimate(const plan *plan, const weir_item *item, const weir_codec *codec,
                       weir_shape *shapes);

/* The share of its own speed that a plan adds beside another. A CPU device has only the cores that
 * are not busy feeding the other. */
static inline double estimated_room(const plan *added, const estimate *other)
{
    bool needs_cores = !added->device || added->device->info.type == WEIR_CPU;
    return needs_cores ? 1 - other->cores / other->interval : 1;
}

static inline double estimated_finish(const estimate *estimate, size_t items)
{
    return estimate->startup + estimate->latency + (double)(items - 1) * estimate->interval;
}

#endif
