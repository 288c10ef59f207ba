/* Jobs, their inputs and their batches. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "host/engine.h"
#include "run/cluster/cluster.h"
#include "run/journal/journal.h"

/* A sink has the most steps. A job may come to follow any plan. */
enum {
    VALUES_FOR_A_STAGE = 3
};

job *job_new(weir_run *run, route *route)
{
    job *job =
        calloc(1, sizeof *job + VALUES_FOR_A_STAGE * run->graph->stage_count * sizeof(batch));
    if (!job)
        return NULL;
    job->id = ++run->engine->last_job;
    job->run = run;
    job->position = AT_INTAKE;
    job->batches = (batch *)(job + 1);
    job->largest_buffer = UINT64_MAX;
    job_follow(job, route);
    run->jobs_alive++;
    return job;
}

void job_free(job *job)
{
    weir_run *run = job->run;
    for (size_t i = 0; i < job->plan->value_count; i++)
        batch_clear(&job->batches[i]);
    for (size_t i = 0; i < job->input_count; i++)
        input_free(job->inputs[i], run->feed_count);
    for (size_t i = 0; i < job->extra_count; i++)
        input_free(job->extras[i], run->feed_count);
    for (size_t i = 0; job->reduced && i <= job->last_reduce; i++)
        batch_clear(&job->reduced[i]);
    itinerary_end(job);
    job_drop_mail(job);
    free(job->itinerary);
    free(job->consigned);
    free(job->reduced);
    free(job->inputs);
    free(job->extras);
    free(job->held);
    free(job->timings);
    snapshots_free(job->saved, run->graph->stage_count);
    run->isolating &= !job->alone;
    job_leave_route(job, false);
    route_release(run, job->route);
    run->jobs_alive--;
    free(job);
}

input *input_new(uint64_t number, const weir_item *item, size_t arrival_count)
{
    input *input = calloc(1, sizeof *input + arrival_count * sizeof(arrival));
    if (!input || !(input->label = item_without_payload(item))) {
        free(input);
        return NULL;
    }
    input->number = number;
    return input;
}

void input_free(input *input, size_t arrival_count)
{
    for (size_t i = 0; i < arrival_count; i++)
        weir_item_free(input->arrivals[i].item);
    weir_item_free(input->label);
    receipt_free(input->receipt);
    free(input->cause);
    free(input);
}

bool input_list_add(input ***list, size_t *count, input *added)
{
    input **slot = APPEND(*list, *count);
    if (slot)
        *slot = added;
    return slot;
}

weir_status absorb(input *input, const weir_stage *stage, weir_status status, weir_error *error)
{
    if (status == WEIR_OK || status == WEIR_DROPPED)
        return WEIR_OK;
    if (status == WEIR_END || status == WEIR_TIMEOUT)
        return weir_fail(error, WEIR_FATAL, "[%s] returned status %d, which means nothing here",
                         weir_stage_name(stage), (int)status);
    error->status = status == WEIR_FAILED && !input ? WEIR_FATAL : status;
    if (error->status != WEIR_FAILED)
        return error->status;
    if (!input->failed) {
        input->failed = true;
        input->failed_in = stage;
        input->cause = strdup(error->message);
        input->reason = error->reason;
    }
    return WEIR_OK;
}

void input_decline(input *input, const weir_stage *sink)
{
    input->skipped = true;
    receipt_decline(input->receipt, sink);
}

weir_marker input_marker(const input *input, weir_marker_kind kind)
{
    weir_marker marker = {
        .size = sizeof marker,
        .kind = kind,
        .number = input->number,
        .key = weir_item_key(input->label),
        .path = weir_item_path(input->label),
    };
    if (input->failed) {
        marker.kind = WEIR_INPUT_FAILED;
        marker.reason = input->reason;
        marker.stage = weir_stage_name(input->failed_in);
        marker.cause = input->cause ? input->cause : "out of memory";
    }
    return marker;
}

weir_status batch_add(batch *batch, weir_item *item, input *input, weir_error *error)
{
    slot *added = item ? APPEND(batch->slots, batch->count) : NULL;
    if (!added) {
        weir_item_free(item);
        return weir_no_memory(error);
    }
    *added = (slot){.item = item, .input = input};
    return WEIR_OK;
}

weir_status batch_copy(batch *to, const batch *from, weir_error *error)
{
    for (const slot *slot = from->slots; slot < from->slots + from->count; slot++)
        TRY(batch_add(to, weir_item_copy(slot->item), slot->input, error));
    return WEIR_OK;
}

void batch_clear(batch *cleared)
{
    for (size_t i = 0; i < cleared->count; i++)
        weir_item_free(cleared->slots[i].item);
    free(cleared->slots);
    *cleared = (batch){0};
}
