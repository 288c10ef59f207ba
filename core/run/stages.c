/* The stages' part in a run: opening them, what they declare, and their state. */
#include <stdlib.h>

#include "base/error.h"
#include "run/journal/journal.h"
#include "run/rehearsal.h"

void weir_stage_declare(weir_stage *stage, uint32_t manner)
{
    weir_run *run = stage->graph->run;
    weir_request *request = &run->request;
    run->manner |= manner;
    request->resume |= manner & WEIR_CONSUMES;
    request->live |= manner & (WEIR_LIVE | WEIR_ENDLESS);
    request->endless |= manner & WEIR_ENDLESS;
    run->totals.progress.endless = request->endless;
    /* Such inputs do not come again, so an output that was replaced would be lost. */
    if (!run->options.existing && manner & (WEIR_ENDLESS | WEIR_CONSUMES))
        request->existing = WEIR_EXISTING_NUMBER;
}

static weir_status stage_failed(weir_status status, weir_error *error)
{
    return error->status = status == WEIR_INVALID ? WEIR_INVALID : WEIR_FATAL;
}

/* A helper has no more of a source or a sink than its codec. */
static bool takes_part(const weir_stage *stage)
{
    role role = stage->op->role;
    if (!stage->graph->run->rank)
        return !stage_sits_out(stage);
    return role != ROLE_SOURCE && role != ROLE_SINK && team_is_here(stage->graph, team_of(stage));
}

static weir_status open_some(const graph *graph, bool sources, weir_error *error)
{
    for (size_t i = 0; i < graph->stage_count; i++) {
        weir_stage *stage = graph->stages[i];
        if ((stage->op->role == ROLE_SOURCE) != sources || !operator_of(stage)->open ||
            !takes_part(stage))
            continue;
        weir_status status = operator_of(stage)->open(stage, error);
        if (status != WEIR_OK)
            return stage_failed(status, error);
    }
    return WEIR_OK;
}

weir_status stages_open(weir_run *run, weir_error *error)
{
    TRY(open_some(run->graph, true, error));
    if (run->request.watch && !(run->manner & WEIR_WATCHES))
        return weir_fail(error, WEIR_INVALID, "[%s] has no folder to watch",
                         weir_stage_name(run->feeds->stage));
    if (run->rehearsal)
        TRY(rehearsal_begin(run, error));
    return open_some(run->graph, false, error);
}

weir_status stages_begin(weir_run *run, weir_error *error)
{
    for (size_t i = 0; i < run->graph->stage_count; i++) {
        weir_stage *stage = run->graph->stages[i];
        const weir_operator *op = operator_of(stage);
        const weir_value *saved = weir_record_get(run->options.restore, weir_stage_name(stage));
        saved = saved ? saved : journal_state_of(run, stage);
        weir_status status =
            saved && op->restore && !run->rank ? op->restore(stage, saved, error) : WEIR_OK;
        if (status == WEIR_OK && op->begin && takes_part(stage))
            status = op->begin(stage, error);
        if (status != WEIR_OK)
            return stage_failed(status, error);
    }
    return WEIR_OK;
}

weir_status save_stage(weir_stage *stage, snapshot **snapshots, weir_error *error)
{
    if (!*snapshots && !(*snapshots = calloc(stage->graph->stage_count, sizeof **snapshots)))
        return weir_no_memory(error);
    snapshot *own = *snapshots + stage->index;
    own->next = stage->graph->run->posts[stage->index].next_part;
    weir_value *(*save)(weir_stage *) = operator_of(stage)->save;
    return !save || (own->state = save(stage)) ? WEIR_OK : weir_no_memory(error);
}

void snapshots_free(snapshot *snapshots, size_t count)
{
    for (size_t i = 0; snapshots && i < count; i++)
        weir_value_free(snapshots[i].state);
    free(snapshots);
}
