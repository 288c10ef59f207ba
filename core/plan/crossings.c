/* Putting sends and receives between the steps of different teams.
 *
 * A value is sent as soon as it is made, and received as late as can be, so that branches on
 * different ranks run side by side. What crosses depends on the graph and its teams alone, and so
 * the ranks agree on it however each has fused its own stages. */
#include <stdlib.h>

#include "base/memory.h"
#include "plan/plan.h"

typedef enum cargo {
    CARGO_RESULT,
    CARGO_FILES,
    CARGO_NEWS,
    CARGO_KINDS
} cargo;

typedef struct splicer {
    plan *plan;
    step *next, *end; /* the steps that are yet to be moved back into the plan */
} splicer;

/* `team` tells apart the crossings of one stage and kind. */
static uint64_t crossing_id(const weir_stage *stage, cargo kind, size_t team)
{
    return (stage->index * CARGO_KINDS + kind) * stage->graph->teams->count + team;
}

/* `value` is NULL for news. */
static bool add_crossing(plan *plan, step_kind kind, weir_stage *stage, crossing crossing,
                         const size_t *value)
{
    step *added = APPEND(plan->steps, plan->step_count);
    if (!added || !APPEND(added->stages, added->stage_count))
        return false;
    added->kind = kind;
    added->stages[0] = stage;
    added->team = kind == STEP_SEND ? crossing.from : crossing.to;
    added->crossing = crossing;
    if (value)
        added->inputs[added->input_count++] = added->output = *value;
    return true;
}

/* A stage that looks only at fields may pass the payload on to one that wants it. */
static bool needs_payload(const step *taker, const step *end)
{
    bool needs = !operator_of(taker->stages[0])->ports.fields_only;
    for (const step *later = taker + 1; later < end && !needs && taker->kind == STEP_HOST; later++)
        needs = step_uses(later, taker->output) && needs_payload(later, end);
    return needs;
}

static bool add_sends(const splicer *self, size_t value, weir_stage *maker, size_t from, cargo kind)
{
    for (size_t to = 0; to < self->plan->graph->teams->count; to++) {
        crossing way = {crossing_id(maker, kind, to), from, to, .of_files = kind == CARGO_FILES};
        bool wanted = false;
        for (const step *taker = self->next; taker < self->end && to != from; taker++) {
            if (taker->team == to && step_uses(taker, value)) {
                wanted = true;
                way.payloads = way.payloads || needs_payload(taker, self->end);
            }
        }
        if (wanted && !add_crossing(self->plan, STEP_SEND, maker, way, &value))
            return false;
    }
    return true;
}

static bool add_receive(plan *plan, size_t value, size_t team)
{
    const step *last = NULL;
    for (const step *at = plan->steps; at < plan->steps + plan->step_count; at++)
        if (step_crosses(at) && at->crossing.to == team && step_uses(at, value))
            last = at;
    return !last || last->kind == STEP_RECEIVE ||
           add_crossing(plan, STEP_RECEIVE, last->stages[0], last->crossing, &value);
}

/* In one process, an input that has failed on an earlier branch never reaches a reduce. So each
 * team says how things stand, unless the reduce's own input has just come from there. */
static bool add_news(plan *plan, weir_stage *reduce)
{
    const graph *graph = plan->graph;
    for (size_t team = HOME + 1; team < graph->teams->count; team++) {
        const weir_stage *latest = NULL;
        for (size_t i = 0; i < reduce->index; i++)
            latest = team_of(graph->stages[i]) == team ? graph->stages[i] : latest;
        crossing way = {crossing_id(reduce, CARGO_NEWS, team), team, .to = HOME};
        if (latest && latest != reduce->inputs[0] &&
            !(add_crossing(plan, STEP_SEND, reduce, way, NULL) &&
              add_crossing(plan, STEP_RECEIVE, reduce, way, NULL)))
            return false;
    }
    return true;
}

static bool splice_next(splicer *self)
{
    plan *plan = self->plan;
    const step *next = self->next;
    /* The first commit does them all. */
    for (const step *taker = next; taker < (next->kind == STEP_COMMIT ? self->end : next + 1);
         taker++)
        for (size_t port = 0; port < taker->input_count; port++)
            if (!add_receive(plan, taker->inputs[port], taker->team))
                return false;
    if (next->kind == STEP_REDUCE && !add_news(plan, next->stages[0]))
        return false;
    step *moved = APPEND(plan->steps, plan->step_count);
    if (!moved)
        return false;
    *moved = *self->next++;
    return add_sends(self, next->output, next->stages[next->stage_count - 1], next->team,
                     next->kind == STEP_ENCODE ? CARGO_FILES : CARGO_RESULT);
}

weir_status plan_crossings(plan *plan, weir_error *error)
{
    const graph *graph = plan->graph;
    if (!graph->teams)
        return WEIR_OK;
    step *old = plan->steps;
    splicer self = {plan, old, old + plan->step_count};
    plan->steps = NULL;
    plan->step_count = 0;
    bool done = true;
    for (size_t i = 0, source = 0; i < graph->stage_count && done; i++) {
        if (graph->stages[i]->op->role != ROLE_SOURCE)
            continue;
        const step *taker = old;
        while (!step_uses(taker, source))
            taker++;
        done = add_sends(&self, source++, graph->stages[i], HOME,
                         taker->kind == STEP_DECODE ? CARGO_FILES : CARGO_RESULT);
    }
    while (done && self.next < self.end)
        done = splice_next(&self);
    steps_free(self.next, (size_t)(self.end - self.next));
    free(old);
    return done ? WEIR_OK : weir_no_memory(error);
}

bool crosses_directly(const plan *plan, const step *end)
{
    const step *send = plan->steps;
    while (send->kind != STEP_SEND || send->crossing.id != end->crossing.id)
        send++;
    return teams_reach(plan->graph->teams, send->near) &&
           teams_reach(plan->graph->teams, end->near);
}
