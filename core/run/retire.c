/* A job's last step, in order: counting what became of its inputs, and telling the caller. */
#include "base/clock.h"
#include "run/journal/journal.h"
#include "run/rehearsal.h"

static void count_devices(totals *totals, const input *input)
{
    for (size_t i = 0; i < MAX_DEVICES && !input->failed; i++)
        totals->device_items[i] += input->devices >> i & 1;
}

static void count_input(totals *totals, const input *input, double time)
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
    progress->redone += input->redone;
    if (!input->failed && input->delivered) {
        progress->latency += time - input->label->arrival;
        progress->last_success = time;
    }
    count_devices(totals, input);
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

static weir_status report_checkpoint(const job *job, weir_error *error)
{
    const weir_run *run = job->run;
    if (!job->saved || job->marker.kind != WEIR_CHECKPOINT || !run->options.on_checkpoint ||
        run->aborted)
        return WEIR_OK;
    weir_value *states = weir_record();
    bool built = states;
    for (size_t i = 0; i < run->graph->stage_count && built; i++)
        if (job->saved[i].state)
            built = weir_record_set(states, weir_stage_name(run->graph->stages[i]),
                                    weir_value_share(job->saved[i].state));
    if (built)
        run->options.on_checkpoint(run->options.user, job->marker.number, states);
    weir_value_free(states);
    return built ? WEIR_OK : weir_no_memory(error);
}

/* What became of the inputs is for rank 0 to say. */
static void retire_guest(const job *job)
{
    pthread_mutex_lock(&job->run->lock);
    for (size_t i = 0; i < job->input_count; i++)
        count_devices(&job->run->totals, job->inputs[i]);
    pthread_mutex_unlock(&job->run->lock);
}

void retire(job *job)
{
    weir_run *run = job->run;
    if (run->rank) {
        retire_guest(job);
        return;
    }
    const weir_run_options *options = &run->options;
    report_failures(options, job->inputs, job->input_count);
    report_failures(options, job->extras, job->extra_count);
    if (run->rehearsal)
        rehearsal_retire(job);
    weir_error error;
    if (report_checkpoint(job, &error) != WEIR_OK || journal_retire(job, &error) != WEIR_OK)
        run_abort(run, &error);

    double time = wall_time();
    pthread_mutex_lock(&run->lock);
    run->inputs_alive -= job->input_count;
    intake_learn(job);
    for (size_t i = 0; i < job->input_count; i++) {
        const input *input = job->inputs[i];
        /* What an abort cut short was not filtered; it has no outcome. */
        if (!run->aborted || input->failed || input->delivered)
            count_input(&run->totals, input, time);
    }
    for (size_t i = 0; i < job->extra_count; i++)
        run->totals.progress.failed += job->extras[i]->failed;
    pthread_mutex_unlock(&run->lock);
}
