/* Running a plan on this machine: each stage on its planned kind of device, and the whole on no
 * more cores than were planned. No link is crossed, but the bytes that would cross are counted. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "rig.h"

static kind planned_kind(const problem *problem, const plan *plan, size_t stage)
{
    return kind_of(plan->places[problem->task_of[stage]]);
}

static weir_status assign_devices(rig *rig, const problem *problem, const plan *plan,
                                  verification *result, weir_error *error)
{
    weir_pipeline_unset(rig->pipeline, "pipeline", "device");
    for (size_t i = 0; i < rig->workload->count; i++) {
        const stage *stage = &rig->workload->stages[i];
        kind kind = planned_kind(problem, plan, i);
        const rig_device *device = &rig->devices[kind];
        if (kind == ON_GPU && !(result->gpu = device->name))
            return weir_fail(error, WEIR_FATAL,
                             "the plan puts [%s] on a GPU, and there is none here to verify it on",
                             stage->name);
        if (weir_as_bool(weir_record_get(stage->outline, "implied")))
            continue; /* it has no keys of its own, and goes with the stage that it checks */
        char *assignment =
            new_text("%s.device=%s", stage->name, device->name ? device->spec : "host");
        weir_status status = weir_pipeline_set(rig->pipeline, assignment, error);
        free(assignment);
        TRY(status);
    }
    return WEIR_OK;
}

/* What the same model says of one site that has this run's cores and GPU. */
static weir_status predict(const problem *planned, const plan *plan, verification *result,
                           weir_error *error)
{
    const workload *workload = planned->workload;
    site here = {.of = {[ON_CPU] = {(int64_t)result->cores, 1, 0}, [ON_GPU] = {1, 1, 0}}};
    sites alone = {&here, .count = 1, .pins = allocate(workload->count, sizeof(pin))};
    for (size_t i = 0; i < workload->count; i++)
        alone.pins[i].kind = planned_kind(planned, plan, i);
    problem problem;
    problem_make(&problem, workload, &alone, 1);
    struct plan local;
    weir_status status = solve(&problem, MOST_RATE, (limits){INFINITY, INFINITY}, &local, error);
    if (local.places) {
        result->rate.predicted = plan_bottleneck(&local, &problem, true).rate;
        result->core_seconds.predicted = local.busy[place_at(0, ON_CPU)];
    }
    plan_free(&local);
    problem_free(&problem);
    free(alone.pins);
    return status;
}

/* The plan's own routes, with the flows of this run. For the caller to free. */
static double *count_traffic(const rig *rig, const problem *planned, const plan *plan,
                             const trial *once)
{
    workload seen = *planned->workload;
    seen.stages = allocate(seen.count, sizeof *seen.stages);
    memcpy(seen.stages, planned->workload->stages, seen.count * sizeof *seen.stages);
    take_flows(rig, &seen, once);
    /* Stages of different sites may be fused here, which hides what passes between them. */
    for (size_t i = 0; i < seen.count; i++)
        if (once->stages[i].fused)
            seen.stages[seen.stages[i].from[0]].gives =
                planned->workload->stages[seen.stages[i].from[0]].gives;

    problem problem;
    problem_make(&problem, &seen, planned->sites, planned->rate);
    struct plan same;
    plan_make(&same, &problem);
    memcpy(same.places, plan->places, problem.task_count * sizeof *same.places);
    memcpy(same.crossings, plan->crossings, problem.edge_count * problem.arc_count * sizeof(bool));
    plan_evaluate(&same, &problem, plan->rate);
    double *traffic = same.traffic;
    same.traffic = NULL;
    plan_free(&same);
    problem_free(&problem);
    free(seen.stages);
    return traffic;
}

static weir_status run_plan(rig *rig, size_t cores, trial *once, trial *full, weir_error *error)
{
    note("verifying on %zu core%s", cores, cores == 1 ? "" : "s");
    TRY(trial_warm_up(rig, once, error));
    TRY(rig_hold_to(rig, cores, error));
    return trial_sustain(rig, full, error);
}

weir_status verify(rig *rig, const problem *problem, const plan *plan, verification *result,
                   weir_error *error)
{
    for (size_t site = 0; site < problem->sites->count; site++)
        result->planned_cores += (size_t)plan->units[place_at(site, ON_CPU)];
    size_t here = rig_core_count(rig);
    result->cores = result->planned_cores < here ? result->planned_cores : here;
    TRY(assign_devices(rig, problem, plan, result, error));
    TRY(predict(problem, plan, result, error));

    trial once = {0}, full = {0};
    weir_status status = run_plan(rig, result->cores, &once, &full, error);
    if (status == WEIR_OK) {
        result->rate.measured = full.inputs / full.seconds;
        result->core_seconds.measured = full.core_seconds / full.inputs;
        result->traffic = count_traffic(rig, problem, plan, &once);
    }
    trial_free(&once);
    trial_free(&full);
    return status;
}
