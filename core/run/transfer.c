/* Moving buffers to the memory where they are needed. */
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "host/engine.h"
#include "run/transfer.h"

buffer *job_buffer(const job *job, size_t size)
{
    buffer *buffer = buffer_new(job->run->engine, size);
    if (buffer)
        buffer->job = job->id;
    return buffer;
}

void place_item(buffer *buffer, weir_item *item, const weir_shape *shape)
{
    size_t offset = round_up(buffer->size, ITEM_ALIGNMENT);
    buffer->size = offset + weir_shape_size(shape);
    item_set_payload(item, shape, buffer, offset);
}

weir_status reserve_pixels(buffer *buffer, device *near, const weir_shape *image, weir_error *error)
{
    weir_status status = buffer_reserve_host(buffer, near, error);
    if (status == WEIR_OK || error->reason != WEIR_REASON_NO_MEMORY)
        return status;
    return weir_fail(error, WEIR_FAILED, "there is not memory enough for %ux%u pixels",
                     image->width, image->height);
}

/* Fills the host's side of `to` with a part of `from`, which is on a device. */
static weir_status download(job *job, buffer *to, buffer *from, size_t offset, weir_error *error)
{
    device *device = buffer_holder(from);
    weir_memory *memory;
    TRY(job_use_device(job, device, error));
    TRY(job_hold(job, from, error));
    TRY(job_hold(job, to, error));
    TRY(buffer_reserve_host(to, device, error));
    TRY(buffer_memory(from, device, &memory, error));
    TRY(job_download(job, to->host, memory, offset, to->size, error));
    to->on_host = true;
    return WEIR_OK;
}

weir_status buffer_to_host(job *job, buffer *buffer, weir_error *error)
{
    return !buffer || buffer->on_host ? WEIR_OK : download(job, buffer, buffer, 0, error);
}

weir_status item_to_host(job *job, weir_item *item, weir_error *error)
{
    if (item->buffer->host)
        return buffer_to_host(job, item->buffer, error);
    buffer *own = job_buffer(job, weir_shape_size(&item->shape));
    weir_status status =
        own ? download(job, own, item->buffer, item->offset, error) : weir_no_memory(error);
    if (status == WEIR_OK)
        item_set_payload(item, &item->shape, own, 0);
    buffer_release(own);
    return status;
}

/* WEIR_DROPPED if the two devices cannot copy directly. */
static weir_status copy_from_peer(job *job, buffer *buffer, device *to, weir_error *error)
{
    device *from = buffer_holder(buffer);
    if (from->driver != to->driver || !to->driver->copy_from_peer || from->info.zero_copy ||
        to->info.zero_copy)
        return WEIR_DROPPED;
    weir_memory *source, *target;
    TRY(job_use_device(job, to, error));
    TRY(job_hold(job, buffer, error));
    TRY(buffer_memory(buffer, from, &source, error));
    TRY(buffer_memory(buffer, to, &target, error));
    weir_event **event = job_time(job, "peer copy");
    TRY(device_blame(
        to, to->driver->copy_from_peer(job_queue(job), target, source, buffer->size, event, error),
        error));
    job->run->totals.bytes_between_devices += buffer->size;
    return WEIR_OK;
}

static weir_status copy_from_host(job *job, buffer *buffer, device *to, weir_error *error)
{
    weir_memory *memory;
    TRY(buffer_to_host(job, buffer, error));
    TRY(job_use_device(job, to, error));
    TRY(job_hold(job, buffer, error));
    TRY(buffer_memory(buffer, to, &memory, error));
    return job_upload(job, memory, 0, buffer->host, buffer->size, error);
}

weir_status buffer_to_device(job *job, buffer *buffer, device *device, weir_error *error)
{
    if (buffer->on_devices & device_bit(device))
        return WEIR_OK;
    weir_status status =
        buffer->on_host ? WEIR_DROPPED : copy_from_peer(job, buffer, device, error);
    if (status == WEIR_DROPPED)
        status = copy_from_host(job, buffer, device, error);
    if (status == WEIR_OK)
        buffer->on_devices |= device_bit(device);
    return status;
}

