/* A kernel step: shaping its outputs, and finding them memory. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "run/work.h"

typedef struct tasks {
    task *list;
    size_t count;
} tasks;

static bool passes(const step *step)
{
    return step->map && operator_of(step->map)->map.passes;
}

/* The first input's profile no longer fits. In a join, the colour is another's, with its own. */
static bool replace_profile(const step *step, task *task)
{
    const void *profile = NULL;
    size_t size = 0;
    bool kept_space = (task->passage.result.channels < 3) == (task->passage.output.channels < 3);
    for (size_t port = 1; port < step->input_count && kept_space && !profile; port++)
        if (task->passage.stored[0].channels < 3 && task->passage.stored[port].channels >= 3)
            profile = weir_item_attachment(task->match.items[port], WEIR_PROFILE, &size);
    return weir_item_attach(task->output, WEIR_PROFILE, profile, profile ? size : 0);
}

/* Each task's output is added to the step's batch, as yet with no payload. */
static weir_status add_task(job *job, step *step, const match *match, tasks *tasks,
                            weir_error *error)
{
    task *added = &tasks->list[tasks->count];
    *added = (task){.match = *match};
    for (size_t port = 0; port < step->input_count; port++)
        added->passage.stored[port] = match->items[port]->shape;
    TRY(trace_passage(step, match->items[0], &added->passage, error));
    added->output = match_result(match, step->input_count);
    TRY(batch_add(&job->batches[step->output], added->output, match->input, error));
    if (added->passage.changes_space && !replace_profile(step, added))
        return weir_no_memory(error);
    tasks->count++;
    return WEIR_OK;
}

static weir_status gather_tasks(job *job, step *step, tasks *tasks, weir_error *error)
{
    match *matches;
    size_t count;
    TRY(join_inputs(job, step, &matches, &count, error));
    tasks->list = calloc(count + 1, sizeof *tasks->list);
    weir_status status = tasks->list ? WEIR_OK : weir_no_memory(error);
    for (const match *match = matches; match < matches + count && status == WEIR_OK; match++)
        status =
            absorb(match->input, step_stage(step), add_task(job, step, match, tasks, error), error);
    free(matches);
    /* One part of an input may have failed after another was taken. */
    size_t live = 0;
    for (size_t i = 0; i < tasks->count; i++)
        if (!tasks->list[i].match.input->failed)
            tasks->list[live++] = tasks->list[i];
    tasks->count = live;
    return status;
}

static void share_first_input(const tasks *tasks)
{
    for (task *task = tasks->list; task < tasks->list + tasks->count; task++) {
        const weir_item *from = task->match.items[0];
        item_set_payload(task->output, &task->passage.output, from->buffer, from->offset);
    }
}

/* Pointwise stages may write over an input that nothing else refers to. That halves the memory,
 * and on a CPU the cache, that a batch needs. */
static bool can_overwrite(const job *job, const step *step, const tasks *tasks, const buffer *input)
{
    if (step->map || !step->last_use[0])
        return false;
    const batch *batch = &job->batches[step->inputs[0]];
    size_t own = input->held, end = 0;
    for (size_t i = 0; i < batch->count; i++)
        own += batch->slots[i].item->buffer == input;
    for (const task *task = tasks->list; task < tasks->list + tasks->count; task++) {
        const weir_item *item = task->match.items[0];
        const weir_shape *after = &task->passage.output;
        /* Two items may share one payload, which must then not be changed twice. */
        if (item->offset < end || item->shape.channels != after->channels ||
            item->shape.sample != after->sample)
            return false;
        end = item->offset + weir_shape_size(after);
    }
    return input->references == own;
}

static weir_status launch_together(job *job, step *step, const tasks *tasks, buffer *output,
                                   weir_error *error)
{
    device *device = step->place.device;
    port_buffers buffers = {0};
    for (size_t port = 0; port < step->input_count; port++)
        TRY(batch_to_device(job, &job->batches[step->inputs[port]], device, &buffers.at[port],
                            error));
    if (passes(step)) {
        share_first_input(tasks);
    } else {
        if (buffers.at[0] && can_overwrite(job, step, tasks, buffers.at[0])) {
            share_first_input(tasks);
            output = buffers.at[0];
        }
        output->on_host = false;
        output->on_devices = device_bit(device);
        buffers.at[OUTPUT_PORT] = output;
    }
    for (task *task = tasks->list; task < tasks->list + tasks->count; task++) {
        for (size_t port = 0; port < step->input_count; port++)
            task->frames[port] = frame_of(task->match.items[port]);
        task->frames[OUTPUT_PORT] = frame_of(task->output);
    }
    return launch_tasks(job, step, tasks->list, tasks->count, &buffers, error);
}

static weir_status launch_apart(job *job, step *step, const tasks *tasks, buffer *output,
                                weir_error *error)
{
    for (size_t port = 0; port < step->input_count; port++)
        TRY(batch_to_host(job, &job->batches[step->inputs[port]], error));
    TRY(job_finish(job, error));
    if (passes(step))
        share_first_input(tasks);
    output->on_host = true;
    for (task *task = tasks->list; task < tasks->list + tasks->count; task++) {
        weir_status status =
            passes(step) ? WEIR_OK : reserve_pixels(output, NULL, &task->passage.output, error);
        if (status == WEIR_OK)
            status = launch_in_strips(job, step, task, error);
        TRY(absorb(task->match.input, step_stage(step), status, error));
    }
    return WEIR_OK;
}

static weir_status launch_all(job *job, step *step, const tasks *tasks, weir_error *error)
{
    buffer *output = job_buffer(job, 0);
    if (!output)
        return weir_no_memory(error);
    for (task *task = tasks->list; task < tasks->list + tasks->count && !passes(step); task++)
        place_item(output, task->output, &task->passage.output);

    const device *device = step->place.device;
    bool fits = output->size <= largest_buffer(job, device);
    for (size_t port = 0; port < step->input_count; port++)
        fits &= batch_fits(job, &job->batches[step->inputs[port]], device);
    weir_status status = fits ? launch_together(job, step, tasks, output, error)
                              : launch_apart(job, step, tasks, output, error);
    buffer_release(output);
    return status;
}

weir_status run_kernel(job *job, step *step, weir_error *error)
{
    tasks tasks = {0};
    weir_status status = gather_tasks(job, step, &tasks, error);
    if (status == WEIR_OK && tasks.count)
        status = launch_all(job, step, &tasks, error);
    for (size_t i = 0; i < tasks.count; i++)
        free(tasks.list[i].notes);
    free(tasks.list);
    return status;
}
