/* Steps that see every item and marker in order: reduces, and the commits of sinks. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "run/journal/journal.h"
#include "run/transfer.h"

void discard_drafts(const step *step, batch *batch)
{
    weir_stage *stage = step->stages[0];
    for (slot *slot = batch->slots; slot < batch->slots + batch->count; slot++) {
        if (slot->draft && operator_of(stage)->sink.discard)
            operator_of(stage)->sink.discard(stage, slot->draft);
        slot->draft = NULL;
    }
}

static weir_status commit(weir_stage *stage, slot *slot, weir_error *error)
{
    const weir_operator *op = operator_of(stage);
    bool checked = op->sink.encoding || op->sink.draft || op->ports.fields_only;
    if (checked ? !is_live(slot) : !port_takes(stage, 0, slot))
        return WEIR_DROPPED;
    void *draft = slot->draft;
    slot->draft = NULL;
    post *post = &stage->graph->run->posts[stage->index];
    post->receipt = slot->input->receipt;
    weir_status status = op->sink.commit(stage, slot->item, draft, error);
    post->receipt = NULL;
    if (status == WEIR_DROPPED)
        input_decline(slot->input, stage);
    return status;
}

static weir_status take(weir_stage *stage, const slot *slot, weir_emitter *out, weir_error *error)
{
    const weir_operator *op = operator_of(stage);
    if (!port_takes(stage, 0, slot))
        return WEIR_DROPPED;
    /* A reduce may keep what it is given, and a payload on a device does not outlast its job. */
    weir_item *given = op->ports.fields_only ? item_without_payload(slot->item) : slot->item;
    if (!given)
        return weir_no_memory(error);
    out->input = slot->input;
    out->parent = given;
    weir_status status = op->reduce.take(stage, given, out, error);
    out->parent = NULL;
    if (given != slot->item)
        weir_item_free(given);
    return status;
}

static weir_status handle(weir_stage *stage, slot *slot, weir_emitter *out, weir_error *error)
{
    weir_status status =
        stage->op->role == ROLE_SINK ? commit(stage, slot, error) : take(stage, slot, out, error);
    slot->input->delivered |= status == WEIR_OK;
    return absorb(slot->input, stage, status, error);
}

static weir_status mark(weir_stage *stage, const weir_marker *marker, input *input,
                        weir_emitter *out, weir_error *error)
{
    const weir_operator *op = operator_of(stage);
    weir_status status = WEIR_OK;
    out->input = input;
    if (op->sink.mark)
        status = op->sink.mark(stage, marker, error);
    else if (op->reduce.mark)
        status = op->reduce.mark(stage, marker, out, error);
    return absorb(input, stage, status, error);
}

static weir_status pass_marker(job *job, weir_stage *stage, weir_emitter *out, weir_error *error)
{
    TRY(mark(stage, &job->marker, NULL, out, error));
    weir_marker_kind kind = job->marker.kind;
    if (kind != WEIR_CHECKPOINT && !(kind == WEIR_STREAM_END && job->run->journal))
        return WEIR_OK;
    return save_stage(stage, &job->saved, error);
}

/* How far one step has got through its batch. */
typedef struct lane {
    weir_stage *stage;
    batch *in;
    size_t next;
    weir_emitter out;
    double seconds;
} lane;

/* Slots belong to the input with their number, or to the end if `input` is NULL. */
static bool is_due(const lane *lane, size_t index, const input *input)
{
    return index < lane->in->count &&
           (!input || lane->in->slots[index].input->number <= input->number);
}

static weir_status approve(const lane *lane, const input *input, weir_error *error)
{
    const weir_sink *sink = &operator_of(lane->stage)->sink;
    for (size_t i = lane->next; sink->approve && is_due(lane, i, input); i++) {
        const slot *slot = &lane->in->slots[i];
        if (is_live(slot) && !receipt_has_done(slot->input->receipt, lane->stage))
            TRY(absorb(slot->input, lane->stage,
                       sink->approve(lane->stage, slot->item, slot->draft, error), error));
    }
    return WEIR_OK;
}