weir_status batch_to_host(job *job, batch *batch, weir_error *error)
{
    for (const slot *slot = batch->slots; slot < batch->slots + batch->count; slot++)
        if (is_live(slot))
            TRY(buffer_to_host(job, slot->item->buffer, error));
    return WEIR_OK;
}

weir_status step_inputs_to_host(job *job, const step *step, weir_error *error)
{
    if (operator_of(step->stages[0])->ports.fields_only)
        return WEIR_OK;
    for (size_t port = 0; port < step->input_count; port++)
        TRY(batch_to_host(job, &job->batches[step->inputs[port]], error));
    return job_finish(job, error);
}

/* The buffer that holds every live item, if this job may move it. Otherwise NULL, and `size` is
 * that of one that would. */
static buffer *common_buffer(const job *job, const batch *batch, size_t *size)
{
    buffer *common = NULL;
    bool shared = true;
    *size = 0;
    for (const slot *slot = batch->slots; slot < batch->slots + batch->count; slot++) {
        if (!is_live(slot))
            continue;
        buffer *own = slot->item->buffer;
        shared &= own && own->job == job->id && (!common || common == own);
        common = own;
        *size = round_up(*size, ITEM_ALIGNMENT) + weir_shape_size(&slot->item->shape);
    }
    if (!shared || !common)
        return NULL;
    *size = common->size;
    return common;
}

uint64_t largest_buffer(const job *job, const device *device)
{
    return MIN(device->info.max_buffer, job->largest_buffer);
}

bool batch_fits(const job *job, const batch *batch, const device *device)
{
    size_t size;
    common_buffer(job, batch, &size);
    return size <= largest_buffer(job, device);
}

static weir_status pack(job *job, batch *batch, buffer *packed, device *near, weir_error *error)
{
    TRY(batch_to_host(job, batch, error));
    TRY(job_finish(job, error));
    TRY(buffer_reserve_host(packed, near, error));
    packed->size = 0;
    packed->on_host = true;
    for (const slot *slot = batch->slots; slot < batch->slots + batch->count; slot++) {
        if (!is_live(slot))
            continue;
        weir_item *item = slot->item;
        const void *data = weir_item_data(item);
        buffer *old = buffer_share(item->buffer);
        place_item(packed, item, &item->shape);
        if (data)
            memcpy(packed->host + item->offset, data, weir_shape_size(&item->shape));
        buffer_release(old);
    }
    return WEIR_OK;
}

/* Spares a batch of one item the copy. Not an image, which pointwise stages change in place. */
static bool borrow(batch *batch, buffer *packed, const device *near)
{
    const slot *only = batch->slots;
    while (!is_live(only))
        only++;
    weir_item *item = only->item;
    if (!(item->shape.payload & (WEIR_TABLE | WEIR_TENSOR)) || item->offset ||
        !buffer_borrow(packed, item->buffer, near))
        return false;
    item_set_payload(item, &item->shape, packed, 0);
    return true;
}

weir_status batch_to_device(job *job, batch *batch, device *device, buffer **packed,
                            weir_error *error)
{
    size_t size, live = 0;
    for (size_t i = 0; i < batch->count; i++)
        live += is_live(&batch->slots[i]);
    *packed = common_buffer(job, batch, &size);
    if (!*packed && live) {
        buffer *fresh = job_buffer(job, size);
        if (!fresh)
            return weir_no_memory(error);
        bool borrowed = live == 1 && borrow(batch, fresh, device);
        weir_status status = borrowed ? WEIR_OK : pack(job, batch, fresh, device, error);
        buffer_release(fresh);
        TRY(status);
        *packed = common_buffer(job, batch, &size);
    }
    return *packed ? buffer_to_device(job, *packed, device, error) : WEIR_OK;
}
