/* Running one item through a kernel step in pieces that fit the device's largest buffer. */
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "run/work.h"

/* The region of each input, and at OUTPUT_PORT that of the output. */
typedef struct strip {
    weir_region regions[OUTPUT_PORT + 1];
    bool whole; /* then the payloads need not be images */
} strip;

static const weir_item *item_at(const task *task, size_t port)
{
    return port == OUTPUT_PORT ? task->output : task->match.items[port];
}

static bool uses_port(const step *step, size_t port)
{
    if (port == OUTPUT_PORT)
        return !(step->map && operator_of(step->map)->map.passes);
    return port < step->input_count;
}

static bool can_split(const step *step, const task *task)
{
    for (size_t port = 0; port <= OUTPUT_PORT; port++)
        if (uses_port(step, port) && item_at(task, port)->shape.payload != WEIR_IMAGE)
            return false;
    if (!step->map || step->map->op->role == ROLE_POINTWISE)
        return true;
    const weir_map *map = &operator_of(step->map)->map;
    return map->halo && !map->refines;
}

/* To a span of at least one, within 0 to `size`. */
static void clip(int32_t *first, int32_t *end, uint32_t size)
{
    *first = MAX(MIN(*first, (int32_t)size - 1), 0);
    *end = MAX(MIN(*end, (int32_t)size), *first + 1);
}

static strip strip_for(const step *step, const task *task, weir_region output)
{
    strip strip = {.regions[OUTPUT_PORT] = output};
    for (size_t port = 0; port < step->input_count; port++) {
        weir_region *region = &strip.regions[port];
        const weir_shape *input = &task->passage.seen[port];
        weir_query query = {sizeof query, port, item_at(task, port), input, &task->passage.result};
        *region = output;
        if (step->map && operator_of(step->map)->map.halo)
            operator_of(step->map)->map.halo(step->map, &query, region);
        clip(&region->left, &region->right, input->width);
        clip(&region->top, &region->bottom, input->height);
    }
    return strip;
}

static weir_frame strip_frame(const task *task, const strip *strip, size_t port)
{
    weir_frame frame = frame_of(item_at(task, port));
    const weir_region *region = &strip->regions[port];
    frame.offset = 0;
    if (!strip->whole) {
        frame.x = (uint32_t)region->left;
        frame.y = (uint32_t)region->top;
        frame.width = (uint32_t)region->right - frame.x;
        frame.height = (uint32_t)region->bottom - frame.y;
        frame.stride = frame.stride / frame.full_width * frame.width;
        frame.length = (uint64_t)frame.height * frame.stride;
    }
    return frame;
}

static bool fits(const job *job, const step *step, const task *task, const strip *strip)
{
    for (size_t port = 0; port <= OUTPUT_PORT; port++)
        if (uses_port(step, port) &&
            strip_frame(task, strip, port).length > largest_buffer(job, step->place.device))
            return false;
    return true;
}

/* Copies what a frame covers of a whole item on the host. */
static void cut_out(uint8_t *to, const weir_item *item, const weir_frame *frame)
{
    const uint8_t *from = weir_item_data(item);
    if (item->shape.payload != WEIR_IMAGE) {
        if (frame->length)
            memcpy(to, from, frame->length);
        return;
    }
    size_t stride = weir_shape_stride(&item->shape);
    from += frame->y * stride + frame->x * (stride / item->shape.width);
    for (size_t y = 0; y < frame->height; y++)
        memcpy(to + y * frame->stride, from + y * stride, frame->stride);
}

/* The reverse, for the output. */
static void paste(weir_item *item, const uint8_t *from, const weir_frame *frame)
{
    uint8_t *to = item->buffer->host + item->offset;
    if (frame->width == frame->full_width) {
        memcpy(to + (size_t)frame->y * frame->stride, from, frame->length);
        return;
    }
    size_t stride = weir_shape_stride(&item->shape);
    to += frame->y * stride + frame->x * (stride / item->shape.width);
    for (size_t y = 0; y < frame->height; y++)
        memcpy(to + y * stride, from + y * frame->stride, frame->stride);
}

