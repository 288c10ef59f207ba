/* A verdict as a record. */
#include <math.h>
#include <stdlib.h>

#include "report.h"

/* Takes over `text`. */
static void put_text(weir_value *record, const char *name, char *text)
{
    put(record, name, weir_text(text));
    free(text);
}

static weir_value *describe_stage(const problem *problem, const plan *plan, size_t index)
{
    const stage *stage = &problem->workload->stages[index];
    size_t place = plan->places[problem->task_of[index]];
    task alone = {.on = {stage->on[ON_CPU], stage->on[ON_GPU]}};
    bool inside = problem->tasks[problem->task_of[index]].stage != index;
    weir_value *record = weir_record();
    put(record, "name", weir_text(stage->name));
    put(record, "site", weir_text(site_name(problem, place)));
    put(record, "device", weir_text(kind_name(kind_of(place))));
    put(record, "fused", weir_bool(stage->fused));
    put(record, "core_seconds", weir_real(task_seconds(problem, &alone, place, ON_CPU)));
    put(record, "gpu_seconds", weir_real(task_seconds(problem, &alone, place, ON_GPU)));
    put(record, "items", weir_real(inside ? NAN : stage->gives.items));
    put(record, "bytes", weir_real(inside ? NAN : stage->gives.bytes + stage->gives.field_bytes));
    return record;
}

static weir_value *describe_site(const problem *problem, const plan *plan, size_t site)
{
    size_t cores = place_at(site, ON_CPU), gpus = place_at(site, ON_GPU);
    weir_value *record = weir_record();
    put(record, "name", weir_text(site_name(problem, cores)));
    put(record, "cores", weir_int(plan->units[cores]));
    put(record, "gpus", weir_int(plan->units[gpus]));
    put(record, "busy_cores", weir_real(plan->busy[cores]));
    put(record, "busy_gpus", weir_real(plan->busy[gpus]));
    put(record, "cores_to_a_gpu",
        weir_real(plan->busy[gpus] > 0 ? plan->busy[cores] / plan->busy[gpus] : NAN));
    put(record, "cost",
        weir_real((double)plan->units[cores] * supply_at(problem, cores)->price +
                  (double)plan->units[gpus] * supply_at(problem, gpus)->price));
    return record;
}

static weir_value *describe_cargo(const problem *problem, const plan *plan, size_t arc)
{
    weir_value *list = weir_list();
    for (size_t i = 0; i < problem->task_count; i++) {
        if (!plan_sends(plan, problem, i, arc, false))
            continue;
        const task *task = &problem->tasks[i];
        const stage *stage = &problem->workload->stages[task->stage];
        const char *what = task->role == TASK_INPUTS                 ? "inputs"
                           : stage->sink                             ? "outputs"
                           : plan_sends(plan, problem, i, arc, true) ? "items"
                                                                     : "fields";
        weir_value *record = weir_record();
        put(record, "stage", weir_text(stage->name));
        put(record, "what", weir_text(what));
        add(list, record);
    }
    return list;
}

static weir_value *describe_links(const problem *problem, const plan *plan,
                                  const verification *verified)
{
    weir_value *list = weir_list();
    for (size_t a = 0; a < problem->arc_count; a++) {
        const arc *arc = &problem->arcs[a];
        weir_value *cargo = describe_cargo(problem, plan, a);
        if (arc->gpus != NONE || !weir_count_of(cargo)) {
            weir_value_free(cargo);
            continue;
        }
        weir_value *record = weir_record();
        put(record, "from", weir_text(site_name(problem, arc->from)));
        put(record, "to", weir_text(site_name(problem, arc->to)));
        put(record, "carries", cargo);
        put(record, "bytes_a_second", weir_real(plan->traffic[a]));
        if (verified)
            put(record, "measured_bytes_a_second", weir_real(verified->traffic[a]));
        put(record, "bandwidth", weir_real(arc->bandwidth));
        put(record, "cost", weir_real(traffic_cost(arc, plan->traffic[a])));
        add(list, record);
    }
    return list;
}

static weir_value *describe_plan(const problem *problem, const plan *plan,
                                 const verification *verified)
{
    weir_value *record = weir_record(), *stages = weir_list(), *sites = weir_list();
    for (size_t i = 0; i < problem->workload->count; i++)
        add(stages, describe_stage(problem, plan, i));
    for (size_t i = 0; i < problem->sites->count; i++)
        add(sites, describe_site(problem, plan, i));
    bottleneck most = plan_bottleneck(plan, problem, false);
    put(record, "rate", weir_real(plan->rate));
    put(record, "cost", weir_real(plan->cost));
    put(record, "latency", weir_real(plan->latency));
    put(record, "capacity", weir_real(most.rate));
    put_text(record, "bottleneck", bottleneck_name(most, problem));
    put(record, "proven", weir_bool(!plan->unproven));
    put(record, "stages", stages);
    put(record, "sites", sites);
    put(record, "links", describe_links(problem, plan, verified));
    return record;
}

static weir_value *describe_unmet(const verdict *verdict)
{
    weir_value *record = weir_record();
    put(record, "constraint", weir_text(verdict->unmet));
    put(record, "asked", weir_real(verdict->asked));
    put(record, "best", weir_real(verdict->best));
    put(record, "message", weir_text(verdict->message));
    return record;
}

static weir_value *describe_comparison(comparison comparison)
{
    weir_value *record = weir_record();
    put(record, "predicted", weir_real(comparison.predicted));
    put(record, "measured", weir_real(comparison.measured));
    return record;
}

static weir_value *describe_verification(const verification *verified)
{
    weir_value *record = weir_record();
    put(record, "cores", weir_int((int64_t)verified->cores));
    put(record, "planned_cores", weir_int((int64_t)verified->planned_cores));
    put(record, "gpu", weir_text(verified->gpu));
    put(record, "rate", describe_comparison(verified->rate));
    put(record, "core_seconds", describe_comparison(verified->core_seconds));
    return record;
}

weir_value *report_make(const problem *problem, goal goal, const verdict *verdict,
                        const verification *verified)
{
    weir_value *report = weir_record(), *devices = weir_record();
    for (kind kind = 0; kind < KINDS; kind++)
        put(devices, kind_name(kind), weir_text(problem->workload->devices[kind]));
    put(report, "goal", weir_text(goal == LEAST_COST ? "cheapest" : "fastest"));
    put(report, "measured_on", devices);
    if (verdict->unmet)
        put(report, "unmet", describe_unmet(verdict));
    if (verdict->plan.places)
        put(report, verdict->unmet ? "nearest" : "plan",
            describe_plan(problem, &verdict->plan, verified));
    if (verified)
        put(report, "verified", describe_verification(verified));
    return report;
}
