/* A job's last step, in order: counting what became of its inputs, and telling the caller. */
#include "run/job.h"

static void count_input(totals *totals, const input *input)
{
    weir_progress *progress = &totals->progress;
    if (input->failed)
        progress->failed++;
    else if (input->delivered)
        progress->done++;
    else if (input->skipped)
        progress->skipped++;
    else
        progress->filtered++;
    for (size_t i = 0; i < MAX_DEVICES && !input->failed; i++)
        totals->device_items[i] += input->devices >> i & 1;
}

static void report_failures(const weir_run_options *options, input *const *inputs, size_t count)
{
    for (size_t i = 0; i < count && options->on_failure; i++) {
        if (inputs[i]->failed) {
            weir_marker failure = input_marker(inputs[i], WEIR_INPUT_FAILED);
            options->on_failure(options->user, &failure);
        }
    }
}

void retire(job *job)
{
    weir_run *run = job->run;
    const weir_run_options *options = &run->options;
    report_failures(options, job->inputs, job->input_count);
    report_failures(options, job->extras, job->extra_count);
    if (job->marker.size && job->marker.kind == WEIR_CHECKPOINT && options->on_checkpoint &&
        !run->aborted)
        options->on_checkpoint(options->user, job->marker.number, job->saved);

    pthread_mutex_lock(&run->lock);
    intake_learn(job);
    for (size_t i = 0; i < job->input_count; i++) {
        const input *input = job->inputs[i];
        /* What an abort cut short was not filtered; it has no outcome. */
        if (!run->aborted || input->failed || input->delivered)
            count_input(&run->totals, input);
    }
    for (size_t i = 0; i < job->extra_count; i++)
        run->totals.progress.failed += job->extras[i]->failed;
    pthread_mutex_unlock(&run->lock);
}
