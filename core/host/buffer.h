/* A buffer: the payloads of one or many items, and which memories hold them now. */
#ifndef HOST_BUFFER_H
#define HOST_BUFFER_H

#include "host/pool.h"

typedef struct buffer {
    atomic_size_t references;
    weir_engine *engine;
    size_t size;

    uint8_t *host; /* in `host_block`, or else in memory that `release` gives back */
    block *host_block;
    void (*release)(void *owner);
    void *owner;
    struct buffer *lender; /* whose host memory it only reads; see buffer_borrow */
    atomic_bool lent;
    block *device_blocks[MAX_DEVICES]; /* on devices that are not zero-copy */

    /* Where the content is, once the commands that are enqueued have run. Only the job that
     * allocated a buffer moves it; to everyone else it is read-only host memory. */
    bool on_host;
    uint32_t on_devices;
    uint64_t job;
    bool held; /* by that job, for its commands */
} buffer;

/* With no memory yet. NULL when out of memory. */
buffer *buffer_new(weir_engine *engine, size_t size);
/* Both take NULL. */
buffer *buffer_share(buffer *buffer);
void buffer_release(buffer *buffer);

/* Gives it host memory if it has none, of the kind that is quickest to and from `near`, if any. */
weir_status buffer_reserve_host(buffer *buffer, device *near, weir_error *error);
/* Gives a buffer with no memory that of another, to read, if a copy would reach `near` no sooner.
 * There is one borrower at a time, since a block's views have no lock. */
bool buffer_borrow(buffer *borrower, buffer *lender, const device *near);
/* One of the devices that have its content. There must be one. */
device *buffer_holder(const buffer *buffer);
/* Its memory on a device, made if need be. */
weir_status buffer_memory(buffer *buffer, device *device, weir_memory **memory, weir_error *error);

#endif
