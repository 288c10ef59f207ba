/* Joining and leaving, and what the ranks tell each other about the run as a whole. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "host/engine.h"
#include "run/cluster/inside.h"

void cluster_tell(weir_cluster *cluster, uint32_t rank, topic topic, uint64_t subject,
                  const char *words)
{
    message *told = message_new(topic, subject, rank);
    if (told)
        add_string(&told->head, words ? words : "");
    courier_post(&cluster->courier, told);
}

static void tell_helpers(weir_cluster *cluster, topic topic, uint64_t subject)
{
    for (uint32_t rank = 1; rank < cluster->seat.ranks; rank++)
        cluster_tell(cluster, rank, topic, subject, NULL);
}

static const char *words_of(const message *told)
{
    reader in = message_reader(told);
    const char *words = take_string(&in);
    return words ? words : "";
}

void cluster_tell_run(weir_cluster *cluster)
{
    weir_run *run = cluster->run;
    pthread_cond_broadcast(&cluster->news);
    if (!run)
        return;
    pthread_mutex_lock(&run->lock);
    run->totals.progress.stopped_elsewhere = cluster->stopped;
    run->drained |= run->rank && (cluster->ended || cluster->broken);
    pthread_cond_broadcast(&run->work);
    pthread_mutex_unlock(&run->lock);
    if (cluster->fault.status)
        run_abort(run, &cluster->fault);
    else if (cluster->stopped)
        weir_run_stop(run);
}

static void note_fault(weir_cluster *cluster, uint32_t rank, weir_status status, const char *cause)
{
    if (!cluster->fault.status)
        weir_fail(&cluster->fault, status == WEIR_INVALID ? WEIR_INVALID : WEIR_FATAL,
                  "rank %u: %s", rank, cause);
}

static void hear(weir_cluster *cluster, const message *told)
{
    const char *words = words_of(told);
    member *sender = &cluster->members[told->rank];
    cluster->stopped |= told->topic == TOPIC_STOP;
    cluster->ended |= told->topic == TOPIC_END;
    cluster->dismissed |= told->topic == TOPIC_FAREWELL;
    if (told->topic == TOPIC_READY) {
        sender->depth = told->subject;
        cluster->ready++;
    } else if (told->topic == TOPIC_REPORT) {
        sender->report = weir_from_json(words, strlen(words));
        cluster->reported++;
    } else if (told->topic == TOPIC_FAULT) {
        note_fault(cluster, told->rank, (weir_status)told->subject, words);
    } else if (told->topic == TOPIC_END && told->subject) {
        note_fault(cluster, told->rank, WEIR_FATAL, "the run could not go on");
    }
    cluster_tell_run(cluster);
}

static void deliver(void *user, message *arrived)
{
    weir_cluster *cluster = user;
    weir_error error;
    pthread_mutex_lock(&cluster->lock);
    if (arrived->topic == TOPIC_INVITATION && !cluster->invitation) {
        cluster->invitation = arrived;
        pthread_cond_broadcast(&cluster->news);
    } else if (arrived->topic >= TOPIC_VALUE && cluster->run) {
        if ((arrived->topic == TOPIC_VALUE ? value_arrives : letter_arrives)(cluster->run, arrived,
                                                                             &error) != WEIR_OK)
            run_abort(cluster->run, &error);
    } else {
        hear(cluster, arrived);
        message_free(arrived);
    }
    pthread_mutex_unlock(&cluster->lock);
}

/* What was on the sender's host may be read on this one, as the columns of a table are. */
static weir_status make_room(void *user, message *arriving, weir_error *error)
{
    weir_cluster *cluster = user;
    pthread_mutex_lock(&cluster->lock);
    device *near = cluster->run ? value_destination(cluster->run, arriving) : NULL;
    bool direct = near && arriving->from_device && teams_reach(cluster->run->graph->teams, near) &&
                  arriving->body_size <= near->info.max_buffer;
    pthread_mutex_unlock(&cluster->lock);
    buffer *body = arriving->body = buffer_new(cluster->engine, arriving->body_size);
    if (!body)
        return weir_no_memory(error);
    weir_memory *memory;
    if (direct && buffer_memory(body, near, &memory, error) == WEIR_OK) {
        body->on_devices = device_bit(near);
        return WEIR_OK;
    }
    body->on_host = true;
    return buffer_reserve_host(body, near, error);
}

