/* Running one item through a kernel step in strips that fit the device's largest buffer. */
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "run/work.h"

/* The rows of each input, and at WEIR_OUTPUT those of the output. */
typedef struct strip {
    weir_rows rows[WEIR_OUTPUT + 1];
    bool whole; /* then the payloads need not be images */
} strip;

static const weir_item *item_at(const task *task, size_t port)
{
    return port == WEIR_OUTPUT ? task->output : task->match.items[port];
}

static bool uses_port(const step *step, size_t port)
{
    if (port == WEIR_OUTPUT)
        return !(step->map && operator_of(step->map)->map.passes);
    return port < step->input_count;
}

static bool can_split(const step *step, const task *task)
{
    for (size_t port = 0; port <= WEIR_OUTPUT; port++)
        if (uses_port(step, port) && item_at(task, port)->shape.payload != WEIR_IMAGE)
            return false;
    if (!step->map || step->map->op->role == ROLE_POINTWISE)
        return true;
    const weir_map *map = &operator_of(step->map)->map;
    return map->halo && !map->passes && !map->refines;
}

static strip strip_for(const step *step, const task *task, weir_rows output)
{
    strip strip = {.rows[WEIR_OUTPUT] = output};
    for (size_t port = 0; port < step->input_count; port++) {
        weir_rows *rows = &strip.rows[port];
        const weir_shape *input = &task->passage.seen[port];
        *rows = output;
        if (step->map && operator_of(step->map)->map.halo)
            operator_of(step->map)->map.halo(step->map, input, &task->passage.result, rows);
        rows->first = MAX(MIN(rows->first, (int32_t)input->height - 1), 0);
        rows->end = MAX(MIN(rows->end, (int32_t)input->height), rows->first + 1);
    }
    return strip;
}

static weir_frame strip_frame(const task *task, const strip *strip, size_t port)
{
    weir_frame frame = frame_of(item_at(task, port));
    frame.offset = 0;
    if (!strip->whole) {
        frame.y = (uint32_t)strip->rows[port].first;
        frame.height = (uint32_t)strip->rows[port].end - frame.y;
        frame.length = (uint64_t)frame.height * frame.stride;
    }
    return frame;
}

static bool fits(const step *step, const task *task, const strip *strip)
{
    for (size_t port = 0; port <= WEIR_OUTPUT; port++)
        if (uses_port(step, port) &&
            strip_frame(task, strip, port).length > step->place.device->info.max_buffer)
            return false;
    return true;
}

/* Where a frame's rows lie in the whole item on the host. */
static uint8_t *host_rows(const weir_item *item, const weir_frame *frame)
{
    return item->buffer->host + item->offset + (size_t)frame->y * frame->stride;
}

static weir_status run_strip(job *job, step *step, task *task, const strip *strip,
                             port_buffers *buffers, weir_error *error)
{
    device *device = step->place.device;
    for (size_t port = 0; port <= WEIR_OUTPUT; port++) {
        const weir_frame *frame = &task->frames[port];
        if (port == WEIR_OUTPUT || uses_port(step, port))
            task->frames[port] = strip_frame(task, strip, port);
        if (!uses_port(step, port))
            continue;
        buffer *buffer = buffers->at[port] = job_buffer(job, frame->length);
        if (!buffer)
            return weir_no_memory(error);
        if (port == WEIR_OUTPUT) {
            buffer->on_devices = device_bit(device);
            continue;
        }
        TRY(buffer_reserve_host(buffer, device, error));
        if (frame->length)
            memcpy(buffer->host, host_rows(item_at(task, port), frame), frame->length);
        buffer->on_host = true;
        TRY(buffer_to_device(job, buffer, device, error));
    }
    task->launched = false;
    TRY(launch_tasks(job, step, task, 1, buffers, error));

    buffer *output = buffers->at[WEIR_OUTPUT];
    TRY(buffer_to_host(job, output, error));
    TRY(job_finish(job, error));
    if (output)
        memcpy(host_rows(task->output, &task->frames[WEIR_OUTPUT]), output->host, output->size);
    return WEIR_OK;
}

static weir_status run_and_release(job *job, step *step, task *task, const strip *strip,
                                   weir_error *error)
{
    port_buffers buffers = {0};
    weir_status status = run_strip(job, step, task, strip, &buffers, error);
    for (size_t port = 0; port <= WEIR_OUTPUT; port++)
        buffer_release(buffers.at[port]);
    return status;
}

static weir_status too_large(const step *step, weir_error *error)
{
    const weir_device_info *device = &step->place.device->info;
    return weir_fail(
        error, WEIR_FAILED, "too large for [%s] on %s, whose largest buffer is %llu bytes",
        weir_stage_name(step_stage(step)), device->name, (unsigned long long)device->max_buffer);
}

weir_status launch_in_strips(job *job, step *step, task *task, weir_error *error)
{
    strip next = {.whole = true};
    if (fits(step, task, &next))
        return run_and_release(job, step, task, &next, error);
    if (!can_split(step, task))
        return too_large(step, error);

    int32_t height = (int32_t)task->output->shape.height, rows = height;
    for (int32_t first = 0; first < height && !task->match.input->failed;) {
        next = strip_for(step, task, (weir_rows){first, MIN(first + rows, height)});
        if (fits(step, task, &next)) {
            TRY(run_and_release(job, step, task, &next, error));
            first += rows;
        } else if (rows > 1) {
            rows = rows * 3 / 4;
        } else {
            return too_large(step, error);
        }
    }
    return WEIR_OK;
}
