/* Making the two graphs from a workload and its sites. */
#include <math.h>
#include <stdlib.h>

#include "problem.h"

/* The share of the inputs that have any of these items, as a number to divide by. */
static double share_of(double items)
{
    return items > 1e-12 ? fmin(items, 1) : 1;
}

static size_t add_task(problem *problem, task_role role, size_t stage)
{
    problem->tasks[problem->task_count] = (task){
        .role = role,
        .stage = stage,
        .reach = 1,
        .allowed = allocate(problem->place_count, sizeof(bool)),
        .follows = NONE,
    };
    return problem->task_count++;
}

static void add_edge(problem *problem, size_t from, size_t to, bool payload)
{
    problem->edges[problem->edge_count++] = (edge){from, to, payload};
}

static size_t add_end(problem *problem, task_role role, size_t stage)
{
    size_t added = add_task(problem, role, stage), site = problem->sites->pins[stage].end;
    for (size_t i = 0; i < problem->sites->count; i++)
        problem->tasks[added].allowed[place_at(i, ON_CPU)] = site == NONE || site == i;
    return added;
}

/* The end at which the files arise that a stage's items came from. It is just before their source.
 */
static size_t origin_of(const problem *problem, size_t stage)
{
    const struct stage *stages = problem->workload->stages;
    while (!is_source(&stages[stage]))
        stage = stages[stage].from[0];
    return problem->task_of[stage] - 1;
}

static size_t add_work(problem *problem, size_t index)
{
    const stage *stage = &problem->workload->stages[index];
    if (is_source(stage))
        problem->tasks[add_end(problem, TASK_INPUTS, index)].gives =
            (flow){.items = 1, .bytes = stage->loaded_bytes};
    size_t added = problem->task_of[index] = add_task(problem, TASK_WORK, index);
    task *task = &problem->tasks[added];
    for (size_t place = 0; place < problem->place_count; place++)
        task->allowed[place] = supply_at(problem, place)->count &&
                               supply_at(problem, place_at(site_of(place), ON_CPU))->count;
    if (is_source(stage) || stage->copies)
        add_edge(problem, origin_of(problem, index), added, true);
    for (size_t port = 0; port < stage->from_count; port++) {
        size_t giver = problem->task_of[stage->from[port]];
        add_edge(problem, giver, added, stage->takes_payload);
        task->reach = fmin(task->reach, share_of(problem->tasks[giver].gives.items));
    }
    return added;
}

static void add_stage(problem *problem, size_t index)
{
    const stage *stage = &problem->workload->stages[index];
    const pin *pin = &problem->sites->pins[index];
    size_t own = problem->task_of[index] =
        stage->fused ? problem->task_of[stage->from[0]] : add_work(problem, index);
    task *task = &problem->tasks[own];
    task->stage = index;
    task->gives = stage->gives;
    for (kind kind = 0; kind < KINDS; kind++) {
        task->on[kind].core_seconds += stage->on[kind].core_seconds;
        task->on[kind].gpu_seconds += stage->on[kind].gpu_seconds;
    }
    for (size_t place = 0; place < problem->place_count; place++)
        task->allowed[place] &= stage->on[kind_of(place)].possible &&
                                (pin->site == NONE || pin->site == site_of(place)) &&
                                (pin->kind == KINDS || pin->kind == kind_of(place));
    if (!stage->sink)
        return;
    size_t end = add_end(problem, TASK_OUTPUTS, index);
    problem->tasks[end].follows = pin->end == NONE ? own : NONE;
    add_edge(problem, own, end, true);
}

static void add_arcs(problem *problem)
{
    const sites *sites = problem->sites;
    problem->arcs = allocate(sites->link_count + 2 * sites->count, sizeof *problem->arcs);
    for (const site_link *link = sites->links; link < sites->links + sites->link_count; link++)
        problem->arcs[problem->arc_count++] = (arc){place_at(link->from, ON_CPU),
                                                    place_at(link->to, ON_CPU),
                                                    link->bandwidth,
                                                    link->latency,
                                                    link->price,
                                                    NONE};
    double bus = problem->workload->bus_bandwidth;
    for (size_t site = 0; site < sites->count; site++) {
        size_t cores = place_at(site, ON_CPU), gpus = place_at(site, ON_GPU);
        if (!supply_at(problem, gpus)->count)
            continue;
        problem->arcs[problem->arc_count++] = (arc){cores, gpus, bus, .gpus = gpus};
        problem->arcs[problem->arc_count++] = (arc){gpus, cores, bus, .gpus = gpus};
    }
}

void problem_make(problem *problem, const workload *workload, const sites *sites, double rate)
{
    *problem = (struct problem){
        .workload = workload,
        .sites = sites,
        .rate = rate,
        .tasks = allocate(2 * workload->count, sizeof(task)),
        .edges = allocate((WEIR_MAX_PORTS + 2) * workload->count, sizeof(edge)),
        .place_count = sites->count * KINDS,
        .task_of = allocate(workload->count, sizeof(size_t)),
    };
    for (size_t i = 0; i < workload->count; i++)
        add_stage(problem, i);
    add_arcs(problem);
}

void problem_free(problem *problem)
{
    for (size_t i = 0; i < problem->task_count; i++)
        free(problem->tasks[i].allowed);
    free(problem->tasks);
    free(problem->edges);
    free(problem->arcs);
    free(problem->task_of);
}

double task_seconds(const problem *problem, const task *task, size_t place, kind of)
{
    const effort *effort = &task->on[kind_of(place)];
    double measured = of == ON_GPU ? effort->gpu_seconds : effort->core_seconds;
    return measured / supply_at(problem, place_at(site_of(place), of))->speed;
}

double task_delay(const problem *problem, const task *task, size_t place)
{
    return (task_seconds(problem, task, place, ON_CPU) +
            task_seconds(problem, task, place, ON_GPU)) /
           task->reach;
}

double edge_delay(const problem *problem, const edge *edge, const arc *arc)
{
    const flow *flow = &problem->tasks[edge->from].gives;
    double bytes = flow->field_bytes + (edge->payload ? flow->bytes : 0);
    return arc->latency + bytes / share_of(flow->items) / arc->bandwidth;
}

double traffic_cost(const arc *arc, double bytes_a_second)
{
    return arc->price * bytes_a_second * 3600 / 1e9;
}
