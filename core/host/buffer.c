/* The memory behind a buffer. */
#include <stdlib.h>

#include "base/error.h"
#include "host/buffer.h"
#include "host/engine.h"

buffer *buffer_new(weir_engine *engine, size_t size)
{
    buffer *buffer = calloc(1, sizeof *buffer);
    if (buffer) {
        buffer->references = 1;
        buffer->engine = engine;
        buffer->size = size;
    }
    return buffer;
}

buffer *buffer_share(buffer *buffer)
{
    if (buffer)
        buffer->references++;
    return buffer;
}

void buffer_release(buffer *buffer)
{
    if (!buffer || --buffer->references)
        return;
    if (buffer->lender) {
        buffer->lender->lent = false;
        buffer_release(buffer->lender);
    } else {
        pool_return(buffer->engine, buffer->host_block);
    }
    for (size_t i = 0; i < MAX_DEVICES; i++)
        pool_return(buffer->engine, buffer->device_blocks[i]);
    if (buffer->release)
        buffer->release(buffer->owner);
    free(buffer);
}

weir_status buffer_reserve_host(buffer *buffer, device *near, weir_error *error)
{
    if (buffer->host)
        return WEIR_OK;
    /* While a device is still opening, the first files are decoded into ordinary memory. */
    bool pin = near && near->is_open && !near->info.zero_copy && near->driver->pin &&
               buffer->size <= near->info.max_buffer;
    weir_status status = WEIR_OK;
    if (pin)
        status =
            pool_take(buffer->engine, BLOCK_PINNED, near, buffer->size, &buffer->host_block, error);
    /* Pinned memory is scarcer, and only a matter of speed. A lost device fails its next command.
     */
    if (!pin || status != WEIR_OK)
        status =
            pool_take(buffer->engine, BLOCK_HOST, NULL, buffer->size, &buffer->host_block, error);
    TRY(status);
    buffer->host = buffer->host_block->host;
    return WEIR_OK;
}

bool buffer_borrow(buffer *borrower, buffer *lender, const device *near)
{
    const block *block = lender->host_block;
    if (!block || !lender->on_host || lender->lender ||
        block->device != (near->info.zero_copy ? NULL : near) ||
        atomic_exchange(&lender->lent, true))
        return false;
    borrower->lender = buffer_share(lender);
    borrower->host_block = lender->host_block;
    borrower->host = lender->host;
    borrower->on_host = true;
    return true;
}

device *buffer_holder(const buffer *buffer)
{
    return &buffer->engine->devices.devices[__builtin_ctz(buffer->on_devices)];
}

weir_status buffer_memory(buffer *buffer, device *device, weir_memory **memory, weir_error *error)
{
    if (device->info.zero_copy) {
        TRY(buffer_reserve_host(buffer, NULL, error));
        return block_view(buffer->host_block, device, memory, error);
    }
    block **block = &buffer->device_blocks[device->index];
    if (!*block)
        TRY(pool_take(buffer->engine, BLOCK_DEVICE, device, buffer->size, block, error));
    *memory = (*block)->memory;
    return WEIR_OK;
}
