/* A run on several ranks, as the rest of a run sees it.
 *
 * Rank 0 runs as a single process would, with the sources, the ordered steps and the journal. Each
 * job gets an itinerary there: one rank of every team. The others, the helpers, make a job of their
 * own when its first value arrives. All go through their plans from the top, pass over the steps of
 * other ranks, and are parked at a receive until its message has come.
 *
 * Every function does nothing in a run with no cluster. */
#ifndef RUN_CLUSTER_CLUSTER_H
#define RUN_CLUSTER_CLUSTER_H

#include "run/job.h"

/* muster.c, in the order of a run's life. */

/* Before the stages open. A helper waits here to be told what the run is. */
weir_status cluster_enter(weir_run *run, weir_error *error);
/* After they have. */
weir_status cluster_invite(weir_run *run, weir_error *error);
/* Rank 0 waits here until every helper is ready. */
weir_status cluster_muster(weir_run *run, weir_error *error);
/* A helper says how its start went. `error` is NULL if it went well. */
void cluster_answer(weir_run *run, const weir_error *error);
/* For weir_run_stop in a helper, where it is for rank 0 to stop the run. */
void cluster_pass_on_stop(weir_run *run);
/* A thread that waits for the workers, and then for the other ranks. */
void cluster_see_out(weir_run *run, void *unused);
void cluster_detach(weir_run *run);

/* itinerary.c. With the lock held. */

/* False while the ranks have enough to do. */
bool itinerary_choose(job *job);
/* The other ranks are through with the job. */
void itinerary_end(job *job);
/* Jobs that keep this process busy. */
size_t own_depth(const weir_run *run);
/* Threads beyond those that compute, so that rank 0 never keeps the others waiting. */
size_t clerks_for(const weir_run *run);

/* Needs no lock. */
static inline bool job_takes(const job *job, const step *step)
{
    const uint32_t *ranks = job->itinerary;
    return !ranks ||
           (ranks[step->team] == job->run->rank &&
            (!step_crosses(step) || ranks[step->crossing.from] != ranks[step->crossing.to]));
}

/* consign.c */
weir_status run_send(job *job, step *step, weir_error *error);
weir_status run_receive(job *job, step *step, weir_error *error);

/* mail.c. With the lock held. */
bool job_has_mail(const job *job, const step *receive);
void job_drop_mail(job *job);

/* figures.c. With the lock held. Takes over one rank's statistics, and gives those of all. */
weir_value *cluster_figures(const weir_run *run, weir_value *own);

#endif
