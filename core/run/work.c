/* What an operator or a codec can do with a weir_work. */
#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "run/work.h"

enum {
    MOST_ARGS = 64
};

static size_t place_of(size_t port)
{
    return port == WEIR_OUTPUT ? OUTPUT_PORT : port;
}

weir_stage *weir_work_stage(const weir_work *work)
{
    return step_stage(work->step);
}

const weir_device_info *weir_work_device(const weir_work *work)
{
    return &work->device->info;
}

int64_t weir_work_tunable(const weir_work *work, const char *key)
{
    return plan_setting(work->job->plan, step_stage(work->step), key)->integer;
}

size_t weir_work_count(const weir_work *work)
{
    return work->count;
}

const weir_item *weir_work_input(const weir_work *work, size_t index, size_t port)
{
    return work->tasks[index]->match.items[port];
}

weir_item *weir_work_output(weir_work *work, size_t index)
{
    return work->tasks[index]->output;
}

const weir_shape *weir_work_shape(const weir_work *work, size_t index, size_t port)
{
    const passage *passage = &work->tasks[index]->passage;
    return port == WEIR_OUTPUT ? &passage->result : &passage->seen[port];
}

const weir_frame *weir_work_frame(const weir_work *work, size_t index, size_t port)
{
    return &work->tasks[index]->frames[place_of(port)];
}

const weir_encoding *weir_work_encoding(const weir_work *work, size_t index)
{
    return &work->tasks[index]->encoding;
}

weir_memory *weir_work_memory(const weir_work *work, size_t port)
{
    return work->memories[place_of(port)];
}

void *weir_work_native(const weir_work *work, weir_handle kind, weir_memory *memory)
{
    void *objects[] = {
        [WEIR_HANDLE_CONTEXT] = work->device->context,
        [WEIR_HANDLE_QUEUE] = job_queue(work->job),
        [WEIR_HANDLE_MEMORY] = memory,
    };
    const weir_driver *driver = work->device->driver;
    bool known = driver->native && (size_t)kind < LENGTH(objects) && objects[kind];
    return known ? driver->native(kind, objects[kind]) : NULL;
}

weir_error *weir_work_error(weir_work *work)
{
    return work->error;
}

void *weir_work_notes(weir_work *work, size_t index, size_t bytes)
{
    task *task = work->tasks[index];
    if (!task->notes && !(task->notes = calloc(1, bytes)))
        work->status = weir_no_memory(work->error);
    return task->notes;
}

weir_status work_resume(weir_work *work)
{
    TRY(job_use_device(work->job, work->device, work->error));
    for (size_t port = 0; port <= OUTPUT_PORT; port++)
        if (work->buffers->at[port])
            TRY(job_hold(work->job, work->buffers->at[port], work->error));
    for (size_t i = 0; i < work->temporary_count; i++)
        TRY(job_hold(work->job, work->temporaries[i], work->error));
    return WEIR_OK;
}

static weir_status launch(weir_work *work, const char *kernel, const weir_grid *grid,
                          const weir_arg *args, size_t count)
{
    weir_arg all[3 + WEIR_MAX_PORTS + MOST_ARGS] = {
        WEIR_MEMORY_ARG(work->frames),
        WEIR_MEMORY_ARG(work->tables),
        WEIR_MEMORY_ARG(work->memories[OUTPUT_PORT]),
    };
    if (!work->program || count > MOST_ARGS)
        return weir_fail(work->error, WEIR_FATAL, "[%s] launches %s with %s",
                         weir_stage_name(step_stage(work->step)), kernel,
                         work->program ? "too many arguments" : "no program");
    size_t total = work->count ? 3 : 0; /* without items there is no BATCH */
    for (size_t port = 0; port < work->step->input_count && work->count; port++)
        all[total++] = WEIR_MEMORY_ARG(work->memories[port]);
    for (size_t i = 0; i < count; i++)
        all[total++] = args[i];

    weir_grid whole = *grid;
    for (size_t i = 0; i < LENGTH(whole.groups); i++) {
        whole.group_size[i] = MAX(whole.group_size[i], 1);
        whole.groups[i] = MAX(whole.groups[i], i > 0);
    }
    if (!whole.groups[0])
        return WEIR_OK;
    job *job = work->job;
    TRY(job_keep_pace(job, work->error));
    job->launches++;
    job->run->totals.launches++;
    weir_event **event = job_time_kernel(job, work->step, kernel);
    return device_blame(work->device,
                        work->device->driver->launch(job_queue(job), work->program, kernel, &whole,
                                                     all, total, event, work->error),
                        work->error);
}

weir_status weir_work_launch(weir_work *work, const char *kernel, const weir_grid *grid,
                             const weir_arg *args, size_t count)
{
    if (work->status == WEIR_OK)
        work->status = launch(work, kernel, grid, args, count);
    return work->status;
}

weir_grid weir_work_tiles(const weir_work *work, size_t port, uint32_t tile_width,
                          uint32_t tile_height, size_t group_size)
{
    weir_grid grid = {.groups = {0, work->count}, .group_size = {group_size}};
    for (size_t i = 0; i < work->count; i++) {
        const weir_frame *frame = weir_work_frame(work, i, port);
        size_t tiles = divide_up(frame->width, tile_width) * divide_up(frame->height, tile_height);
        grid.groups[0] = MAX(grid.groups[0], tiles);
    }
    return grid;
}

void weir_work_fail(weir_work *work, size_t index, const char *format, ...)
{
    weir_error error;
    va_list arguments;
    va_start(arguments, format);
    fail_with(&error, WEIR_FAILED, format, arguments);
    va_end(arguments);
    absorb(work->tasks[index]->match.input, step_stage(work->step), WEIR_FAILED, &error);
}

void weir_work_decline(weir_work *work, size_t index)
{
    work->tasks[index]->declined = true;
}
