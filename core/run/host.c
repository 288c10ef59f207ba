/* Steps of host code that many batches may be in at once: maps, and the drafts of sinks. */
#include <stdlib.h>

#include "base/error.h"
#include "run/rehearsal.h"
#include "run/transfer.h"

static weir_status process(const step *step, const match *match, weir_emitter *out,
                           weir_error *error)
{
    weir_stage *stage = step->stages[0];
    if (out->input != match->input)
        out->next_part = 0;
    out->input = match->input;
    out->parent = match->items[0];
    out->emitted = 0;
    size_t first = out->batch->count;
    TRY(operator_of(stage)->map.process(stage, match->items, out, error));
    for (size_t i = first; i < out->batch->count; i++)
        for (size_t port = 1; port < step->input_count; port++)
            if (!item_merge_fields(out->batch->slots[i].item, match->items[port]))
                return weir_no_memory(error);
    return WEIR_OK;
}

weir_status run_host(job *job, step *step, weir_error *error)
{
    TRY(step_inputs_to_host(job, step, error));
    match *matches;
    size_t count;
    TRY(join_inputs(job, step, &matches, &count, error));
    weir_stage *stage = step->stages[0];
    weir_emitter out = {job->run, .job = job, .step = step, .stage = stage,
                        .batch = &job->batches[step->output]};
    weir_status status = WEIR_OK;
    for (const match *match = matches; match < matches + count && status == WEIR_OK; match++)
        if (!match->input->failed)
            status = absorb(match->input, stage, process(step, match, &out, error), error);
    free(matches);
    return status;
}

/* What is passed on has no payload, so a job that must wait for its turn holds little memory. */
weir_status run_draft(job *job, step *step, weir_error *error)
{
    TRY(step_inputs_to_host(job, step, error));
    weir_stage *stage = step->stages[0];
    const weir_sink *sink = &operator_of(stage)->sink;
    const batch *in = &job->batches[step->inputs[0]];
    batch *out = &job->batches[step->output];
    for (const slot *from = in->slots; from < in->slots + in->count; from++) {
        if (sink->encoding ? !is_live(from) : !port_takes(stage, 0, from))
            continue;
        TRY(batch_add(out, item_without_payload(from->item), from->input, error));
        if (!sink->draft || stage_sits_out(stage))
            continue;
        void *draft = NULL;
        weir_status status = sink->draft(stage, from->item, &draft, error);
        if (status == WEIR_OK)
            out->slots[out->count - 1].draft = draft;
        else
            weir_item_free(out->slots[--out->count].item);
        if (status == WEIR_DROPPED)
            input_decline(from->input, stage);
        TRY(absorb(from->input, stage, status, error));
    }
    return WEIR_OK;
}
