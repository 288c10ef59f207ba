/* The steps that send a job's value to another rank, and receive it there.
 *
 * A head has the job's waybill; how its inputs, and then its stand-ins, stand;
 * and each live item with the index of its input. A job keeps what it has received until it can no
 * longer start again, and then sends nothing twice. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "run/cluster/inside.h"
#include "run/journal/journal.h"
#include "run/transfer.h"

static input *input_at(const job *job, size_t index)
{
    return index < job->input_count ? job->inputs[index] : job->extras[index - job->input_count];
}

static void add_inputs(text *out, input *const *inputs, size_t count)
{
    add_count(out, count);
    for (size_t i = 0; i < count; i++) {
        const input *input = inputs[i];
        add_count(out, input->redone);
        add_count(out, input->failed ? input->failed_in->index + 1 : 0);
        if (input->failed) {
            add_count(out, input->reason);
            add_string(out, input_marker(input, WEIR_INPUT_FAILED).cause);
        }
    }
}

static void add_items(message *value, const job *job, const batch *batch, bool payloads)
{
    size_t index = 0;
    for (const slot *slot = batch->slots; slot < batch->slots + batch->count; slot++) {
        if (!is_live(slot))
            continue;
        while (input_at(job, index) != slot->input) /* seldom far, as slots are in input order */
            index = index + 1 < job->input_count + job->extra_count ? index + 1 : 0;
        add_count(&value->head, index);
        message_add_item(value, slot->item, payloads);
    }
}

static weir_status fetch_payloads(job *job, const batch *batch, weir_error *error)
{
    for (const slot *slot = batch->slots; slot < batch->slots + batch->count; slot++) {
        buffer *buffer = slot->item->buffer;
        if (is_live(slot) && buffer && !buffer->on_host &&
            !teams_reach(job->run->graph->teams, buffer_holder(buffer)))
            TRY(buffer_to_host(job, buffer, error));
    }
    return WEIR_OK;
}

weir_status run_send(job *job, step *step, weir_error *error)
{
    const crossing *way = &step->crossing;
    for (size_t i = 0; i < job->consigned_count; i++)
        if (job->consigned[i] == way->id)
            return WEIR_OK;
    const batch *cargo = step->input_count ? &job->batches[step->output] : &(batch){0};
    if (way->payloads)
        TRY(fetch_payloads(job, cargo, error));
    TRY(job_finish(job, error));

    uint64_t *noted = APPEND(job->consigned, job->consigned_count);
    message *value = noted ? message_new(TOPIC_VALUE, way->id, job->itinerary[way->to]) : NULL;
    if (!value)
        return weir_no_memory(error);
    *noted = way->id;
    add_waybill(&value->head, job);
    add_inputs(&value->head, job->inputs, job->input_count);
    add_inputs(&value->head, job->extras, job->extra_count);
    add_items(value, job, cargo, way->payloads);
    job->consigned_bytes += value->body_size;
    job->run->totals.bytes_to_ranks += value->head.length + value->body_size;
    courier_post(&cluster_of(job->run)->courier, value);
    return WEIR_OK;
}

/* Of failures on two branches, a single process would have met that of the earlier stage. */
static void take_failure(input *input, const weir_stage *stage, reader *in)
{
    weir_reason reason = (weir_reason)take_count(in);
    const char *cause = take_string(in);
    if (!cause || (input->failed && input->failed_in->index <= stage->index))
        return;
    free(input->cause);
    input->failed = true;
    input->failed_in = stage;
    input->cause = strdup(cause);
    input->reason = reason;
}

/* Only rank 0 ever names an input, so a helper's have blank labels. */
static bool add_blank_input(const weir_run *run, input ***inputs, size_t *count)
{
    input *added = input_new(0, &(weir_item){.engine = run->engine}, run->feed_count);
    if (added && input_list_add(inputs, count, added))
        return true;
    if (added)
        input_free(added, 0);
    return false;
}

static bool take_inputs(const weir_run *run, reader *in, input ***inputs, size_t *count)
{
    for (uint64_t i = 0, sent = take_count(in); i < sent && !in->failed; i++) {
        if (i == *count && !add_blank_input(run, inputs, count))
            return false;
        (*inputs)[i]->redone |= take_count(in) != 0;
        uint64_t failed_in = take_count(in);
        if (failed_in > run->graph->stage_count)
            return false;
        if (failed_in)
            take_failure((*inputs)[i], run->graph->stages[failed_in - 1], in);
    }
    return !in->failed;
}

/* What the sender could not know: how a file is to be decoded, and for a sink's, whether an earlier
 * run has written it and what the input's own bytes were. */
static weir_status complete_file(job *job, const step *step, input *input, weir_item *file,
                                 weir_error *error)
{
    const weir_stage *stage = step->stages[0];
    if (stage->op->role == ROLE_SOURCE)
        return arrive_loaded(job, step->output, input, file, error);
    if (receipt_has_done(input->receipt, stage))
        return WEIR_DROPPED;
    return file->buffer ? WEIR_OK : reuse_original(job, stage, input, file, error);
}

static weir_status take_item(job *job, const step *step, const message *value, reader *in,
                             weir_error *error)
{
    uint64_t index = take_count(in);
    weir_item *item = index < job->input_count + job->extra_count
                          ? message_take_item(value, in, job->run->engine)
                          : NULL;
    if (!item)
        return fail_garbled(error);
    input *input = input_at(job, index);
    weir_status status =
        step->crossing.of_files ? complete_file(job, step, input, item, error) : WEIR_OK;
    if (status == WEIR_OK)
        return batch_add(&job->batches[step->output], item, input, error);
    weir_item_free(item);
    return absorb(input, step->stages[0], status, error);
}

weir_status run_receive(job *job, step *step, weir_error *error)
{
    weir_run *run = job->run;
    pthread_mutex_lock(&run->lock);
    message *value = find_mail(job, step);
    pthread_mutex_unlock(&run->lock);
    reader in = message_reader(value);
    take_waybill(run, &in);
    if (!take_inputs(run, &in, &job->inputs, &job->input_count) ||
        !take_inputs(run, &in, &job->extras, &job->extra_count) ||
        (value->body_size && !value->body))
        return fail_garbled(error);
    /* This rank may be in two teams that take the value, and have its payloads already. */
    if (!step->input_count || (!value->body && job->batches[step->output].count))
        return WEIR_OK;
    batch_clear(&job->batches[step->output]);
    if (value->body && !value->body->job)
        value->body->job = job->id;
    while (in.left)
        TRY(take_item(job, step, value, &in, error));
    /* What came straight to a device would be lost with it, so there is no starting again. */
    if (value->body && !value->body->on_host) {
        job->committing = true;
        buffer_release(value->body);
        value->body = NULL;
    }
    return WEIR_OK;
}
