/* Which ranks run which stages.
 *
 * A team is a set of ranks. Each has a copy of the team's stages, and a batch visits one of them.
 * Whatever must see the whole stream is at home, on rank 0: finding and loading inputs, reduces,
 * and the drafts and commits of sinks. So the team of a source or a sink is that of its codec. */
#ifndef PLAN_TEAMS_H
#define PLAN_TEAMS_H

#include <weir/transport.h>

#include "host/device.h"
#include "pipeline/graph.h"

enum {
    HOME = 0 /* the team of rank 0 alone */
};

#define EVERY_RANK UINT32_MAX

typedef struct teams {
    uint32_t rank_count;
    uint32_t rank; /* that plans are made for; EVERY_RANK for one that is only described */
    const weir_transport *transport; /* NULL if there is none to ask */
    size_t count;
    bool *members;     /* for each team, for each rank; in the same allocation */
    size_t of_stage[]; /* each one's team */
} teams;

/* Gives the graph its teams. `manner` is what the stages have declared. */
weir_status teams_form(graph *graph, uint32_t rank, uint32_t rank_count,
                       const weir_transport *transport, uint32_t manner, weir_error *error);

static inline bool team_has(const teams *teams, size_t team, uint32_t rank)
{
    return rank == EVERY_RANK || teams->members[team * teams->rank_count + rank];
}

static inline size_t team_of(const weir_stage *stage)
{
    return stage->graph->teams ? stage->graph->teams->of_stage[stage->index] : HOME;
}

/* Whether this process may get that team's work. */
static inline bool team_is_here(const graph *graph, size_t team)
{
    return !graph->teams || team_has(graph->teams, team, graph->teams->rank);
}

/* Whether the transport takes and gives buffers that lie on that device, which may be NULL. */
bool teams_reach(const teams *teams, const device *device);

#endif
