/* Blocks of host, pinned and device memory, kept for reuse: faulting in or pinning a block costs
 * more than filling it. */
#ifndef HOST_POOL_H
#define HOST_POOL_H

#include "host/device.h"
#include "host/pages.h"

/* Bytes that every device has room for in one buffer, whatever limit it states for images. */
enum {
    SMALL_TABLE = 1 << 20
};

typedef enum block_kind {
    BLOCK_HOST,
    BLOCK_PINNED,
    BLOCK_DEVICE,
    BLOCK_KINDS,
} block_kind;

typedef struct block {
    struct block *next;
    block_kind kind;
    device *device; /* NULL for BLOCK_HOST */
    size_t size;
    void *host;                      /* NULL for BLOCK_DEVICE */
    weir_memory *memory;             /* NULL for BLOCK_HOST */
    weir_memory *views[MAX_DEVICES]; /* how zero-copy devices know `host`, once they have used it */
} block;

typedef struct pool {
    pthread_mutex_t lock;
    slab slab;
    block *idle;                                      /* most recently used first */
    size_t busy[BLOCK_KINDS], most_busy[BLOCK_KINDS]; /* bytes */
    atomic_size_t budget; /* of the latest run, if any; no block lies idle beyond it */
} pool;

weir_status pool_take(weir_engine *engine, block_kind kind, device *device, size_t size,
                      block **block, weir_error *error);
/* Takes NULL. */
void pool_return(weir_engine *engine, block *block);
void pool_empty(weir_engine *engine);

weir_status block_view(block *block, device *device, weir_memory **memory, weir_error *error);

#endif
