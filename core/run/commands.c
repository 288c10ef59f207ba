/* A job's queue on a device, and what must last until its commands have run. */
#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "run/transfer.h"

enum {
    WORTH_A_WAIT = 16 << 20
}; /* bytes */

weir_status job_use_device(job *job, device *device, weir_error *error)
{
    if (job->queue && job->device == device)
        return WEIR_OK;
    TRY(job_finish(job, error));
    weir_queue *queue;
    TRY(device_take_queue(device, job->run->timed, &queue, error));
    job->device = device;
    job->queue = queue;
    return WEIR_OK;
}

weir_queue *job_queue(job *job)
{
    job->pending = job->queue;
    return job->queue;
}

weir_status job_hold(job *job, buffer *held, weir_error *error)
{
    if (held->held)
        return WEIR_OK;
    buffer **slot = APPEND(job->held, job->held_count);
    if (!slot)
        return weir_no_memory(error);
    *slot = buffer_share(held);
    held->held = true;
    return WEIR_OK;
}

bool job_holds_much(const job *job)
{
    size_t bytes = 0;
    for (size_t i = 0; i < job->held_count; i++)
        if (job->held[i]->references == 1)
            bytes += job->held[i]->size;
    return bytes >= WORTH_A_WAIT;
}

static weir_event **add_timing(job *job, const char *what, const step *step, const char *kernel)
{
    timing *added = job->run->timed ? APPEND(job->timings, job->timing_count) : NULL;
    if (!added)
        return NULL;
    *added = (timing){.what = what, .step = step, .enqueued = now()};
    snprintf(added->kernel, sizeof added->kernel, "%s", kernel);
    return &added->event;
}

weir_event **job_time(job *job, const char *what)
{
    return add_timing(job, what, NULL, "");
}

weir_event **job_time_kernel(job *job, const step *step, const char *kernel)
{
    return add_timing(job, "kernel", step, kernel);
}

static void collect_timings(job *job, bool completed)
{
    const weir_driver *driver = job->device->driver;
    for (const timing *timing = job->timings; timing < job->timings + job->timing_count; timing++) {
        double start, end;
        if (!timing->event)
            continue;
        if (completed && driver->time_event(timing->event, &start, &end)) {
            tally_device_seconds(job->run, timing->step, job->device, end - start);
            trace_command(job->run, timing, job->device, timing->enqueued + start,
                          timing->enqueued + end, job->input_count);
        }
        driver->release_event(timing->event);
    }
    job->timing_count = 0;
}

/* Someone is waiting for this one batch, and a doze would only make it late. */
static bool is_urgent(const job *job)
{
    weir_run *run = job->run;
    pthread_mutex_lock(&run->lock);
    bool alone = run_is_urgent(run);
    pthread_mutex_unlock(&run->lock);
    return alone;
}

weir_status job_wait(job *job, weir_error *error)
{
    if (!job->pending)
        return WEIR_OK;
    device *device = job->device;
    double start = now();
    if (device->driver->hurry && is_urgent(job))
        device->driver->hurry(job->queue);
    lend_permit(job->run);
    weir_status status = device_blame(device, device->driver->finish(job->queue, error), error);
    regain_permit(job->run);
    job->waited += now() - start;
    trace_span(job->run, "wait", NULL, start, now(), job->input_count);
    collect_timings(job, status == WEIR_OK);
    job->pending = false;
    return status;
}

weir_status job_finish(job *job, weir_error *error)
{
    if (!job->queue)
        return WEIR_OK;
    device *device = job->device;
    weir_status status = job_wait(job, error);
    if (status == WEIR_OK)
        device_return_queue(device, job->run->timed, job->queue);
    else
        device->driver->release_queue(job->queue);
    job->queue = NULL;
    while (job->held_count) {
        buffer *buffer = job->held[--job->held_count];
        buffer->held = false;
        buffer_release(buffer);
    }
    return status;
}

weir_status job_upload(job *job, weir_memory *to, size_t offset, const void *from, size_t bytes,
                       weir_error *error)
{
    const device *device = job->device;
    if (!bytes)
        return WEIR_OK;
    bool copies = !device->info.zero_copy;
    job->sent += bytes;
    job->run->totals.bytes_to_device += copies ? bytes : 0;
    weir_event **event = copies ? job_time(job, "upload") : NULL;
    return device_blame(
        device, device->driver->upload(job_queue(job), to, offset, from, bytes, event, error),
        error);
}

weir_status job_download(job *job, void *to, weir_memory *from, size_t offset, size_t bytes,
                         weir_error *error)
{
    const device *device = job->device;
    if (!bytes)
        return WEIR_OK;
    bool copies = !device->info.zero_copy;
    job->fetched += bytes;
    job->run->totals.bytes_from_device += copies ? bytes : 0;
    weir_event **event = copies ? job_time(job, "download") : NULL;
    return device_blame(
        device, device->driver->download(job_queue(job), to, from, offset, bytes, event, error),
        error);
}
