/* Getting items and markers from sources, and from the embedding program, into the feeds. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "host/engine.h"
#include "run/journal/journal.h"
#include "run/rehearsal.h"

enum {
    FEED_ITEMS = 1024,
    FEED_BYTES = 32 << 20
};

static size_t asked_batch(const weir_run *run)
{
    return lead_route(&run->routing, run->routing.current)->plan->batch;
}

bool feed_is_full(const weir_run *run, const feed *feed)
{
    const queue *queue = &feed->queue;
    return queue->count >= MAX(FEED_ITEMS, asked_batch(run)) ||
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
        if (parcel->item) /* under the lock, so that no tick overtakes it */
            parcel->item->arrival = wall_time();
        if (parcel->item && parcel->status == WEIR_OK)
            feed->dropped = 0;
        if (!run->totals.first_arrival)
            run->totals.first_arrival = parcel->arrived;
        queue_add(&feed->queue, parcel);
        if (!vigil_call(&run->for_input))
            pthread_cond_signal(&run->work);
    }
    pthread_mutex_unlock(&run->lock);
    if (!open)
        parcel_free(parcel);
    return open ? WEIR_OK : WEIR_END;
}

/* For an input that needs no step at all, which is what makes resuming fast. */
static weir_status pass_by(weir_run *run, feed *feed, parcel *parcel)
{
    parcel_free(parcel);
    if (journal_counts_on(run))
        feed->next_number--;
    pthread_mutex_lock(&run->lock);
    run->totals.progress.skipped++;
    pthread_mutex_unlock(&run->lock);
    return WEIR_OK;
}

/* `cause` is NULL unless the input has failed already. */
static weir_status feed_input(weir_run *run, feed *feed, weir_item *item, const weir_error *cause,
                              double deadline, weir_error *error)
{
    parcel *parcel = item ? calloc(1, sizeof *parcel) : NULL;
    if (!parcel) {
        weir_item_free(item);
        return weir_no_memory(error);
    }
    parcel->item = item;
    if (cause)
        parcel_fail(parcel, feed->stage, cause);
    weir_status status = wait_for_room(run, feed, deadline);
    pthread_mutex_lock(&feed->order);
    if (status == WEIR_OK) {
        item->input = feed->next_number++;
        item->part = 0;
        status = run->rehearsal ? WEIR_OK : screen(run, feed, parcel, error);
    }
    if (status != WEIR_OK)
        parcel_free(parcel);
    else if (receipt_is_spent(parcel->receipt))
        status = pass_by(run, feed, parcel);
    else
        status = enqueue(run, feed, parcel);
    pthread_mutex_unlock(&feed->order);
    return status;
}

weir_status feed_item(weir_run *run, feed *feed, weir_item *item, double deadline,
                      weir_error *error)
{
    return feed_input(run, feed, item, NULL, deadline, error);
}

static weir_status refuse_unless_source(const weir_emitter *out, weir_item *item, weir_error *error)
{
    if (out->feed)
        return WEIR_OK;
    weir_item_free(item);
    weir_fail(error, WEIR_FATAL, "[%s] emits what only a source may", weir_stage_name(out->stage));
    return WEIR_FATAL;
}

weir_status weir_emit_failure(weir_emitter *out, weir_item *item, weir_error *error)
{
    TRY(refuse_unless_source(out, item, error));
    if (out->samples) {
        engine_log(out->run->engine, WEIR_WARNING, "%s: %s", item ? weir_item_path(item) : "",
                   error->message);
        weir_item_free(item);
        return WEIR_OK;
    }
    return feed_input(out->run, out->feed, item, error, INFINITY, error);
}

/* A full feed would only add delay: it is enough that every worker finds something to take. */
weir_status weir_emit_or_drop(weir_emitter *out, weir_item *item, weir_error *error)
{
    TRY(refuse_unless_source(out, item, error));
    if (out->samples)
        return weir_emit(out, item, error);
    weir_run *run = out->run;
    pthread_mutex_lock(&run->lock);
    bool behind = item && !run->stopping &&
                  (out->feed->queue.count >= MAX(run->jobs, asked_batch(run)) ||
                   feed_is_full(run, out->feed));
    run->totals.progress.dropped += behind;
    out->feed->dropped += behind;
    pthread_mutex_unlock(&run->lock);
    if (!behind)
        return weir_emit(out, item, error);
    weir_item_free(item);
    return WEIR_DROPPED;
}

static weir_status feed_marker(weir_emitter *out, weir_marker marker, weir_error *error)
{
    TRY(refuse_unless_source(out, NULL, error));
    if (out->samples)
        return WEIR_OK;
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
    weir_status status = run->rehearsal
                             ? rehearsal_produce(run, feed, &error)
                             : operator_of(feed->stage)->source.produce(feed->stage, &out, &error);
    if (status != WEIR_END && absorb(NULL, feed->stage, status, &error) != WEIR_OK)
        (run->request.watch ? run_wind_down : run_abort)(run, &error);
    end_feed(run, feed);
}

static bool is_pushed(const feed *feed)
{
    return !operator_of(feed->stage)->source.produce;
}

weir_item *weir_run_new_item(weir_run *run, const char *key)
{
    pthread_mutex_lock(&run->lock);
    device *near = lead_route(&run->routing, run->routing.current)->plan->device;
    pthread_mutex_unlock(&run->lock);
    weir_item *item = weir_item_new(run->engine, key);
    weir_error ignored; /* the run meets it too, and deals with it */
    if (item && near && !run->one_thread && device_open(near, &ignored) == WEIR_OK)
        item->near = near;
    return item;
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
    if (run->rank)
        return weir_fail(error, WEIR_INVALID, "only rank 0 can push, and this is rank %u",
                         run->rank);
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
