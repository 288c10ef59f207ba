/* Placement as an integer programme. Each task chooses a place, each edge a path of arcs between
 * those of its ends, and each place a whole number of units. */
#include <math.h>
#include <stdlib.h>

#include "plan.h"
#include "programme.h"

enum {
    PATIENCE = 20 /* seconds */
};

/* GLPK's tolerances are absolute, so costs and times are given to it in thousandths. */
static const double scale = 1000;

typedef struct model {
    const problem *problem;
    programme *programme;
    variable *runs;     /* for each task and place */
    variable *crosses;  /* for each edge and arc */
    variable *fields;   /* for each task and arc: whether any of its edges crosses */
    variable *payloads; /* and whether one with the payload does */
    variable *units;    /* for each place */
    variable *finished; /* for each task: when, after the input arose */
    variable latency;
    variable strain; /* for MOST_RATE: the highest load, as a share of all there is */
} model;

static variable *runs(const model *model, size_t task)
{
    return model->runs + task * model->problem->place_count;
}

static variable *crosses(const model *model, size_t edge)
{
    return model->crosses + edge * model->problem->arc_count;
}

static variable *new_variables(model *model, size_t count, variable (*make)(programme *, double),
                               double most)
{
    variable *made = allocate(count, sizeof *made);
    for (size_t i = 0; i < count; i++)
        made[i] = make(model->programme, most);
    return made;
}

static void declare(model *model, goal goal)
{
    const problem *problem = model->problem;
    programme *programme = model->programme = programme_new();
    size_t tasks = problem->task_count, arcs = problem->arc_count;
    model->runs = allocate(tasks * problem->place_count, sizeof(variable));
    model->units = allocate(problem->place_count, sizeof(variable));
    for (size_t place = 0; place < problem->place_count; place++)
        model->units[place] = whole_variable(programme, (double)supply_at(problem, place)->count);
    for (size_t i = 0; i < tasks; i++)
        for (size_t place = 0; place < problem->place_count; place++)
            if (problem->tasks[i].allowed[place])
                runs(model, i)[place] = whole_variable(programme, 1);
    model->crosses = new_variables(model, problem->edge_count * arcs, whole_variable, 1);
    model->fields = new_variables(model, tasks * arcs, real_variable, 1);
    model->payloads = new_variables(model, tasks * arcs, real_variable, 1);
    model->finished = new_variables(model, tasks, real_variable, INFINITY);
    model->latency = real_variable(programme, INFINITY);
    model->strain = goal == MOST_RATE ? real_variable(programme, INFINITY) : 0;
}

static void not_above(const model *model, variable lesser, variable greater)
{
    if (!lesser)
        return;
    add_term(model->programme, 1, lesser);
    add_term(model->programme, -1, greater);
    sum_at_most(model->programme, 0);
}

/* However light a stage is, it takes a core, and on a GPU that too. */
static void place_task(const model *model, size_t index)
{
    const problem *problem = model->problem;
    const task *task = &problem->tasks[index];
    const variable *own = runs(model, index);
    for (size_t place = 0; place < problem->place_count; place++)
        add_term(model->programme, 1, own[place]);
    sum_equals(model->programme, 1);

    for (size_t site = 0; site < problem->sites->count; site++) {
        size_t cores = place_at(site, ON_CPU), gpus = place_at(site, ON_GPU);
        if (task->role == TASK_WORK) {
            not_above(model, own[gpus], model->units[gpus]);
            add_term(model->programme, 1, own[cores]);
            add_term(model->programme, 1, own[gpus]);
            add_term(model->programme, -1, model->units[cores]);
            sum_at_most(model->programme, 0);
        } else if (task->follows != NONE) {
            add_term(model->programme, 1, runs(model, task->follows)[cores]);
            add_term(model->programme, 1, runs(model, task->follows)[gpus]);
            add_term(model->programme, -1, own[cores]);
            sum_equals(model->programme, 0);
        }
    }
}

/* A path leaves each place as often as it enters, but for its two ends. Edges from one task share
 * its `fields` and `payloads`, which is how a value crosses an arc once for all its takers. */
static void route_edge(const model *model, size_t index)
{
    const problem *problem = model->problem;
    const edge *edge = &problem->edges[index];
    for (size_t place = 0; place < problem->place_count; place++) {
        for (size_t a = 0; a < problem->arc_count; a++)
            add_term(model->programme,
                     (problem->arcs[a].from == place) - (problem->arcs[a].to == place),
                     crosses(model, index)[a]);
        add_term(model->programme, -1, runs(model, edge->from)[place]);
        add_term(model->programme, 1, runs(model, edge->to)[place]);
        sum_equals(model->programme, 0);
    }
    for (size_t a = 0; a < problem->arc_count; a++) {
        size_t shared = edge->from * problem->arc_count + a;
        not_above(model, crosses(model, index)[a], model->fields[shared]);
        if (edge->payload)
            not_above(model, crosses(model, index)[a], model->payloads[shared]);
    }
}

