/* The memory that lasts as long as a weir_work, and transfers to and from it. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "run/work.h"

/* Pinning even a page takes a millisecond, and drivers send this much along with the command. */
enum {
    LEAST_TO_PIN = 48 << 10
};

/* This and the next give NULL after an error, which is the work's. */
static buffer *add_temporary(weir_work *work, size_t bytes)
{
    if (work->status == WEIR_OK && bytes > MAX(work->device->info.max_buffer, SMALL_TABLE))
        work->status =
            weir_fail(work->error, WEIR_FAILED, "needs a buffer of %zu bytes, more than %s allows",
                      bytes, work->device->info.name);
    if (work->status != WEIR_OK)
        return NULL;
    buffer *added = job_buffer(work->job, bytes);
    buffer **slot = added ? APPEND(work->temporaries, work->temporary_count) : NULL;
    if (slot)
        *slot = added;
    else
        buffer_release(added);
    work->status = slot ? job_hold(work->job, added, work->error) : weir_no_memory(work->error);
    return slot && work->status == WEIR_OK ? added : NULL;
}

void work_release(weir_work *work)
{
    for (size_t i = 0; i < work->temporary_count; i++)
        buffer_release(work->temporaries[i]);
    free(work->temporaries);
}

static buffer *add_on_host(weir_work *work, size_t bytes, bool pinned)
{
    buffer *added = add_temporary(work, bytes);
    if (added)
        work->status = buffer_reserve_host(added, pinned ? work->device : NULL, work->error);
    return work->status == WEIR_OK ? added : NULL;
}

/* The temporary whose host memory holds that address, or NULL. */
static buffer *find_pinned(const weir_work *work, const void *address)
{
    for (size_t i = 0; i < work->temporary_count; i++) {
        buffer *candidate = work->temporaries[i];
        if (candidate->on_host && (uintptr_t)address - (uintptr_t)candidate->host < candidate->size)
            return candidate;
    }
    return NULL;
}

void *weir_work_pinned(weir_work *work, size_t bytes)
{
    buffer *added = add_on_host(work, bytes, true);
    if (added)
        added->on_host = true;
    return added ? added->host : NULL;
}

static weir_memory *on_device(weir_work *work, buffer *temporary)
{
    weir_memory *memory = NULL;
    if (temporary && work->status == WEIR_OK)
        work->status = buffer_memory(temporary, work->device, &memory, work->error);
    return memory;
}

weir_memory *weir_work_scratch(weir_work *work, size_t bytes)
{
    return on_device(work, add_temporary(work, bytes));
}

weir_memory *weir_work_upload(weir_work *work, const void *data, size_t bytes)
{
    buffer *from = find_pinned(work, data);
    if (!from || from->host != data) {
        if (!(from = add_on_host(work, bytes, bytes >= LEAST_TO_PIN)))
            return NULL;
        if (bytes)
            memcpy(from->host, data, bytes);
    }
    weir_memory *memory = on_device(work, from);
    if (memory)
        work->status = job_upload(work->job, memory, 0, from->host, bytes, work->error);
    return memory;
}

/* Given other memory than pinned, a GPU's driver would wait by spinning as the read is enqueued. */
static weir_status read_back(weir_work *work, weir_memory *from, size_t offset, void *to,
                             size_t bytes)
{
    bool direct = work->device->info.zero_copy || find_pinned(work, to);
    buffer *landing = direct ? NULL : add_on_host(work, bytes, true);
    TRY(work->status);
    TRY(job_download(work->job, landing ? landing->host : to, from, offset, bytes, work->error));
    TRY(job_finish(work->job, work->error));
    if (landing)
        memcpy(to, landing->host, bytes);
    return work_resume(work);
}

weir_status weir_work_read(weir_work *work, weir_memory *from, size_t offset, void *to,
                           size_t bytes)
{
    if (work->status == WEIR_OK)
        work->status = read_back(work, from, offset, to, bytes);
    return work->status;
}

void weir_work_deliver(weir_work *work, size_t index, const void *file, size_t bytes)
{
    buffer *holder = find_pinned(work, file);
    size_t offset = holder ? (size_t)((const uint8_t *)file - holder->host) : 0;
    weir_shape shape = weir_bytes_shape(bytes);
    if (holder && bytes <= holder->size - offset)
        item_set_payload(work->tasks[index]->output, &shape, holder, offset);
    else
        work->status =
            weir_fail(work->error, WEIR_FATAL, "a codec delivers bytes that are not pinned");
}
