/* A decode step: files become images, side by side in one allocation. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "run/work.h"

static weir_status add_task(job *job, const step *step, const slot *slot, buffer *pixels,
                            task *task, weir_error *error)
{
    const arrival *arrival = &slot->input->arrivals[step->inputs[0]];
    task->match = (match){slot->input, {slot->item}};
    task->codec = arrival->codec;
    task->output = item_without_payload(slot->item);
    TRY(batch_add(&job->batches[step->output], task->output, slot->input, error));
    place_item(pixels, task->output, &arrival->shape);
    task->passage.seen[0] = task->passage.stored[0] = slot->item->shape;
    task->passage.result = task->passage.output = arrival->shape;
    task->frames[OUTPUT_PORT] = frame_of(task->output);
    const char *format = task->codec->name;
    return weir_item_attach(task->output, WEIR_FORMAT, format, strlen(format) + 1)
               ? WEIR_OK
               : weir_no_memory(error);
}

static weir_status decode_on_device(job *job, step *step, task *tasks, size_t count, buffer *pixels,
                                    weir_error *error)
{
    bool fits = step->place.device && pixels->size <= largest_buffer(job, step->place.device);
    for (task *task = tasks; task < tasks + count; task++)
        task->launched = task->declined = !fits || !step_device_form(step, task->codec);
    TRY(launch_tasks(job, step, tasks, count, &(port_buffers){.at[OUTPUT_PORT] = pixels}, error));
    for (const task *task = tasks; task < tasks + count; task++) {
        if (!task->declined && !task->match.input->failed) {
            tally_codec(job->run, task->codec, STEP_DECODE);
            pixels->on_devices = device_bit(step->place.device);
        }
    }
    return WEIR_OK;
}

static weir_status decode_into(job *job, step *step, task *task, buffer *room, size_t offset,
                               weir_error *error)
{
    weir_item *image = task->output;
    buffer *pixels = image->buffer;
    device *device = pixels->on_devices ? step->place.device : NULL;
    TRY(job_finish(job, error));
    TRY(reserve_pixels(room, device ? device : step->near, &image->shape, error));
    weir_decoding settings = step->decoding;
    settings.part = step_decoded_part(step, image);
    TRY(task->codec->decode(task->match.items[0], &settings, image, room->host + offset, error));
    if (!device)
        return WEIR_OK;
    weir_memory *memory;
    TRY(job_use_device(job, device, error));
    TRY(job_hold(job, pixels, error));
    TRY(job_hold(job, room, error));
    TRY(buffer_memory(pixels, device, &memory, error));
    return job_upload(job, memory, image->offset, room->host + offset,
                      weir_shape_size(&image->shape), error);
}

/* Where the rest of the batch was decoded on the device, the host needs room for this one alone. */
static weir_status decode_on_host(job *job, step *step, task *task, weir_error *error)
{
    const weir_item *image = task->output;
    if (!image->buffer->on_devices || image->buffer->host)
        return decode_into(job, step, task, image->buffer, image->offset, error);
    buffer *room = job_buffer(job, weir_shape_size(&image->shape));
    weir_status status =
        room ? decode_into(job, step, task, room, 0, error) : weir_no_memory(error);
    buffer_release(room);
    return status;
}

static weir_status decode_all(job *job, step *step, task *tasks, buffer *pixels, weir_error *error)
{
    const batch *files = &job->batches[step->inputs[0]];
    size_t count = 0;
    for (const slot *slot = files->slots; slot < files->slots + files->count; slot++) {
        if (is_live(slot) && slot->input->arrivals[step->inputs[0]].codec)
            TRY(add_task(job, step, slot, pixels, &tasks[count++], error));
        else if (is_live(slot)) /* it came as an image already */
            TRY(batch_add(&job->batches[step->output], weir_item_copy(slot->item), slot->input,
                          error));
    }
    TRY(decode_on_device(job, step, tasks, count, pixels, error));
    for (task *task = tasks; task < tasks + count; task++)
        if (task->declined && !task->match.input->failed)
            TRY(absorb(task->match.input, step->stages[0], decode_on_host(job, step, task, error),
                       error));
    pixels->on_host = !pixels->on_devices;
    return WEIR_OK;
}

weir_status decode(job *job, step *step, weir_error *error)
{
    task *tasks = calloc(job->batches[step->inputs[0]].count + 1, sizeof *tasks);
    buffer *pixels = job_buffer(job, 0);
    weir_status status =
        tasks && pixels ? decode_all(job, step, tasks, pixels, error) : weir_no_memory(error);
    buffer_release(pixels);
    free(tasks);
    return status;
}
