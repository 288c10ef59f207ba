/* Taking samples, playing them again, and digesting what comes of them. */
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "host/engine.h"
#include "run/rehearsal.h"
#include "run/transfer.h"

enum {
    MOST_SAMPLES = 256,
    MOST_BYTES = 256 << 20, /* of those that come with their payloads */
};

void rehearsal_free(rehearsal *rehearsal)
{
    for (size_t i = 0; i < rehearsal->source_count; i++)
        batch_clear(&rehearsal->samples[i]);
    free(rehearsal->samples);
    free(rehearsal->digests);
}

bool stage_sits_out(const weir_stage *stage)
{
    const weir_sink *sink = &operator_of(stage)->sink;
    return stage->graph->run->rehearsal && stage->op->role == ROLE_SINK &&
           !(sink->encoding && sink->draft);
}

static size_t payload_size(const weir_item *item)
{
    return item->buffer ? weir_shape_size(&item->shape) : 0;
}

weir_status rehearsal_take(weir_run *run, const feed *feed, weir_item *item, weir_error *error)
{
    batch *samples = &run->rehearsal->samples[feed - run->feeds];
    TRY(batch_add(samples, item, NULL, error));
    size_t bytes = 0;
    for (size_t i = 0; i < samples->count; i++)
        bytes += payload_size(samples->slots[i].item);
    return samples->count == MOST_SAMPLES || bytes >= MOST_BYTES ? WEIR_END : WEIR_OK;
}

static weir_status take_samples(weir_run *run, rehearsal *self, weir_error *error)
{
    self->samples = calloc(run->feed_count, sizeof *self->samples);
    self->digests = calloc(MOST_SAMPLES, sizeof *self->digests);
    if (!self->samples || !self->digests)
        return weir_no_memory(error);
    self->source_count = run->feed_count;
    for (size_t i = 0; i < run->feed_count; i++) {
        weir_stage *stage = run->feeds[i].stage;
        weir_emitter out = {.run = run, .feed = &run->feeds[i], .stage = stage, .samples = true};
        weir_status status = operator_of(stage)->source.produce(stage, &out, error);
        if (status != WEIR_END)
            TRY(absorb(NULL, stage, status, error));
        if (!self->samples[i].count)
            return weir_fail(error, WEIR_INVALID, "[%s] has no sample to tune with",
                             weir_stage_name(stage));
        self->count = MAX(self->count, self->samples[i].count);
    }
    return WEIR_OK;
}

weir_status rehearsal_begin(weir_run *run, weir_error *error)
{
    if (run->request.live)
        return weir_fail(error, WEIR_INVALID, "[%s] is live, and tuning needs samples that wait",
                         weir_stage_name(run->feeds->stage));
    run->request.resume = false; /* so that no journal has a sample moved or deleted */
    return run->rehearsal->samples ? WEIR_OK : take_samples(run, run->rehearsal, error);
}

weir_status rehearsal_produce(weir_run *run, feed *feed, weir_error *error)
{
    const batch *own = &run->rehearsal->samples[feed - run->feeds];
    for (size_t i = 0;; i = (i + 1) % run->rehearsal->count)
        TRY(feed_item(run, feed, weir_item_copy(own->slots[i % own->count].item), INFINITY, error));
}

/* The fields behind a reduce may depend on the time, or on all that came before. */
static weir_status digest(const weir_stage *stage, const slot *slot, weir_error *error)
{
    const weir_item *item = slot->item;
    bool has_fields = item->fields && !stage->behind_reduce;
    char *fields = has_fields ? weir_to_json(item->fields) : NULL;
    if (has_fields && !fields)
        return weir_no_memory(error);
    hash all = hash_text(fields ? fields : "", (hash){stage->index, item->part});
    free(fields);
    if (item->buffer && !operator_of(stage)->ports.fields_only)
        all = hash_bytes(weir_item_data(item), payload_size(item), all);
    slot->input->digest += all.low;
    return WEIR_OK;
}

weir_status rehearsal_note(job *job, const step *step, weir_error *error)
{
    const weir_stage *stage = step->stages[0];
    if (step->kind != STEP_DRAFT && !step_is_ordered(step))
        return WEIR_OK;
    TRY(step_inputs_to_host(job, step, error));
    const batch *in = &job->batches[step->inputs[0]];
    for (const slot *slot = in->slots; slot < in->slots + in->count; slot++)
        if (is_live(slot))
            TRY(digest(stage, slot, error));
    return WEIR_OK;
}

void rehearsal_retire(const job *job)
{
    weir_run *run = job->run;
    rehearsal *self = run->rehearsal;
    for (size_t i = 0; i < job->input_count && !run->aborted; i++) {
        const input *input = job->inputs[i];
        uint64_t digest = input->failed ? 1 : input->digest;
        if (input->number != self->recorded || self->recorded == self->count) {
            self->differs |= digest != self->digests[input->number % self->count];
            continue;
        }
        self->digests[self->recorded++] = digest;
        self->work += input_work(input, run->feed_count);
        self->failed += input->failed;
        if (input->failed)
            engine_log(run->engine, WEIR_WARNING, "%s: %s", weir_item_path(input->label),
                       input_marker(input, WEIR_INPUT_FAILED).cause);
    }
}
