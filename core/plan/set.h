/* The plans that a run can choose among. */
#ifndef PLAN_SET_H
#define PLAN_SET_H

#include "plan/plan.h"

enum {
    MOST_PLANS = 64 /* some of them are a uint64_t */
};

/* The devices that the options and the file ask for. */
typedef struct selection {
    uint32_t devices;
    uint32_t candidates; /* those, and with `auto` the others that are worth a thought */
    bool is_auto, is_all;
} selection;

weir_status select_devices(const graph *graph, const char *spec, selection *selected,
                           weir_error *error);

typedef struct plan_set {
    plan *plans[MOST_PLANS];
    size_t count;
    size_t sharing; /* the first so many are to share the work, best first; the rest stand by */
    bool is_free;   /* any of them may be left out, since the user named no device */
    bool is_tuned;  /* by a profile or by the caller */
    weir_value *profile; /* that the sharing ones follow, or NULL */
} plan_set;

/* `options` may be NULL. */
weir_status plans_make(graph *graph, const weir_plan_options *options, plan_set *set,
                       weir_error *error);
void plans_free(plan_set *set);

#endif
