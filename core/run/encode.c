/* An encode step: images become the files that a sink asks for. */
#include <stdlib.h>

#include "base/error.h"
#include "host/engine.h"
#include "run/work.h"

weir_status reuse_original(const job *job, const weir_stage *sink, const input *input,
                           weir_item *file, weir_error *error)
{
    const weir_stage *source = sink;
    while (source->op->role != ROLE_SOURCE)
        source = source->inputs[0];
    for (size_t i = 0; i < job->run->feed_count; i++) {
        const weir_item *original = input->arrivals[i].item;
        if (job->run->feeds[i].stage == source && original && input->arrivals[i].codec) {
            item_set_payload(file, &original->shape, original->buffer, original->offset);
            return WEIR_OK;
        }
    }
    return weir_fail(error, WEIR_FAILED, "it came from no file, so there are no bytes to copy");
}

/* Leaves the task's codec NULL if there is nothing to encode. */
static weir_status add_task(job *job, const step *step, const slot *slot, task *task,
                            weir_error *error)
{
    const weir_stage *sink = step->stages[0];
    task->match = (match){slot->input, {slot->item}};
    task->encoding.size = sizeof task->encoding;
    TRY(operator_of(sink)->sink.encoding(sink, slot->item, &task->encoding, error));
    task->output = item_without_payload(slot->item);
    TRY(batch_add(&job->batches[step->output], task->output, slot->input, error));
    if (!task->encoding.format) /* only rank 0 has those bytes, and adds them as this arrives */
        return job->run->rank ? WEIR_OK
                              : reuse_original(job, sink, slot->input, task->output, error);

    const weir_codec *codec;
    TRY(catalog_codec(&job->run->engine->catalog, task->encoding.format, &codec, error));
    if (!codec->encode || slot->item->shape.payload != WEIR_IMAGE)
        return weir_fail(error, WEIR_FAILED, "it cannot be written as %s", codec->name);
    task->codec = codec;
    task->passage.seen[0] = task->passage.stored[0] = slot->item->shape;
    return WEIR_OK;
}

/* Left to `auto`, pixels do not go to a device just to be encoded, since it might decline them. */
static bool is_worth_it(const step *step, const task *task)
{
    return step->side == WEIR_SIDE_DEVICE ||
           task->match.items[0]->buffer->on_devices & device_bit(step->place.device);
}

static weir_status encode_on_device(job *job, step *step, task *tasks, size_t count,
                                    weir_error *error)
{
    batch *images = &job->batches[step->inputs[0]];
    bool fits = step->place.device && batch_fits(job, images, step->place.device), any = false;
    for (task *task = tasks; task < tasks + count; task++) {
        task->launched = task->declined = !fits || !task->codec || task->match.input->failed ||
                                          !step_device_form(step, task->codec) ||
                                          !is_worth_it(step, task);
        any |= !task->declined;
    }
    if (!any)
        return WEIR_OK;
    port_buffers buffers = {0};
    TRY(batch_to_device(job, images, step->place.device, &buffers.at[0], error));
    for (task *task = tasks; task < tasks + count; task++)
        task->frames[0] = frame_of(task->match.items[0]);
    TRY(launch_tasks(job, step, tasks, count, &buffers, error));
    for (const task *task = tasks; task < tasks + count; task++)
        if (!task->declined && !task->match.input->failed)
            tally_codec(job->run, task->codec, STEP_ENCODE);
    return WEIR_OK;
}

static weir_status fetch_and_encode(job *job, task *task, weir_item *image, bool alone,
                                    weir_error *error)
{
    TRY(alone ? item_to_host(job, image, error) : buffer_to_host(job, image->buffer, error));
    TRY(job_finish(job, error));
    return task->codec->encode(image, &task->encoding, task->output, error);
}

/* It comes `alone` if others of its batch were encoded on the device. */
static weir_status encode_on_host(job *job, task *task, bool alone, weir_error *error)
{
    weir_item *image = weir_item_copy(task->match.items[0]);
    weir_status status =
        image ? fetch_and_encode(job, task, image, alone, error) : weir_no_memory(error);
    weir_item_free(image);
    return status;
}

static weir_status encode_all(job *job, step *step, task *tasks, weir_error *error)
{
    const weir_stage *sink = step->stages[0];
    const batch *images = &job->batches[step->inputs[0]];
    size_t count = 0;
    for (const slot *slot = images->slots; slot < images->slots + images->count; slot++)
        if (port_takes(sink, 0, slot))
            TRY(absorb(slot->input, sink, add_task(job, step, slot, &tasks[count++], error),
                       error));
    TRY(encode_on_device(job, step, tasks, count, error));
    bool alone = false;
    for (const task *task = tasks; task < tasks + count; task++)
        alone |= !task->declined;
    for (task *task = tasks; task < tasks + count; task++)
        if (task->declined && task->codec && !task->match.input->failed)
            TRY(absorb(task->match.input, sink, encode_on_host(job, task, alone, error), error));
    return WEIR_OK;
}

weir_status encode(job *job, step *step, weir_error *error)
{
    task *tasks = calloc(job->batches[step->inputs[0]].count + 1, sizeof *tasks);
    weir_status status = tasks ? encode_all(job, step, tasks, error) : weir_no_memory(error);
    free(tasks);
    return status;
}
