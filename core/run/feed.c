/* Getting items and markers from sources, and from the embedding program, into the feeds. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "run/job.h"

enum {
    FEED_ITEMS = 1024,
    FEED_BYTES = 32 << 20
};

bool feed_is_full(const weir_run *run, const feed *feed)
{
    const queue *queue = &feed->queue;
    return queue->count >= MAX(FEED_ITEMS, run->plans->set.plans[0]->batch) ||
           queue->bytes >= MIN(FEED_BYTES, run->memory);
}

/* A full feed is left to drain a little, so that a fast source is not woken for every item. */
bool feed_has_room(const feed *feed)
{
    return feed->queue.count <= FEED_ITEMS / 2 || feed->queue.bytes;
}

static weir_status wait_for_room(weir_run *run, const feed *feed, double deadline)
{
    bool in_time = true;
    pthread_mutex_lock(&run->lock);
    while (!run->stopping && !feed->ended && feed_is_full(run, feed) && in_time)
        in_time = condition_wait(&run->room, &run->lock, deadline);
    weir_status status = run->stopping || feed->ended ? WEIR_END
                         : feed_is_full(run, feed)    ? WEIR_TIMEOUT
                                                      : WEIR_OK;
    pthread_mutex_unlock(&run->lock);
    return status;
}

static weir_status enqueue(weir_run *run, feed *feed, parcel *parcel)
{
    parcel->arrived = now();
    pthread_mutex_lock(&run->lock);
    bool open = !run->stopping && !feed->ended;
    if (open) {
        queue_add(&feed->queue, parcel);
        pthread_cond_signal(&run->work);
    }
    pthread_mutex_unlock(&run->lock);
    if (!open)
        parcel_free(parcel);
    return open ? WEIR_OK : WEIR_END;
}

/* Whether what reaches a sink has the keys that a source gave. */
static bool keeps_keys_of(const weir_stage *sink, const weir_stage *source)
{
    const weir_stage *stage = sink->inputs[0];
    for (; stage->op->role != ROLE_SOURCE; stage = stage->inputs[0]) {
        const weir_ports *ports = &operator_of(stage)->ports;
        if (ports->many || ports->renames || stage->op->role == ROLE_REDUCE)
            return false;
    }
    return stage == source;
}

/* Asks the sinks whether the input is needed, and notes in the parcel if it is not. */
static weir_status screen(weir_run *run, const feed *feed, parcel *parcel, weir_error *error)
{
    bool wanted = false;
    for (size_t i = 0; i < run->graph->stage_count; i++) {
        weir_stage *sink = run->graph->stages[i];
        if (sink->op->role != ROLE_SINK)
            continue;
        weir_status status = WEIR_OK;
        if (operator_of(sink)->sink.screen && keeps_keys_of(sink, feed->stage))
            status = operator_of(sink)->sink.screen(sink, parcel->item, error);
        if (status == WEIR_FAILED) {
            parcel->status = WEIR_FAILED;
            parcel->stage = sink;
            parcel->reason = error->reason;
            parcel->message = strdup(error->message);
            return WEIR_OK;
        }
        TRY(absorb(NULL, sink, status, error));
        wanted |= status == WEIR_OK;
    }
    parcel->status = wanted && !run->request.dry_run ? WEIR_OK : WEIR_DROPPED;
    return WEIR_OK;
}

weir_status feed_item(weir_run *run, feed *feed, weir_item *item, double deadline,
                      weir_error *error)
{
    parcel *parcel = item ? calloc(1, sizeof *parcel) : NULL;
    if (!parcel) {
        weir_item_free(item);
        return weir_no_memory(error);
    }
    parcel->item = item;
    weir_status status = wait_for_room(run, feed, deadline);
    pthread_mutex_lock(&feed->order);
    if (status == WEIR_OK) {
        item->input = feed->next_number++;
        item->part = 0;
        status = screen(run, feed, parcel, error);
    }
    if (status == WEIR_OK)
        status = enqueue(run, feed, parcel);
    else
        parcel_free(parcel);
    pthread_mutex_unlock(&feed->order);
    return status;
}

static weir_status feed_marker(weir_emitter *out, weir_marker marker, weir_error *error)
{
    if (!out->feed)
        return weir_fail(error, WEIR_FATAL, "[%s] emits a marker, but is no source",
                         weir_stage_name(out->stage));
    TRY(wait_for_room(out->run, out->feed, INFINITY));
    parcel *parcel = calloc(1, sizeof *parcel);
    if (!parcel)
        return weir_no_memory(error);
    parcel->marker = marker;
    parcel->marker.size = sizeof marker;
    return enqueue(out->run, out->feed, parcel);
}

weir_status weir_emit_watermark(weir_emitter *out, double time, weir_error *error)
{
    return feed_marker(out, (weir_marker){.kind = WEIR_WATERMARK, .time = time}, error);
}

weir_status weir_emit_checkpoint(weir_emitter *out, uint64_t number, weir_error *error)
{
    return feed_marker(out, (weir_marker){.kind = WEIR_CHECKPOINT, .number = number}, error);
}

static void end_feed(weir_run *run, feed *feed)
{
    pthread_mutex_lock(&run->lock);
    feed->ended = true;
    pthread_cond_signal(&run->work);
    pthread_cond_broadcast(&run->room);
    pthread_mutex_unlock(&run->lock);
}

void feed_produce(weir_run *run, feed *feed)
{
    weir_error error;
    weir_emitter out = {.run = run, .feed = feed, .stage = feed->stage};
    weir_status status = operator_of(feed->stage)->source.produce(feed->stage, &out, &error);
    if (status != WEIR_END && absorb(NULL, feed->stage, status, &error) != WEIR_OK)
        run_abort(run, &error);
    end_feed(run, feed);
}

static bool is_pushed(const feed *feed)
{
    return !operator_of(feed->stage)->source.produce;
}

weir_status weir_run_push(weir_run *run, const char *name, const weir_item *item, double timeout,
                          weir_error *error)
{
    const weir_stage *named = name ? graph_find(run->graph, name) : NULL;
    feed *target = NULL;
    size_t candidates = 0;
    for (feed *feed = run->feeds; feed < run->feeds + run->feed_count; feed++) {
        if (is_pushed(feed) && (!name || feed->stage == named)) {
            target = feed;
            candidates++;
        }
    }
    if (candidates != 1)
        return weir_fail(error, WEIR_INVALID, "the pipeline has %zu push stages%s%s", candidates,
                         name ? " named " : "", name ? name : "");
    if (item->engine != run->engine)
        return weir_fail(error, WEIR_INVALID, "the item was made with another engine");
    weir_status status =
        feed_item(run, target, weir_item_copy(item), deadline_after(timeout), error);
    if (status == WEIR_FATAL || status == WEIR_INVALID)
        run_abort(run, error);
    return status;
}

void weir_run_end_input(weir_run *run)
{
    for (feed *feed = run->feeds; feed < run->feeds + run->feed_count; feed++)
        if (is_pushed(feed))
            end_feed(run, feed);
}