static weir_status pass_input(job *job, lane *lane, input *input, weir_error *error)
{
    bool seen = false;
    while (is_due(lane, lane->next, input)) {
        slot *slot = &lane->in->slots[lane->next++];
        seen |= input && slot->input == input;
        TRY(handle(lane->stage, slot, &lane->out, error));
    }
    if (!input)
        return job->marker.size ? pass_marker(job, lane->stage, &lane->out, error) : WEIR_OK;
    if (receipt_has_done(input->receipt, lane->stage)) {
        weir_status status =
            input->failed ? WEIR_OK : receipt_replay(input->receipt, lane->stage, error);
        return absorb(input, lane->stage, status, error);
    }
    weir_marker marker = input_marker(input, seen ? WEIR_INPUT_FINISHED : WEIR_INPUT_FILTERED);
    TRY(mark(lane->stage, &marker, input, &lane->out, error));
    if (!input->failed)
        receipt_complete(input->receipt, lane->stage);
    return WEIR_OK;
}

/* Input by input across the lanes, so that where a batch ends makes no difference. */
static weir_status run_lanes(job *job, lane *lanes, size_t count, weir_error *error)
{
    job->committing = true;
    for (size_t i = 0; i <= job->input_count; i++) {
        input *input = i < job->input_count ? job->inputs[i] : NULL;
        for (const lane *lane = lanes; lane < lanes + count; lane++)
            TRY(approve(lane, input, error));
        for (lane *lane = lanes; lane < lanes + count; lane++) {
            double start = now(), waited = job->waited;
            TRY(pass_input(job, lane, input, error));
            lane->seconds += now() - start - (job->waited - waited);
        }
    }
    for (const lane *lane = lanes; lane < lanes + count; lane++)
        tally_seconds(job->run, lane->out.step, lane->seconds);
    return WEIR_OK;
}

static weir_status open_lane(job *job, step *step, lane *opened, weir_error *error)
{
    weir_stage *stage = step->stages[0];
    *opened = (lane){
        .stage = stage,
        .in = &job->batches[step->inputs[0]],
        .out = {job->run, .job = job, .step = step, .stage = stage,
                .batch = &job->batches[step->output]},
    };
    return step_inputs_to_host(job, step, error);
}

/* A reduce sees a job once, so what it gave is kept in case a device then fails. */
weir_status run_reduce(job *job, step *step, weir_error *error)
{
    size_t index = step->stages[0]->index;
    batch *output = &job->batches[step->output];
    if (job_has_passed(job, step))
        return batch_copy(output, &job->reduced[index], error);
    lane lane;
    TRY(open_lane(job, step, &lane, error));
    TRY(run_lanes(job, &lane, 1, error));
    if (!job->plan->devices)
        return WEIR_OK;
    if (!job->reduced && !(job->reduced = calloc(job->run->graph->stage_count, sizeof(batch))))
        return weir_no_memory(error);
    job->last_reduce = index;
    job->committing = false;
    return batch_copy(&job->reduced[index], output, error);
}

weir_status run_commits(job *job, step *first, weir_error *error)
{
    const step *end = job->plan->steps + job->plan->step_count;
    for (const step *earlier = job->plan->steps; earlier < first; earlier++)
        if (earlier->kind == STEP_COMMIT)
            return WEIR_OK;
    lane *lanes = calloc((size_t)(end - first), sizeof *lanes);
    weir_status status = lanes ? WEIR_OK : weir_no_memory(error);
    size_t count = 0;
    for (step *step = first; step < end && status == WEIR_OK; step++)
        if (step->kind == STEP_COMMIT)
            status = open_lane(job, step, &lanes[count++], error);
    if (status == WEIR_OK)
        status = run_lanes(job, lanes, count, error);
    free(lanes);
    return status;
}
