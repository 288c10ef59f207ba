/* Giving each stage its ranks. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "plan/teams.h"

/* The place after the last team, where the next is drawn up. */
static bool *next_team(const teams *teams)
{
    return memset(teams->members + teams->count * teams->rank_count, 0, teams->rank_count);
}

static size_t keep_if_new(teams *teams, const bool *members)
{
    size_t team = 0;
    while (memcmp(teams->members + team * teams->rank_count, members, teams->rank_count) != 0)
        team++;
    teams->count += team == teams->count;
    return team;
}

/* What a reduce gives is little, and would only wait for its turn a second time. */
static bool is_worth_sharing(const weir_stage *stage)
{
    return !stage->behind_reduce && !operator_of(stage)->ports.fields_only;
}

static weir_status find_team(teams *teams, const weir_stage *stage, bool shares, size_t *team,
                             weir_error *error)
{
    bool *members = next_team(teams);
    if (stage_rank_key(stage)) {
        TRY(stage_ranks(stage, teams->rank_count, members, &(uint32_t){0}, error));
        *team = keep_if_new(teams, members);
    } else if (shares && is_worth_sharing(stage)) {
        *team = keep_if_new(teams, memset(members, true, teams->rank_count));
    } else if (stage->op->role != ROLE_SOURCE) {
        *team = teams->of_stage[stage->inputs[0]->index];
    }
    return WEIR_OK;
}

static weir_status warn_if_placed(teams *teams, const weir_stage *sink, weir_error *error)
{
    if (teams->rank != 0 || !stage_rank_key(sink))
        return WEIR_OK;
    bool *members = next_team(teams);
    TRY(stage_ranks(sink, teams->rank_count, members, &(uint32_t){0}, error));
    if (memchr(members + 1, true, teams->rank_count - 1))
        weir_stage_warn(sink,
                        "encodes on rank 0 despite rank = %s, since OUT is one file; "
                        "name a folder to have it placed",
                        stage_rank_key(sink));
    return WEIR_OK;
}

weir_status teams_form(graph *graph, uint32_t rank, uint32_t rank_count,
                       const weir_transport *transport, uint32_t manner, weir_error *error)
{
    size_t most_teams = graph->stage_count + 2;
    teams *made = graph->teams =
        calloc(1, sizeof *made + graph->stage_count * sizeof(size_t) + most_teams * rank_count);
    if (!made)
        return weir_no_memory(error);
    *made = (teams){rank_count, rank, transport,
                    .members = (bool *)&made->of_stage[graph->stage_count]};
    made->members[HOME] = true;
    made->count = 1;

    bool shares = true;
    for (size_t i = 0; i < graph->stage_count; i++)
        shares &= !stage_rank_key(graph->stages[i]);
    for (size_t i = 0; i < graph->stage_count; i++) {
        const weir_stage *stage = graph->stages[i];
        bool needs_open = stage->op->role == ROLE_SINK && manner & WEIR_OUT_IS_FILE;
        if (stage_can_travel(stage))
            TRY(needs_open ? warn_if_placed(made, stage, error)
                           : find_team(made, stage, shares, &made->of_stage[i], error));
    }
    return WEIR_OK;
}

bool teams_reach(const teams *teams, const device *device)
{
    const weir_transport *transport = teams->transport;
    return device && !device->info.zero_copy && !device->info.one_thread &&
           device->driver->native && transport && transport->reaches &&
           transport->reaches(device->driver->name);
}