static void time_edge(const model *model, size_t index)
{
    const problem *problem = model->problem;
    const edge *edge = &problem->edges[index];
    const task *taker = &problem->tasks[edge->to];
    add_term(model->programme, 1, model->finished[edge->from]);
    for (size_t a = 0; a < problem->arc_count; a++)
        add_term(model->programme, scale * edge_delay(problem, edge, &problem->arcs[a]),
                 crosses(model, index)[a]);
    for (size_t place = 0; place < problem->place_count; place++)
        add_term(model->programme, scale * task_delay(problem, taker, place),
                 runs(model, edge->to)[place]);
    add_term(model->programme, -1, model->finished[edge->to]);
    sum_at_most(model->programme, 0);
    if (taker->role == TASK_OUTPUTS)
        not_above(model, model->finished[edge->to], model->latency);
}

/* Holds the sum to the units of a place, or with NONE to 1. */
static void sum_fits(const model *model, size_t place)
{
    double all = place == NONE ? 1 : (double)supply_at(model->problem, place)->count;
    if (model->strain)
        add_term(model->programme, -all, model->strain);
    else if (place != NONE)
        add_term(model->programme, -1, model->units[place]);
    sum_at_most(model->programme, !model->strain && place == NONE);
}

static void limit_place(const model *model, size_t used, double rate)
{
    const problem *problem = model->problem;
    for (size_t i = 0; i < problem->task_count; i++) {
        for (kind on = 0; on < KINDS; on++) {
            size_t place = place_at(site_of(used), on);
            add_term(model->programme,
                     rate * task_seconds(problem, &problem->tasks[i], place, kind_of(used)),
                     runs(model, i)[place]);
        }
    }
    sum_fits(model, used);
}

/* `factor` times the bytes that each input sends over an arc. */
static void add_traffic(const model *model, size_t arc, double factor)
{
    const problem *problem = model->problem;
    for (size_t i = 0; i < problem->task_count; i++) {
        const flow *flow = &problem->tasks[i].gives;
        size_t shared = i * problem->arc_count + arc;
        add_term(model->programme, factor * flow->field_bytes, model->fields[shared]);
        add_term(model->programme, factor * flow->bytes, model->payloads[shared]);
    }
}

static void add_cost(const model *model)
{
    const problem *problem = model->problem;
    for (size_t place = 0; place < problem->place_count; place++)
        add_term(model->programme, scale * supply_at(problem, place)->price, model->units[place]);
    for (size_t a = 0; a < problem->arc_count; a++)
        add_traffic(model, a, scale * traffic_cost(&problem->arcs[a], problem->rate));
}

static void constrain(const model *model, goal goal, limits limits)
{
    const problem *problem = model->problem;
    programme *programme = model->programme;
    double rate = goal == MOST_RATE ? scale : problem->rate;
    for (size_t i = 0; i < problem->task_count; i++)
        place_task(model, i);
    for (size_t i = 0; i < problem->edge_count; i++) {
        route_edge(model, i);
        if (goal == LEAST_LATENCY || isfinite(limits.latency))
            time_edge(model, i);
    }
    for (size_t place = 0; place < problem->place_count; place++)
        limit_place(model, place, rate);
    for (size_t a = 0; a < problem->arc_count; a++) {
        add_traffic(model, a, rate / problem->arcs[a].bandwidth);
        sum_fits(model, problem->arcs[a].gpus);
    }
    add_cost(model);
    sum_at_most(programme, scale * limits.cost);
    add_term(programme, 1, model->latency);
    sum_at_most(programme, scale * limits.latency);

    if (goal == LEAST_COST)
        add_cost(model);
    else
        add_term(programme, 1, goal == MOST_RATE ? model->strain : model->latency);
    sum_is_objective(programme);
}

/* The chosen arcs may include loops that cost nothing, so this looks for a way through them. */
static bool trace_path(const model *model, size_t edge, size_t place, bool *visited, plan *plan)
{
    const problem *problem = model->problem;
    visited[place] = true;
    if (place == plan->places[problem->edges[edge].to])
        return true;
    for (size_t a = 0; a < problem->arc_count; a++) {
        const arc *arc = &problem->arcs[a];
        if (arc->from == place && !visited[arc->to] &&
            is_chosen(model->programme, crosses(model, edge)[a]) &&
            trace_path(model, edge, arc->to, visited, plan))
            return crossings_of(plan, problem, edge)[a] = true;
    }
    return false;
}

static void read_plan(const model *model, plan *plan)
{
    const problem *problem = model->problem;
    plan_make(plan, problem);
    for (size_t i = 0; i < problem->task_count; i++)
        for (size_t place = 0; place < problem->place_count; place++)
            if (is_chosen(model->programme, runs(model, i)[place]))
                plan->places[i] = place;
    for (size_t i = 0; i < problem->edge_count; i++) {
        bool *visited = allocate(problem->place_count, sizeof *visited);
        trace_path(model, i, plan->places[problem->edges[i].from], visited, plan);
        free(visited);
    }
    plan_evaluate(plan, problem, problem->rate);
}

weir_status solve(const problem *problem, goal goal, limits limits, plan *plan, weir_error *error)
{
    model model = {.problem = problem};
    declare(&model, goal);
    constrain(&model, goal, limits);
    outcome outcome;
    weir_status status = minimise(model.programme, PATIENCE, &outcome, error);
    *plan = (struct plan){0};
    if (outcome != NO_SOLUTION)
        read_plan(&model, plan);
    plan->unproven = outcome == BEST_IN_TIME;
    programme_free(model.programme);
    free(model.runs);
    free(model.crosses);
    free(model.fields);
    free(model.payloads);
    free(model.units);
    free(model.finished);
    return status;
}
