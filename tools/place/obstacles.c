/* Saying why there is no plan at any rate: a stage with nowhere to run, or no way to get there. */
#include <stdlib.h>
#include <string.h>

#include "plan.h"

static bool any(const bool *places, const problem *problem)
{
    for (size_t place = 0; place < problem->place_count; place++)
        if (places[place])
            return true;
    return false;
}

static bool has_supply(const sites *sites, const pin *pin, kind kind)
{
    for (size_t i = 0; i < sites->count; i++)
        if ((pin->site == NONE || pin->site == i) && sites->sites[i].of[kind].count &&
            sites->sites[i].of[ON_CPU].count)
            return true;
    return false;
}

/* NULL if the stage, taken alone, has somewhere to run. */
static char *explain_stage(const stage *stage, const sites *sites, const pin *pin)
{
    kind wanted = KINDS;
    for (kind kind = KINDS; kind-- > 0;) {
        if (!stage->on[kind].possible || (pin->kind != KINDS && pin->kind != kind))
            continue;
        if (has_supply(sites, pin, kind))
            return NULL;
        wanted = kind;
    }
    if (wanted == KINDS)
        return new_text("[%s] has no times on %s: it does not run there, or none was measured",
                        stage->name,
                        pin->kind == KINDS    ? "any device"
                        : pin->kind == ON_GPU ? "a GPU"
                                              : "a CPU");
    const char *needs = has_supply(sites, pin, ON_CPU) ? "GPU" : "cores";
    if (pin->site != NONE)
        return new_text("[%s] is pinned to %s, which has no %s for it", stage->name,
                        sites->sites[pin->site].name, needs);
    return new_text("[%s] needs %s, and no site has any", stage->name,
                    wanted == ON_GPU ? "a GPU beside a core" : "cores");
}

char *explain_stages(const problem *problem)
{
    const workload *workload = problem->workload;
    for (size_t i = 0; i < workload->count; i++) {
        char *why = explain_stage(&workload->stages[i], problem->sites, &problem->sites->pins[i]);
        if (why)
            return why;
    }
    for (size_t i = 0; i < workload->count; i++) {
        const task *task = &problem->tasks[problem->task_of[i]];
        if (!any(task->allowed, problem))
            return new_text("the stages from [%s] to [%s] are one kernel, and no one place suits "
                            "them all; measure with --no-fuse to place them apart",
                            workload->stages[i].name, workload->stages[task->stage].name);
    }
    return NULL;
}

/* Adds every place that can be reached from those given. */
static void spread(bool *places, const problem *problem)
{
    for (size_t round = 0; round < problem->place_count; round++)
        for (const arc *arc = problem->arcs; arc < problem->arcs + problem->arc_count; arc++)
            places[arc->to] |= places[arc->from];
}

static void append_sites(char **text, const bool *places, const problem *problem)
{
    const char *separator = "";
    for (size_t site = 0; site < problem->sites->count; site++) {
        if (places[place_at(site, ON_CPU)] || places[place_at(site, ON_GPU)]) {
            append_text(text, "%s%s", separator, problem->sites->sites[site].name);
            separator = " or ";
        }
    }
}

static char *explain_edge(const problem *problem, const edge *edge, const bool *from,
                          const bool *to)
{
    const task *taker = &problem->tasks[edge->to];
    const char *name = problem->workload->stages[taker->stage].name;
    char *text = new_text("no link leads from ");
    append_sites(&text, from, problem);
    append_text(&text, " to ");
    append_sites(&text, to, problem);
    if (taker->role == TASK_OUTPUTS)
        append_text(&text, ", where the outputs of [%s] must end", name);
    else
        append_text(&text, ", where [%s] can run", name);
    return text;
}

/* Follows the inputs through the tasks, and keeps for each the places that they can get to. */
char *explain_routes(const problem *problem)
{
    size_t places = problem->place_count;
    bool *possible = allocate(problem->task_count * places, sizeof *possible);
    bool *reached = allocate(places, sizeof *reached);
    for (size_t i = 0; i < problem->task_count * places; i++)
        possible[i] = problem->tasks[i / places].allowed[i % places];
    char *text = NULL;
    for (const edge *edge = problem->edges; edge < problem->edges + problem->edge_count && !text;
         edge++) {
        bool *from = possible + edge->from * places, *to = possible + edge->to * places;
        memcpy(reached, from, places * sizeof *reached);
        spread(reached, problem);
        for (size_t place = 0; place < places; place++)
            reached[place] &= to[place];
        if (!any(reached, problem))
            text = explain_edge(problem, edge, from, to);
        memcpy(to, reached, places * sizeof *reached);
    }
    free(possible);
    free(reached);
    return text ? text : new_text("the links cannot take every branch to where it must go");
}
