/* Data that is sent to each device once a run, such as tables and weights. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "run/work.h"

typedef struct constant {
    struct constant *next;
    const void *data;
    const device *device;
    buffer *buffer;
    weir_memory *memory;
} constant;

/* Other jobs will use it from their own queues, so this waits. It keeps its permit meanwhile: the
 * others may all be waiting for the lock. */
static weir_status send(weir_work *work, constant *made, size_t bytes)
{
    device *device = work->device;
    weir_error *error = work->error;
    if (!(made->buffer = buffer_new(device->engine, bytes)))
        return weir_no_memory(error);
    TRY(buffer_memory(made->buffer, device, &made->memory, error));
    const void *from = made->data;
    if (device->info.zero_copy)
        from = memcpy(made->buffer->host, from, bytes);
    TRY(job_upload(work->job, made->memory, 0, from, bytes, error));
    return device_blame(device, device->driver->finish(work->job->queue, error), error);
}

static weir_status find_or_send(weir_work *work, const void *data, size_t bytes,
                                weir_memory **memory)
{
    weir_run *run = work->job->run;
    constant *found = run->constants;
    while (found && (found->data != data || found->device != work->device))
        found = found->next;
    if (!found) {
        if (!(found = calloc(1, sizeof *found)))
            return weir_no_memory(work->error);
        *found = (constant){run->constants, .data = data, .device = work->device};
        weir_status status = send(work, found, bytes);
        if (status != WEIR_OK) {
            buffer_release(found->buffer);
            free(found);
            return status;
        }
        run->constants = found;
    }
    *memory = found->memory;
    return WEIR_OK;
}

weir_memory *weir_work_constant(weir_work *work, const void *data, size_t bytes)
{
    weir_run *run = work->job->run;
    weir_memory *memory = NULL;
    pthread_mutex_lock(&run->constants_lock);
    if (work->status == WEIR_OK)
        work->status = find_or_send(work, data, bytes, &memory);
    pthread_mutex_unlock(&run->constants_lock);
    return memory;
}

void constants_forget(weir_run *run, const void *data)
{
    pthread_mutex_lock(&run->constants_lock);
    for (constant **at = &run->constants; *at;) {
        constant *next = *at;
        if (data && next->data != data) {
            at = &next->next;
            continue;
        }
        *at = next->next;
        buffer_release(next->buffer);
        free(next);
    }
    pthread_mutex_unlock(&run->constants_lock);
}
