/* Cutting the next job off the feeds. Several sources advance in step: an input is the next item
 * of each one that has any left. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "run/job.h"

enum {
    TRIFLES = 32 /* to a share */
};

/* Seconds that an item waits for its batch to fill: hardly at all, unless a size was asked for,
 * and never in a live run. */
static double linger(const weir_run *run, const plan *plan)
{
    const setting *given = keys_find(&run->graph->settings, "linger");
    return given->entry ? given->real : run->request.live ? 0 : plan->batch ? 0.25 : 0.002;
}

/* The items at the front of a queue before any barrier, up to `most`. */
static size_t leading_items(const queue *queue, size_t most)
{
    if (!queue->barriers)
        return MIN(queue->count, most);
    size_t count = 0;
    for (const parcel *at = queue->first; at && count < most && !is_barrier(at); at = at->next)
        count++;
    return count;
}

/* Near the end, smaller batches keep every core busy. But each has its launches to pay for, and a
 * much smaller one needs new blocks, so they stop shrinking at a trifle of each worker's share. */
static size_t closing_size(const weir_run *run, size_t left, size_t usual)
{
    size_t workers = run->jobs + run->helpers_depth;
    return MAX(divide_up(left, workers), MIN(usual / 2, run->next_place / workers / TRIFLES));
}

/* How many inputs to take now; 0 to wait. */
static size_t batch_size(const weir_run *run, const route *route, double *deadline)
{
    const plan *plan = route->plan;
    size_t wanted = route_batch(&run->routing, route);
    size_t count = wanted;
    bool may_grow = true;
    double oldest = INFINITY;
    for (const feed *feed = run->feeds; feed < run->feeds + run->feed_count; feed++) {
        const queue *queue = &feed->queue;
        if (feed->ended && !queue->count)
            continue;
        if (feed->ended && !plan->batch)
            count = MIN(count, closing_size(run, queue->count, wanted));
        count = leading_items(queue, count);
        may_grow &= !feed->ended && !queue->barriers && !feed_is_full(run, feed);
        if (queue->first)
            oldest = MIN(oldest, queue->first->arrived);
    }
    if (!count || count == wanted || !may_grow || now() >= oldest + linger(run, plan))
        return count;
    *deadline = MIN(*deadline, oldest + linger(run, plan));
    return 0;
}

/* The first input decides on a device, and needs to know whether there are many more. */
static bool awaits_decision(const weir_run *run, double *deadline)
{
    static const double patience = 0.02; /* seconds */
    const feed *feed = run->feeds;
    if (!run->routing.undecided || run->jobs_alive)
        return run->routing.undecided;
    if (feed->ended || !feed->queue.first || feed_is_full(run, feed) ||
        now() >= run->totals.first_arrival + patience)
        return false;
    *deadline = MIN(*deadline, run->totals.first_arrival + patience);
    return true;
}

static bool take_input(weir_run *run, job *job)
{
    input *input = NULL;
    for (size_t i = 0; i < run->feed_count; i++) {
        queue *queue = &run->feeds[i].queue;
        if (!queue->first)
            continue;
        if (!input) {
            input = input_new(queue->first->item->input, queue->first->item, run->feed_count);
            if (!input)
                return false;
            if (!input_list_add(&job->inputs, &job->input_count, input)) {
                input_free(input, 0);
                return false;
            }
            run->next_number = input->number + 1;
            run->inputs_alive++;
        }
        parcel *parcel = queue_take(queue);
        input->arrivals[i].item = parcel->item;
        input->receipt = parcel->receipt; /* a journaled run has one source */
        run->isolating = job->alone = parcel->alone;
        input->skipped |= parcel->status == WEIR_DROPPED;
        if (parcel->status == WEIR_FAILED && !input->failed) {
            input->failed = true;
            input->failed_in = parcel->stage;
            input->cause = parcel->message;
            input->reason = parcel->reason;
        } else {
            free(parcel->message);
        }
        free(parcel);
    }
    return true;
}

static job *start_job(weir_run *run, route *route, size_t count, const weir_marker *marker)
{
    job *job = job_new(run, route);
    if (!job)
        return NULL;
    job->next_number = run->next_number;
    while (job->input_count < count && take_input(run, job))
        continue;
    if (marker)
        job->marker = *marker;
    run->unsaved = !marker || marker->kind != WEIR_CHECKPOINT;
    job->place = run->next_place;
    job->end_place = run->next_place += marker ? 1 : job->input_count;
    for (size_t i = 0; i < run->feed_count; i++)
        if (feed_has_room(&run->feeds[i]))
            pthread_cond_broadcast(&run->room);
    if (job->end_place == job->place) {
        job_free(job);
        return NULL;
    }
    return job;
}

static job *cut(weir_run *run, double *deadline, bool *tried)
{
    route *lead = lead_route(&run->routing, run->routing.current);
    bool exhausted = true;
    feed *marked = NULL;
    weir_marker end = {sizeof end, .kind = WEIR_STREAM_END};
    for (feed *feed = run->feeds; feed < run->feeds + run->feed_count; feed++) {
        exhausted &= feed->ended && !feed->queue.count;
        end.number += feed->dropped;
        if (feed->queue.first && feed->queue.first->marker.size)
            marked = feed;
    }
    if (exhausted || run->abandoned) {
        *tried = true;
        job *last = start_job(run, lead, 0, &end);
        run->drained = last;
        return last;
    }
    bool unpulled = outboxes_are_full(run);
    run->routing.meter.starved |= unpulled || !run->feeds->queue.count;
    if (run->jobs_alive >= run->window || run->isolating || unpulled)
        return NULL;
    weir_marker timed;
    if ((*tried = timer_marker(run, &timed, deadline)))
        return start_job(run, lead, 0, &timed);
    if (marked) {
        *tried = true;
        job *job = start_job(run, lead, 0, &marked->queue.first->marker);
        if (job)
            parcel_free(queue_take(&marked->queue));
        pthread_cond_broadcast(&run->room);
        return job;
    }
    route *route = awaits_decision(run, deadline) ? NULL : choose_route(run);
    if (!route)
        return NULL;
    const parcel *next = run->feeds->queue.first;
    size_t count = next && next->alone ? !run->jobs_alive : batch_size(run, route, deadline);
    *tried = count;
    return count ? start_job(run, route, count, NULL) : NULL;
}

job *cut_job(weir_run *run, double *deadline)
{
    bool tried = false;
    job *job = run->drained ? NULL : cut(run, deadline, &tried);
    if (tried && !job) {
        weir_error error;
        weir_no_memory(&error);
        run->drained = true;
        pthread_mutex_unlock(&run->lock);
        run_abort(run, &error);
        pthread_mutex_lock(&run->lock);
    }
    return job;
}
