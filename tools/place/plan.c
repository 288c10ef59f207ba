/* What follows from a placement: loads, whole units, cost, latency and the highest rate. */
#include <math.h>
#include <stdlib.h>

#include "plan.h"

/* Of a unit, so that rounding in a load of exactly 3 does not buy a fourth. */
static const double slack = 1e-6;

void plan_make(plan *plan, const problem *problem)
{
    *plan = (struct plan){
        .places = allocate(problem->task_count, sizeof *plan->places),
        .crossings = allocate(problem->edge_count * problem->arc_count, sizeof *plan->crossings),
        .busy = allocate(problem->place_count, sizeof *plan->busy),
        .units = allocate(problem->place_count, sizeof *plan->units),
        .traffic = allocate(problem->arc_count, sizeof *plan->traffic),
    };
}

void plan_free(plan *plan)
{
    free(plan->places);
    free(plan->crossings);
    free(plan->busy);
    free(plan->units);
    free(plan->traffic);
    *plan = (struct plan){0};
}

bool plan_sends(const plan *plan, const problem *problem, size_t task, size_t arc, bool payload)
{
    for (size_t i = 0; i < problem->edge_count; i++)
        if (problem->edges[i].from == task && crossings_of(plan, problem, i)[arc] &&
            (problem->edges[i].payload || !payload))
            return true;
    return false;
}

static void need_units(plan *plan, size_t place, double units)
{
    plan->units[place] = (int64_t)fmax((double)plan->units[place], fmin(ceil(units - slack), 1e18));
}

static void load_places(plan *plan, const problem *problem)
{
    for (size_t place = 0; place < problem->place_count; place++) {
        plan->busy[place] = 0;
        plan->units[place] = 0;
    }
    for (size_t i = 0; i < problem->task_count; i++) {
        const task *task = &problem->tasks[i];
        size_t place = plan->places[i];
        for (kind of = ON_CPU; of <= kind_of(place) && task->role == TASK_WORK; of++) {
            size_t used = place_at(site_of(place), of);
            plan->busy[used] += plan->rate * task_seconds(problem, task, place, of);
            need_units(plan, used, fmax(plan->busy[used], 1));
        }
    }
}

static void load_arcs(plan *plan, const problem *problem)
{
    for (size_t a = 0; a < problem->arc_count; a++) {
        double bytes = 0;
        for (size_t i = 0; i < problem->task_count; i++) {
            const flow *flow = &problem->tasks[i].gives;
            bytes += plan_sends(plan, problem, i, a, false) ? flow->field_bytes : 0;
            bytes += plan_sends(plan, problem, i, a, true) ? flow->bytes : 0;
        }
        const arc *arc = &problem->arcs[a];
        plan->traffic[a] = plan->rate * bytes;
        if (arc->gpus != NONE)
            need_units(plan, arc->gpus, plan->traffic[a] / arc->bandwidth);
    }
}

static double longest_path(const plan *plan, const problem *problem)
{
    double *finished = allocate(problem->task_count, sizeof *finished), longest = 0;
    for (size_t i = 0; i < problem->edge_count; i++) {
        const edge *edge = &problem->edges[i];
        double time = finished[edge->from] +
                      task_delay(problem, &problem->tasks[edge->to], plan->places[edge->to]);
        for (size_t a = 0; a < problem->arc_count; a++)
            if (crossings_of(plan, problem, i)[a])
                time += edge_delay(problem, edge, &problem->arcs[a]);
        finished[edge->to] = fmax(finished[edge->to], time);
        longest = fmax(longest, time);
    }
    free(finished);
    return longest;
}

void plan_evaluate(plan *plan, const problem *problem, double rate)
{
    plan->rate = rate;
    load_places(plan, problem);
    load_arcs(plan, problem);
    plan->latency = longest_path(plan, problem);
    plan->cost = 0;
    for (size_t place = 0; place < problem->place_count; place++)
        plan->cost += (double)plan->units[place] * supply_at(problem, place)->price;
    for (size_t a = 0; a < problem->arc_count; a++)
        plan->cost += traffic_cost(&problem->arcs[a], plan->traffic[a]);
}

static double units_at(const plan *plan, const problem *problem, size_t place, bool all)
{
    return (double)(all ? supply_at(problem, place)->count : plan->units[place]);
}

bottleneck plan_bottleneck(const plan *plan, const problem *problem, bool all)
{
    bottleneck least = {INFINITY, NONE, NONE};
    for (size_t place = 0; place < problem->place_count; place++) {
        double room = plan->rate * units_at(plan, problem, place, all);
        if (plan->busy[place] > 0 && room / plan->busy[place] < least.rate)
            least = (bottleneck){room / plan->busy[place], place, NONE};
    }
    for (size_t a = 0; a < problem->arc_count; a++) {
        const arc *arc = &problem->arcs[a];
        double room = plan->rate * arc->bandwidth *
                      (arc->gpus == NONE ? 1 : units_at(plan, problem, arc->gpus, all));
        if (plan->traffic[a] > 0 && room / plan->traffic[a] < least.rate)
            least = (bottleneck){room / plan->traffic[a], NONE, a};
    }
    return least;
}

char *bottleneck_name(bottleneck bottleneck, const problem *problem)
{
    if (bottleneck.place != NONE)
        return new_text("the %s of %s", kind_of(bottleneck.place) == ON_GPU ? "GPUs" : "cores",
                        site_name(problem, bottleneck.place));
    if (bottleneck.arc == NONE)
        return new_text("nothing that was measured");
    const arc *arc = &problem->arcs[bottleneck.arc];
    if (arc->gpus != NONE)
        return new_text("the bus %s the GPUs of %s", arc->to == arc->gpus ? "to" : "from",
                        site_name(problem, arc->gpus));
    return new_text("the link from %s to %s", site_name(problem, arc->from),
                    site_name(problem, arc->to));
}
