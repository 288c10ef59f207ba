/* Results waiting for the embedding program to pull them.
 *
 * Delivering never waits: a job that did could hold back the very result that the program wants
 * from another stage. Instead no job is cut while an outbox is full. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "run/run.h"

enum {
    OUTBOX_ITEMS = 1024,
    OUTBOX_BYTES = 32 << 20
};

bool outboxes_are_full(const weir_run *run)
{
    for (size_t i = 0; i < run->graph->stage_count; i++) {
        const queue *outbox = &run->posts[i].outbox;
        if (outbox->count >= OUTBOX_ITEMS || outbox->bytes >= MIN(OUTBOX_BYTES, run->memory))
            return true;
    }
    return false;
}

static weir_status deliver(const weir_stage *stage, parcel content, weir_error *error)
{
    weir_run *run = stage->graph->run;
    parcel *parcel = content.item || content.message ? malloc(sizeof *parcel) : NULL;
    if (!parcel) {
        weir_item_free(content.item);
        free(content.message);
        return weir_no_memory(error);
    }
    *parcel = content;
    pthread_mutex_lock(&run->lock);
    queue_add(&run->posts[stage->index].outbox, parcel);
    vigil_call(&run->for_result);
    pthread_cond_broadcast(&run->news);
    pthread_mutex_unlock(&run->lock);
    return WEIR_OK;
}

weir_status weir_stage_deliver(weir_stage *stage, const weir_item *item, weir_error *error)
{
    return deliver(stage, (parcel){.item = weir_item_copy(item)}, error);
}

weir_status weir_stage_deliver_marker(weir_stage *stage, const weir_marker *marker,
                                      weir_error *error)
{
    bool failed = marker->kind == WEIR_INPUT_FAILED;
    if (!failed && marker->kind != WEIR_INPUT_FILTERED)
        return WEIR_OK;
    char *message = format_string("%s: %s", marker->path, failed ? marker->cause : "filtered out");
    return deliver(
        stage, (parcel){.status = failed ? WEIR_FAILED : WEIR_DROPPED, .message = message}, error);
}

static weir_status find_outbox(weir_run *run, const char *name, queue **outbox, weir_error *error)
{
    size_t candidates = 0;
    for (size_t i = 0; i < run->graph->stage_count; i++) {
        const weir_stage *stage = run->graph->stages[i];
        if (operator_of(stage)->sink.delivers &&
            (!name || same_name(weir_stage_name(stage), name))) {
            *outbox = &run->posts[i].outbox;
            candidates++;
        }
    }
    if (candidates == 1)
        return WEIR_OK;
    weir_fail(error, WEIR_INVALID, "the pipeline has %zu pull stages%s%s", candidates,
              name ? " named " : "", name ? name : "");
    return WEIR_INVALID;
}

weir_status weir_run_pull(weir_run *run, const char *name, weir_item **item, double timeout,
                          weir_error *error)
{
    queue *outbox;
    *item = NULL;
    if (find_outbox(run, name, &outbox, error) != WEIR_OK)
        return WEIR_INVALID;
    double deadline = deadline_after(timeout);
    pthread_mutex_lock(&run->lock);
    if (!outbox->count && run->workers)
        vigil_keep(run, &run->for_result, deadline);
    while (!outbox->count && run->workers && condition_wait(&run->news, &run->lock, deadline))
        continue;
    if (outboxes_are_full(run))
        pthread_cond_signal(&run->work);
    parcel *parcel = queue_take(outbox);
    weir_status status = run->workers ? WEIR_TIMEOUT : WEIR_END;
    if (!parcel && !run->workers && run->aborted) {
        *error = run->error;
        status = error->status;
    }
    pthread_mutex_unlock(&run->lock);

    if (!parcel)
        return status;
    *item = parcel->item;
    parcel->item = NULL;
    status = *item ? WEIR_OK : weir_fail(error, parcel->status, "%s", parcel->message);
    parcel_free(parcel);
    return status;
}
