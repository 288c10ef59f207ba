/* The memory that lasts as long as a weir_work, and transfers to and from it. */
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "run/work.h"

/* Pinning even a page takes a millisecond, and drivers send this much along with the command. */
enum {
    LEAST_TO_PIN = 48 << 10
};

static weir_status add_temporary(weir_work *work, size_t bytes, buffer **added)
{
    if (bytes > MAX(work->device->info.max_buffer, SMALL_TABLE))
        return weir_fail(work->error, WEIR_FAILED,
                         "needs a buffer of %zu bytes, more than %s allows", bytes,
                         work->device->info.name);
    *added = job_buffer(work->job, bytes);
    buffer **slot = *added ? APPEND(work->temporaries, work->temporary_count) : NULL;
    if (!slot) {
        buffer_release(*added);
        return weir_no_memory(work->error);
    }
    *slot = *added;
    return job_hold(work->job, *added, work->error);
}

static weir_status add_pinned(weir_work *work, size_t bytes, buffer **added)
{
    TRY(add_temporary(work, bytes, added));
    (*added)->on_host = true;
    return buffer_reserve_host(*added, work->device, work->error);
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
    buffer *added = NULL;
    if (work->status == WEIR_OK)
        work->status = add_pinned(work, bytes, &added);
    return added && work->status == WEIR_OK ? added->host : NULL;
}

weir_memory *weir_work_scratch(weir_work *work, size_t bytes)
{
    buffer *added = NULL;
    weir_memory *memory = NULL;
    if (work->status == WEIR_OK)
        work->status = add_temporary(work, bytes, &added);
    if (work->status == WEIR_OK)
        work->status = buffer_memory(added, work->device, &memory, work->error);
    return memory;
}

static weir_status upload(weir_work *work, const void *data, size_t bytes, weir_memory **memory)
{
    buffer *from = find_pinned(work, data);
    if (!from || from->host != data) {
        TRY(add_temporary(work, bytes, &from));
        TRY(buffer_reserve_host(from, bytes < LEAST_TO_PIN ? NULL : work->device, work->error));
        if (bytes)
            memcpy(from->host, data, bytes);
    }
    TRY(buffer_memory(from, work->device, memory, work->error));
    return job_upload(work->job, *memory, 0, from->host, bytes, work->error);
}

weir_memory *weir_work_upload(weir_work *work, const void *data, size_t bytes)
{
    weir_memory *memory = NULL;
    if (work->status == WEIR_OK)
        work->status = upload(work, data, bytes, &memory);
    return memory;
}

/* Given other memory than pinned, a GPU's driver would wait by spinning as the read is enqueued. */
static weir_status read_back(weir_work *work, weir_memory *from, size_t offset, void *to,
                             size_t bytes)
{
    buffer *landing = NULL;
    if (!work->device->info.zero_copy && !find_pinned(work, to))
        TRY(add_pinned(work, bytes, &landing));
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
