/* Starting a run on every rank, and ending it. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "host/engine.h"
#include "run/cluster/inside.h"

/* What a helper's stages would have learnt from the sources and sinks, which it does not open. */
typedef struct invitation {
    hash fingerprint;
    uint32_t manner, existing;
    uint8_t dry_run, watch, resume, live, endless, unused[3];
} invitation;

/* Of all that was written or set, and of the files that the stages have read so far. */
static hash fingerprint_of(const graph *graph)
{
    hash all = hash_text(weir_version(), (hash){0});
    for (size_t i = 0; i < graph->stage_count; i++) {
        const weir_stage *stage = graph->stages[i];
        const section *section = stage->section;
        all = hash_bytes(&stage->loaded, sizeof stage->loaded, hash_text(section->name, all));
        for (const entry *at = section->entries; at < section->entries + section->entry_count; at++)
            all = hash_text(at->value, hash_text(at->key, all));
    }
    return all;
}

static weir_status form_teams(weir_run *run, weir_error *error)
{
    const weir_cluster *cluster = cluster_of(run);
    return teams_form(run->graph, run->rank, cluster->seat.ranks, cluster->courier.transport,
                      run->manner, error);
}

/* With the cluster's lock held, which it lets go. */
static weir_status attach(weir_run *run, weir_error *error)
{
    weir_cluster *cluster = cluster_of(run);
    weir_status status = cluster->fault.status;
    if (status == WEIR_OK) {
        cluster->run = run;
        cluster_tell_run(cluster);
    } else {
        *error = cluster->fault;
    }
    pthread_mutex_unlock(&cluster->lock);
    return status;
}

static weir_status accept_invitation(weir_run *run, weir_error *error)
{
    weir_cluster *cluster = cluster_of(run);
    pthread_mutex_lock(&cluster->lock);
    while (!cluster->invitation && !cluster->fault.status)
        pthread_cond_wait(&cluster->news, &cluster->lock);
    TRY(attach(run, error));
    invitation given;
    reader in = message_reader(cluster->invitation);
    take_copy(&in, &given, sizeof given);
    if (!same_hash(given.fingerprint, cluster->fingerprint))
        return weir_fail(error, WEIR_INVALID,
                         "%s, a file that it loads, or the version of Weir is not as on rank 0",
                         run->graph->document.name);
    weir_request *request = &run->request;
    run->manner = given.manner;
    request->existing = (weir_existing)given.existing;
    request->dry_run = given.dry_run;
    request->watch = given.watch;
    request->resume = given.resume;
    request->live = given.live;
    request->endless = given.endless;
    return form_teams(run, error);
}

weir_status cluster_enter(weir_run *run, weir_error *error)
{
    weir_cluster *cluster = cluster_of(run);
    if (!cluster)
        return WEIR_OK;
    if (cluster->is_used || cluster->engine != run->engine)
        return weir_fail(error, WEIR_INVALID, "a cluster is for one run, of its own engine");
    cluster->is_used = true;
    cluster->fingerprint = fingerprint_of(run->graph);
    run->rank = cluster->seat.rank;
    return run->rank ? accept_invitation(run, error) : WEIR_OK;
}

static void warn_of_idle_ranks(const weir_run *run)
{
    const teams *teams = run->graph->teams;
    uint32_t idle = 0;
    for (uint32_t rank = 1; rank < teams->rank_count; rank++) {
        size_t team = 0;
        while (team < teams->count && !team_has(teams, team, rank))
            team++;
        idle += team == teams->count;
    }
    if (idle)
        engine_log(run->engine, WEIR_WARNING, "%u of the %u ranks ha%s no stage to run", idle,
                   teams->rank_count, idle == 1 ? "s" : "ve");
}

weir_status cluster_invite(weir_run *run, weir_error *error)
{
    weir_cluster *cluster = cluster_of(run);
    if (!cluster || run->rank)
        return WEIR_OK;
    TRY(form_teams(run, error));
    warn_of_idle_ranks(run);
    const weir_request *request = &run->request;
    invitation given = {
        cluster->fingerprint, run->manner,     request->existing, request->dry_run,
        request->watch,       request->resume, request->live,     .endless = request->endless};
    for (uint32_t rank = 1; rank < cluster->seat.ranks; rank++) {
        message *sent = message_new(TOPIC_INVITATION, 0, rank);
        if (sent)
            text_add_bytes(&sent->head, &given, sizeof given);
        courier_post(&cluster->courier, sent);
    }
    return WEIR_OK;
}

weir_status cluster_muster(weir_run *run, weir_error *error)
{
    weir_cluster *cluster = cluster_of(run);
    if (!cluster || run->rank)
        return WEIR_OK;
    pthread_mutex_lock(&cluster->lock);
    while (cluster->ready + 1 < cluster->seat.ranks && !cluster->fault.status)
        pthread_cond_wait(&cluster->news, &cluster->lock);
    TRY(attach(run, error));
    pthread_mutex_lock(&run->lock);
    for (uint32_t rank = 1; rank < cluster->seat.ranks; rank++)
        run->helpers_depth += cluster->members[rank].depth;
    arrange(run, run->routing.current);
    pthread_mutex_unlock(&run->lock);
    return WEIR_OK;
}

void cluster_answer(weir_run *run, const weir_error *error)
{
    if (!run->rank)
        return;
    pthread_mutex_lock(&run->lock);
    if (error)
        cluster_tell(cluster_of(run), 0, TOPIC_FAULT, error->status, error->message);
    else if (!run->drained)
        cluster_tell(cluster_of(run), 0, TOPIC_READY, own_depth(run), NULL);
    pthread_mutex_unlock(&run->lock);
}

void cluster_pass_on_stop(weir_run *run)
{
    pthread_mutex_lock(&run->lock);
    if (run->aborted && !run->has_reported)
        cluster_tell(cluster_of(run), 0, TOPIC_FAULT, run->error.status, run->error.message);
    else if (!run->drained && run->running)
        cluster_tell(cluster_of(run), 0, TOPIC_STOP, 0, NULL);
    pthread_cond_broadcast(&run->work);
    pthread_cond_broadcast(&run->news);
    pthread_mutex_unlock(&run->lock);
}

void cluster_see_out(weir_run *run, void *unused)
{
    (void)unused;
    pthread_mutex_lock(&run->lock);
    while (run->workers)
        condition_wait(&run->news, &run->lock, INFINITY);
    run->has_reported = true;
    pthread_mutex_unlock(&run->lock);
    weir_value *stats = run->rank ? weir_run_stats(run) : NULL;
    char *report = stats ? weir_to_json(stats) : NULL;
    cluster_conclude(cluster_of(run), run->aborted, report);
    free(report);
    weir_value_free(stats);
    pthread_mutex_lock(&run->lock);
    if (!run->rank)
        count_reports(run);
    pthread_mutex_unlock(&run->lock);
}

void cluster_detach(weir_run *run)
{
    weir_cluster *cluster = cluster_of(run);
    if (!cluster)
        return;
    pthread_mutex_lock(&cluster->lock);
    cluster->run = cluster->run == run ? NULL : cluster->run;
    pthread_mutex_unlock(&cluster->lock);
}
