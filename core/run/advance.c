/* Doing a job's next step, and tidying up after it. */
#include "base/clock.h"
#include "base/error.h"
#include "run/cluster/cluster.h"
#include "run/rehearsal.h"
#include "run/transfer.h"

static weir_status run_transfer(job *job, step *step, weir_error *error)
{
    batch *batch = &job->batches[step->output];
    device *to = step->place.device;
    if (!to)
        return step->conditional ? WEIR_OK : batch_to_host(job, batch, error);
    buffer *packed;
    /* What is too large for the device stays here, for the kernel step to take in strips. */
    return batch_fits(job, batch, to) ? batch_to_device(job, batch, to, &packed, error) : WEIR_OK;
}

static const struct {
    weir_status (*run)(job *job, step *step, weir_error *error);
    const char *traced_as;
} kinds[] = {
    [STEP_DECODE] = {decode, "decode"},      [STEP_TRANSFER] = {run_transfer, "transfer"},
    [STEP_KERNEL] = {run_kernel, "enqueue"}, [STEP_HOST] = {run_host, "process"},
    [STEP_REDUCE] = {run_reduce, "reduce"},  [STEP_ENCODE] = {encode, "encode"},
    [STEP_DRAFT] = {run_draft, "draft"},     [STEP_COMMIT] = {run_commits, "commit"},
    [STEP_SEND] = {run_send, "send"},        [STEP_RECEIVE] = {run_receive, "receive"},
};

static void show_items(const job *job, const weir_stage *stage, bool loaded, size_t value)
{
    const weir_run_options *options = &job->run->options;
    const batch *batch = &job->batches[value];
    for (size_t i = 0; options->on_item && i < batch->count; i++)
        if (is_live(&batch->slots[i]))
            options->on_item(options->user, stage->index, loaded, batch->slots[i].item);
}

/* A stage with `parallelism` is not left until its kernels have run. A job that may be parked keeps
 * no queue. And a device's failure has to show while the job can still start again. */
static bool must_finish(const job *job, const step *step)
{
    size_t next = (size_t)job->position + 1;
    return step->gate || next == job->plan->step_count || next == job->plan->light_from ||
           step[1].gate || (step[1].kind == STEP_RECEIVE && job_takes(job, step + 1)) ||
           job_holds_much(job);
}

static weir_status run_step(job *job, step *step, weir_error *error)
{
    if (!job_takes(job, step))
        return must_finish(job, step) ? job_finish(job, error) : WEIR_OK;
    if (!job->input_count && !job->extra_count && !step_is_ordered(step) && !step_crosses(step))
        return WEIR_OK;
    double start = now(), waited = job->waited;
    if (job->run->rehearsal)
        TRY(rehearsal_note(job, step, error));
    if (!job->run->rehearsal || step->kind != STEP_COMMIT)
        TRY(kinds[step->kind].run(job, step, error));
    if (must_finish(job, step))
        TRY(job_finish(job, error));
    double end = now();
    /* Devices time their own steps, and the ordered ones theirs, since commits run together. */
    if (step->kind != STEP_KERNEL && step->kind != STEP_TRANSFER && !step_is_ordered(step) &&
        !step_crosses(step))
        tally_seconds(job->run, step, end - start - (job->waited - waited));
    trace_span(job->run, kinds[step->kind].traced_as, step_stage(step), start, end,
               job->input_count);
    if (step->kind != STEP_TRANSFER && step->kind != STEP_DRAFT && step->kind != STEP_COMMIT &&
        !step_crosses(step))
        show_items(job, step->stages[step->stage_count - 1], false, step->output);
    return WEIR_OK;
}

static void drop_arrivals(job *job)
{
    for (size_t i = 0; i < job->input_count; i++) {
        for (size_t source = 0; source < job->run->feed_count; source++) {
            weir_item_free(job->inputs[i]->arrivals[source].item);
            job->inputs[i]->arrivals[source].item = NULL;
        }
    }
}

static bool perform_step(job *job, step *step)
{
    weir_error error;
    /* After an abort, jobs still go through the motions, so that every gate opens in turn. */
    if (!job->run->aborted && run_step(job, step, &error) != WEIR_OK) {
        if (job_recover(job, &error))
            return false;
        run_abort(job->run, &error);
    }
    if (job->run->aborted) /* which leaves nothing to tell of a further error */
        job_finish(job, &error);
    if (step->kind == STEP_COMMIT)
        discard_drafts(step, &job->batches[step->inputs[0]]);
    for (size_t port = 0; port < step->input_count; port++)
        if (step->last_use[port])
            batch_clear(&job->batches[step->inputs[port]]);
    if ((size_t)job->position + 1 == job->plan->light_from)
        drop_arrivals(job);
    return true;
}

bool job_perform(job *job)
{
    weir_error error;
    if (job->position == AT_INTAKE) {
        if (!job->run->aborted && intake(job, &error) != WEIR_OK)
            run_abort(job->run, &error);
        for (size_t source = 0; source < job->run->feed_count; source++)
            show_items(job, job->run->feeds[source].stage, true, source);
    } else if (job->position == (long)job->plan->step_count) {
        retire(job);
    } else if (job->position != AT_ADMISSION) {
        return perform_step(job, &job->plan->steps[job->position]);
    }
    return true;
}
