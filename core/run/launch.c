/* From tasks to launches: grouping by format, the descriptor table, and what kernels add. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "run/work.h"

weir_frame frame_of(const weir_item *item)
{
    const weir_shape *shape = &item->shape;
    weir_frame frame = {
        .offset = item->offset, .length = weir_shape_size(shape), .input = item->input};
    if (shape->payload == WEIR_IMAGE) {
        frame.stride = (uint32_t)weir_shape_stride(shape);
        frame.width = shape->width;
        frame.height = shape->height;
    } else if (shape->payload == WEIR_TENSOR && frame.length) {
        frame.height = shape->rank ? (uint32_t)shape->dimensions[0] : 1;
        frame.stride = (uint32_t)(frame.length / MAX(frame.height, 1));
        frame.width = frame.stride / (uint32_t)weir_sample_size(shape->sample);
    }
    frame.full_width = frame.width;
    frame.full_height = frame.height;
    return frame;
}

static weir_status enqueue_pointwise(weir_work *work)
{
    kernel_layout layout = step_layout(work->job->plan, work->step);
    weir_grid grid = {.groups = {0, work->count}, .group_size = {layout.group_size}};
    for (size_t i = 0; i < work->count; i++) {
        const weir_frame *frame = &work->tasks[i]->frames[OUTPUT_PORT];
        size_t pixels = (size_t)frame->width * frame->height;
        size_t groups = divide_up(pixels, (size_t)layout.span * layout.group_size);
        grid.groups[0] = MAX(grid.groups[0], groups);
    }
    return weir_work_launch(work, "pointwise", &grid, WEIR_NO_ARGS);
}

static weir_status enqueue_map(weir_work *work)
{
    uint32_t group_size = step_layout(work->job->plan, work->step).group_size;
    weir_grid grid = weir_work_tiles(work, WEIR_OUTPUT, MAP_TILE_WIDTH, 1, group_size);
    return weir_work_launch(work, "map", &grid, WEIR_NO_ARGS);
}

static weir_enqueue choose_enqueue(const step *step, const weir_codec *codec)
{
    if (codec)
        return step_device_form(step, codec);
    if (step->place.native)
        return step->place.native;
    if (!step->map)
        return enqueue_pointwise;
    return step->place.form->enqueue ? step->place.form->enqueue : enqueue_map;
}

/* False if the kernel claims more than it was given room for. */
static bool refine(weir_item *item, const weir_frame *frame)
{
    weir_shape shape = item->shape;
    if (shape.payload == WEIR_IMAGE) {
        shape.width = frame->width;
        shape.height = frame->height;
    } else if (shape.payload == WEIR_TENSOR) {
        shape.dimensions[0] = frame->height;
    } else {
        shape.length = frame->length;
    }
    bool packed = shape.payload != WEIR_IMAGE || frame->stride == weir_shape_stride(&shape);
    if (!packed || weir_shape_size(&shape) > weir_shape_size(&item->shape))
        return false;
    item->shape = shape;
    return true;
}

static void apply_frame(weir_work *work, const weir_map *map, size_t index, const weir_frame *frame)
{
    if (!map) {
        work->tasks[index]->declined |= frame->status != 0;
        return;
    }
    const char *const *failure = map->failures;
    for (uint32_t i = 1; i < frame->status && failure && *failure; i++)
        failure++;
    if (frame->status && failure && *failure)
        weir_work_fail(work, index, "%s", *failure);
    else if (frame->status)
        weir_work_fail(work, index, "a kernel set status %u", frame->status);
    else if (map->refines && !refine(work->tasks[index]->output, frame))
        weir_work_fail(work, index, "a kernel left a shape that is empty, padded or too large");
}

static weir_status bind(weir_work *work, weir_frame *table, size_t table_bytes)
{
    const step *step = work->step;
    TRY(work_resume(work));
    for (size_t port = 0; port <= OUTPUT_PORT; port++)
        if (work->buffers->at[port])
            TRY(buffer_memory(work->buffers->at[port], work->device, &work->memories[port],
                              work->error));
    weir_frame *next = table;
    for (size_t i = 0; i < work->count; i++) {
        next = mempcpy(next, work->tasks[i]->frames, step->input_count * sizeof *next);
        *next++ = work->tasks[i]->frames[OUTPUT_PORT];
    }
    work->frames = weir_work_upload(work, table, table_bytes);
    if (step->tables)
        work->tables = weir_work_constant(work, step->tables, step->table_count * sizeof(float));
    return work->status;
}

static weir_status perform(weir_work *work, const signature *signature, weir_frame *table)
{
    step *step = work->step;
    size_t frames_each = step->input_count + 1;
    size_t table_bytes = work->count * frames_each * sizeof *table;
    if (!step->place.native)
        TRY(step_program(work->job->plan, step, signature, &work->program, work->error));
    if (signature->codec && work->job->place == 0) /* no warm-up knows which codecs to build */
        tally_startup(work->job->run);
    TRY(bind(work, table, table_bytes));
    const task *first = work->tasks[0];
    if (step_survey(step) && !first->surveyed)
        TRY(step_survey(step)(work));
    if (!first->surveying)
        TRY(choose_enqueue(step, signature->codec)(work));
    TRY(work->status);

    const weir_map *map = step->map ? &operator_of(step->map)->map : NULL;
    if (step->kind != STEP_DECODE && !(map && (map->failures || map->refines)))
        return WEIR_OK;
    TRY(weir_work_read(work, work->frames, 0, table, table_bytes));
    for (size_t i = 0; i < work->count; i++)
        apply_frame(work, map, i, &table[(i + 1) * frames_each - 1]);
    return WEIR_OK;
}

static weir_status launch_group(weir_work *work, const signature *signature)
{
    weir_frame *table = calloc(work->count + 1, (work->step->input_count + 1) * sizeof *table);
    weir_status status = table ? perform(work, signature, table) : weir_no_memory(work->error);
    free(table);
    work_release(work);
    /* After a read-back there is nothing to wait for, and this only frees the memory. */
    if (status == WEIR_OK && !work->job->pending)
        status = job_finish(work->job, work->error);

    bool declined = signature->codec && (status == WEIR_DROPPED || status == WEIR_FAILED);
    for (size_t i = 0; i < work->count; i++) {
        task *task = work->tasks[i];
        task->declined |= declined;
        task->match.input->devices |= task->declined ? 0 : device_bit(work->device);
        TRY(absorb(task->match.input, step_stage(work->step), declined ? WEIR_OK : status,
                   work->error));
    }
    return WEIR_OK;
}

weir_status launch_tasks(job *job, step *step, task *tasks, size_t count,
                         const port_buffers *buffers, weir_error *error)
{
    task **group = calloc(count + 1, sizeof(task *));
    weir_status status = group ? WEIR_OK : weir_no_memory(error);
    for (task *first = tasks; first < tasks + count && status == WEIR_OK; first++) {
        if (first->launched)
            continue;
        signature wanted = signature_of(step, &first->passage, first->codec);
        weir_work work = {job, step, step->place.device, group, .buffers = buffers, .error = error};
        for (task *task = first; task < tasks + count && work.count < LARGEST_BATCH; task++) {
            signature own = signature_of(step, &task->passage, task->codec);
            if (!task->launched && same_signature(&own, &wanted)) {
                task->launched = true;
                group[work.count++] = task;
            }
        }
        status = launch_group(&work, &wanted);
    }
    free(group);
    return status;
}