static weir_status run_strip(job *job, step *step, task *task, const strip *strip,
                             port_buffers *buffers, weir_error *error)
{
    device *device = step->place.device;
    for (size_t port = 0; port <= OUTPUT_PORT; port++) {
        const weir_frame *frame = &task->frames[port];
        if (port == OUTPUT_PORT || uses_port(step, port))
            task->frames[port] = strip_frame(task, strip, port);
        if (!uses_port(step, port))
            continue;
        buffer *buffer = buffers->at[port] = job_buffer(job, frame->length);
        if (!buffer)
            return weir_no_memory(error);
        if (port == OUTPUT_PORT) {
            buffer->on_devices = device_bit(device);
            continue;
        }
        TRY(buffer_reserve_host(buffer, device, error));
        cut_out(buffer->host, item_at(task, port), frame);
        buffer->on_host = true;
        TRY(buffer_to_device(job, buffer, device, error));
    }
    task->launched = false;
    TRY(launch_tasks(job, step, task, 1, buffers, error));

    buffer *output = task->surveying ? NULL : buffers->at[OUTPUT_PORT];
    TRY(buffer_to_host(job, output, error));
    TRY(job_finish(job, error));
    if (output)
        paste(task->output, output->host, &task->frames[OUTPUT_PORT]);
    return WEIR_OK;
}

static weir_status run_and_release(job *job, step *step, task *task, const strip *strip,
                                   weir_error *error)
{
    port_buffers buffers = {0};
    weir_status status = run_strip(job, step, task, strip, &buffers, error);
    for (size_t port = 0; port <= OUTPUT_PORT; port++)
        buffer_release(buffers.at[port]);
    return status;
}

static weir_status too_large(job *job, const step *step, weir_error *error)
{
    const device *device = step->place.device;
    const char *name = weir_stage_name(step_stage(step));
    if (job->largest_buffer >= device->info.max_buffer)
        return weir_fail(error, WEIR_FAILED,
                         "too large for [%s] on %s, whose largest buffer is %llu bytes", name,
                         device->info.name, (unsigned long long)device->info.max_buffer);
    job->largest_buffer = 0; /* a lower limit would be of no use */
    weir_fail(error, WEIR_FATAL, "too little memory is free for [%s]", name);
    error->reason = WEIR_REASON_NO_MEMORY;
    return device_blame(device, WEIR_FATAL, error);
}

static int32_t height_of(const weir_region *region)
{
    return region->bottom - region->top;
}

/* Narrower pieces are for where one row is too much, and for where a row of the output crosses rows
 * of the input, as in a rotation: a thin strip would then need as much input as a square. */
static bool should_narrow(const job *job, const step *step, const task *task, weir_region piece)
{
    if (!uses_port(step, OUTPUT_PORT) || step_survey(step) ||
        piece.right - piece.left <= height_of(&piece))
        return false;
    int32_t x = (piece.left + piece.right) / 2, y = (piece.top + piece.bottom) / 2;
    strip row = strip_for(step, task, (weir_region){piece.left, y, piece.right, y + 1});
    strip dot = strip_for(step, task, (weir_region){x, y, x + 1, y + 1});
    return !fits(job, step, task, &row) || height_of(row.regions) > height_of(dot.regions);
}

/* Halves a piece of the output until its parts fit. */
static weir_status cover(job *job, step *step, task *task, weir_region piece, weir_error *error)
{
    if (task->match.input->failed)
        return WEIR_OK;
    strip strip = strip_for(step, task, piece);
    if (fits(job, step, task, &strip))
        return run_and_release(job, step, task, &strip, error);
    weir_region rest = piece;
    if (should_narrow(job, step, task, piece))
        piece.right = rest.left = (piece.left + piece.right) / 2;
    else if (height_of(&piece) > 1)
        piece.bottom = rest.top = (piece.top + piece.bottom) / 2;
    else
        return too_large(job, step, error);
    TRY(cover(job, step, task, piece, error));
    return cover(job, step, task, rest, error);
}

weir_status launch_in_strips(job *job, step *step, task *task, weir_error *error)
{
    strip whole = {.whole = true};
    if (fits(job, step, task, &whole))
        return run_and_release(job, step, task, &whole, error);
    if (!can_split(step, task))
        return too_large(job, step, error);
    weir_region all = {0, 0, (int32_t)task->output->shape.width,
                       (int32_t)task->output->shape.height};
    if (step_survey(step)) {
        task->surveying = true;
        TRY(cover(job, step, task, all, error));
        task->surveying = false;
        task->surveyed = true;
    }
    return cover(job, step, task, all, error);
}
