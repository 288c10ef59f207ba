/* Which ranks a job visits. Only so many jobs are out at once, and each goes to the ranks that have
 * the fewest for their size. A slow rank keeps its jobs longer, and so gets fewer. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "host/engine.h"
#include "run/cluster/inside.h"

enum {
    CORES_TO_A_CLERK = 4
};

size_t clerks_for(const weir_run *run)
{
    bool needed = cluster_of(run) && !run->rank && !run->one_thread;
    return needed ? divide_up(engine_cores(run->engine), CORES_TO_A_CLERK) : 0;
}

/* A helper needs its next jobs at hand while its last are on their way back. */
size_t own_depth(const weir_run *run)
{
    return run->rank ? 2 * run->crew + 1 : run->crew - clerks_for(run);
}

static bool has_work(const job *job)
{
    for (size_t i = 0; i < job->input_count; i++)
        if (job->inputs[i]->arrivals->taken)
            return true;
    return false;
}

/* A job with no work, such as a marker, stays at home if it can. */
static uint32_t choose_rank(const job *job, size_t team)
{
    const teams *teams = job->run->graph->teams;
    const member *members = cluster_of(job->run)->members;
    uint32_t best = 0;
    while (!team_has(teams, team, best))
        best++;
    for (uint32_t rank = best + 1; rank < teams->rank_count && job->is_out; rank++)
        if (team_has(teams, team, rank) &&
            members[rank].load * members[best].depth < members[best].load * members[rank].depth)
            best = rank;
    return best;
}

/* Other ranks know a job by its place, so it must not be split when it starts again. recover.c
 * takes that from `reduced`. */
bool job_set_itinerary(job *job, const void *ranks)
{
    weir_run *run = job->run;
    size_t count = run->graph->teams->count;
    if (!(job->itinerary = malloc(count * sizeof *job->itinerary)))
        return false;
    memcpy(job->itinerary, ranks, count * sizeof *job->itinerary);
    if (all_zero(ranks, count * sizeof *job->itinerary))
        return true;
    job->next_traveller = run->travellers;
    run->travellers = job;
    return (job->reduced = calloc(run->graph->stage_count, sizeof(batch)));
}

job *find_traveller(const weir_run *run, uint64_t place)
{
    job *found = run->travellers;
    while (found && found->place != place)
        found = found->next_traveller;
    return found;
}

static bool draw_up(job *job)
{
    weir_run *run = job->run;
    member *members = cluster_of(run)->members;
    size_t count = run->graph->teams->count;
    uint32_t *ranks = calloc(count, sizeof *ranks);
    members[0].depth = own_depth(run);
    job->is_out = count > 1 && has_work(job);
    for (size_t team = HOME + 1; ranks && team < count; team++) {
        ranks[team] = choose_rank(job, team);
        members[ranks[team]].load += job->is_out;
    }
    run->jobs_out += job->is_out;
    bool drawn = ranks && job_set_itinerary(job, ranks);
    free(ranks);
    return drawn;
}

/* The oldest job must go on, since those that are out may be waiting for it at a reduce. */
bool itinerary_choose(job *job)
{
    weir_run *run = job->run;
    if (!cluster_of(run) || job->itinerary || run->aborted)
        return true;
    if (run->jobs_out >= own_depth(run) + run->helpers_depth && job->place != run->retirement.turn)
        return false;
    if (!draw_up(job)) { /* with the lock held, this is all of run_abort that can be done */
        weir_no_memory(&run->error);
        run->aborted = run->abandoned = true;
    }
    return true;
}

void itinerary_end(job *job)
{
    weir_run *run = job->run;
    if (!job->itinerary)
        return;
    for (size_t team = HOME + 1; job->is_out && team < run->graph->teams->count; team++)
        cluster_of(run)->members[job->itinerary[team]].load--;
    run->jobs_out -= job->is_out;
    job->is_out = false;
    for (struct job **at = &run->travellers; *at; at = &(*at)->next_traveller) {
        if (*at == job) {
            *at = job->next_traveller;
            break;
        }
    }
    pthread_cond_signal(&run->work);
}