static void on_failure(void *user, const weir_error *error)
{
    weir_cluster *cluster = user;
    pthread_mutex_lock(&cluster->lock);
    cluster->broken = true;
    note_fault(cluster, cluster->seat.rank, WEIR_FATAL, error->message);
    cluster_tell_run(cluster);
    pthread_mutex_unlock(&cluster->lock);
}

static void cluster_free(weir_cluster *cluster, bool in_order)
{
    if (cluster->courier.link)
        cluster->courier.transport->leave(cluster->courier.link, in_order);
    for (uint32_t rank = 0; cluster->members && rank < cluster->seat.ranks; rank++)
        weir_value_free(cluster->members[rank].report);
    message_free(cluster->invitation);
    pthread_cond_destroy(&cluster->news);
    pthread_mutex_destroy(&cluster->lock);
    cluster->engine->seat = (weir_seat){0};
    free(cluster->members);
    free(cluster);
}

static weir_status join(weir_cluster *cluster, const char *name, weir_error *error)
{
    courier *courier = &cluster->courier;
    TRY(catalog_transport(&cluster->engine->catalog, name, &courier->transport, error));
    TRY(courier->transport->join(&courier->link, &cluster->seat, error));
    if (cluster->seat.ranks > MOST_RANKS)
        return weir_fail(error, WEIR_INVALID, "a run has at most %d ranks", MOST_RANKS);
    if (!(cluster->members = calloc(cluster->seat.ranks, sizeof *cluster->members)))
        return weir_no_memory(error);
    cluster->engine->seat = cluster->seat;
    return courier_start(courier, error);
}

weir_status weir_cluster_join(weir_engine *engine, const char *transport, weir_cluster **joined,
                              weir_error *error)
{
    weir_cluster *cluster = *joined = malloc(sizeof *cluster);
    if (!cluster)
        return weir_no_memory(error);
    *cluster = (weir_cluster){
        .engine = engine,
        .seat.size = sizeof cluster->seat,
        .courier = {.user = cluster, make_room, deliver, on_failure},
    };
    pthread_mutex_init(&cluster->lock, NULL);
    pthread_cond_init(&cluster->news, NULL);
    weir_status status = join(cluster, transport, error);
    if (status != WEIR_OK) {
        cluster_free(cluster, false);
        *joined = NULL;
    }
    return status;
}

const weir_seat *weir_cluster_seat(const weir_cluster *cluster)
{
    return &cluster->seat;
}

/* A helper reports only once all that it sent has been taken, so that nobody leaves before. */
void cluster_conclude(weir_cluster *cluster, bool aborted, const char *report)
{
    if (cluster->seat.rank) {
        courier_flush(&cluster->courier);
        if (!cluster->reported++)
            cluster_tell(cluster, 0, TOPIC_REPORT, 0, report);
        return;
    }
    pthread_mutex_lock(&cluster->lock);
    if (!cluster->ended)
        tell_helpers(cluster, TOPIC_END, aborted);
    cluster->ended = true;
    while (cluster->reported + 1 < cluster->seat.ranks && !cluster->broken)
        pthread_cond_wait(&cluster->news, &cluster->lock);
    pthread_mutex_unlock(&cluster->lock);
}

bool weir_cluster_leave(weir_cluster *cluster, const weir_error *cause)
{
    if (cluster->seat.rank && !cluster->reported)
        cluster_tell(cluster, 0, TOPIC_FAULT, cause ? cause->status : WEIR_FATAL,
                     cause ? cause->message : "it has left without a run");
    cluster_conclude(cluster, true, NULL);
    if (!cluster->seat.rank)
        tell_helpers(cluster, TOPIC_FAREWELL, 0);
    pthread_mutex_lock(&cluster->lock);
    while (cluster->seat.rank && !cluster->dismissed && !cluster->broken)
        pthread_cond_wait(&cluster->news, &cluster->lock);
    pthread_mutex_unlock(&cluster->lock);
    bool in_order = courier_dismiss(&cluster->courier);
    cluster_free(cluster, in_order);
    return in_order;
}
