/* Steps that see every item and marker in order: reduces, and the commits of sinks. */
#include "base/error.h"
#include "run/job.h"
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
    weir_status status = op->sink.commit(stage, slot->item, draft, error);
    slot->input->skipped |= status == WEIR_DROPPED;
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
    if (job->marker.kind != WEIR_CHECKPOINT)
        return WEIR_OK;
    if (!job->saved)
        job->saved = weir_record();
    weir_value *(*save)(weir_stage *) = operator_of(stage)->save;
    bool kept = save ? weir_record_set(job->saved, weir_stage_name(stage), save(stage))
                     : job->saved != NULL;
    return kept ? WEIR_OK : weir_no_memory(error);
}

weir_status run_ordered(job *job, step *step, weir_error *error)
{
    TRY(step_inputs_to_host(job, step, error));
    weir_stage *stage = step->stages[0];
    const batch *in = &job->batches[step->inputs[0]];
    weir_emitter out = {job->run, .job = job, .stage = stage, .batch = &job->batches[step->output]};
    size_t next = 0;
    for (size_t i = 0; i < job->input_count; i++) {
        input *input = job->inputs[i];
        bool seen = false;
        for (; next < in->count && in->slots[next].input->number <= input->number; next++) {
            seen |= in->slots[next].input == input;
            TRY(handle(stage, &in->slots[next], &out, error));
        }
        weir_marker marker = input_marker(input, seen ? WEIR_INPUT_FINISHED : WEIR_INPUT_FILTERED);
        TRY(mark(stage, &marker, input, &out, error));
    }
    for (; next < in->count; next++)
        TRY(handle(stage, &in->slots[next], &out, error));
    return job->marker.size ? pass_marker(job, stage, &out, error) : WEIR_OK;
}
