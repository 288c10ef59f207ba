/* Blocks of host, pinned and device memory, kept for reuse. */
#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "host/engine.h"

enum {
    PAGE = 4096,
    LEAST_IDLE_BYTES = 64 << 20, /* that may lie idle, of each kind */
    MOST_WASTE = 3,              /* a block serves requests down to a third of its size */
};

/* Eight sizes between powers of two, so that similar requests share blocks. */
static size_t size_class(size_t size)
{
    size_t step = PAGE;
    while (step * 16 <= size)
        step *= 2;
    return round_up(MAX(size, 1), step);
}

/* AddressSanitizer watches only the heap, and a reused block is larger than its request. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#endif

static void expose(const block *block, size_t size)
{
    if (block->kind != BLOCK_HOST)
        return;
    ASAN_POISON_MEMORY_REGION(block->host, block->size);
    ASAN_UNPOISON_MEMORY_REGION(block->host, size);
}

static void destroy_list(weir_engine *engine, block *list)
{
    while (list) {
        block *block = list;
        list = block->next;
        for (size_t i = 0; i < MAX_DEVICES; i++)
            if (block->views[i])
                engine->devices.devices[i].driver->release_memory(block->views[i]);
        expose(block, block->size);
        if (block->kind == BLOCK_HOST)
            pages_release(block->host, block->size);
        else
            block->device->driver->release_memory(block->memory);
        free(block);
    }
}

static weir_status fill(pool *pool, block *block, weir_error *error)
{
    device *device = block->device;
    if (!device) {
        pthread_mutex_lock(&pool->lock);
        block->host = pages_take(&pool->slab, block->size);
        pthread_mutex_unlock(&pool->lock);
        return block->host ? WEIR_OK : weir_no_memory(error);
    }
    TRY(device_open(device, error));
    weir_status status =
        block->kind == BLOCK_PINNED
            ? device->driver->pin(device->context, block->size, &block->host, &block->memory, error)
            : device->driver->allocate(device->context, block->size, NULL, &block->memory, error);
    return device_blame(device, status, error);
}

static bool is_checked(block_kind kind, const device *device)
{
    return kind == BLOCK_DEVICE && device->info.checks_memory;
}

static weir_status create(weir_engine *engine, block_kind kind, device *device, size_t size,
                          block **created, weir_error *error)
{
    block *block = calloc(1, sizeof *block);
    if (!block)
        return weir_no_memory(error);
    block->kind = kind;
    block->device = device;
    /* A device's blocks are slow to make, so they get room for a somewhat larger batch. */
    block->size = is_checked(kind, device) ? round_up(MAX(size, 1), 16)
                                           : size_class(size + (device ? size / 8 : 0));
    if (device)
        block->size = MAX(MIN(block->size, device->info.max_buffer), size);
    weir_status status = fill(&engine->pool, block, error);
    if (status != WEIR_OK) {
        pool_empty(engine);
        block->size = MIN(block->size, round_up(MAX(size, 1), PAGE));
        status = fill(&engine->pool, block, error);
    }
    if (status == WEIR_OK)
        *created = block;
    else
        free(block);
    return status;
}

static block *take_best_fit(pool *pool, block_kind kind, const device *device, size_t size)
{
    block **best = NULL;
    size_t least = size_class(size);
    for (block **at = &pool->idle; *at && !(best && (*best)->size <= least); at = &(*at)->next) {
        const block *block = *at;
        if (block->kind == kind && block->device == device && block->size >= size &&
            block->size <= MOST_WASTE * least && (!best || block->size < (*best)->size))
            best = at;
    }
    if (!best)
        return NULL;
    block *taken = *best;
    *best = taken->next;
    taken->next = NULL;
    return taken;
}

/* Unlinks and returns the longest-idle blocks, so that there is room for `wanted` within the
 * budget. Of the kind that is wanted, no more stays idle than was ever in use at once. The others
 * are spared: letting go of a GPU's memory stalls all of its queues. */
static block *take_surplus(pool *pool, block_kind kind, size_t wanted)
{
    size_t budget = pool->budget ? pool->budget : SIZE_MAX;
    for (size_t i = 0; i < BLOCK_KINDS; i++)
        wanted += pool->busy[i];
    size_t keep = budget - MIN(budget, wanted);
    size_t keep_of_kind = MAX(pool->most_busy[kind], LEAST_IDLE_BYTES);
    block *surplus = NULL;
    for (block **at = &pool->idle, *next; (next = *at);) {
        size_t of_kind = next->kind == kind ? next->size : 0;
        if (next->size <= keep && of_kind <= keep_of_kind) {
            keep -= next->size;
            keep_of_kind -= of_kind;
            at = &next->next;
        } else {
            *at = next->next;
            next->next = surplus;
            surplus = next;
        }
    }
    return surplus;
}

/* With the lock held. */
static void count_as_busy(pool *pool, const block *block)
{
    pool->busy[block->kind] += block->size;
    pool->most_busy[block->kind] = MAX(pool->most_busy[block->kind], pool->busy[block->kind]);
}

weir_status pool_take(weir_engine *engine, block_kind kind, device *device, size_t size,
                      block **taken, weir_error *error)
{
    pool *pool = &engine->pool;
    pthread_mutex_lock(&pool->lock);
    *taken = is_checked(kind, device) ? NULL : take_best_fit(pool, kind, device, size);
    if (!*taken) {
        /* The pool grows only on a miss, so that is the time to shrink it. */
        block *surplus = take_surplus(pool, kind, size);
        pthread_mutex_unlock(&pool->lock);
        destroy_list(engine, surplus);
        TRY(create(engine, kind, device, size, taken, error));
        pthread_mutex_lock(&pool->lock);
    }
    count_as_busy(pool, *taken);
    pthread_mutex_unlock(&pool->lock);
    expose(*taken, size);
    return WEIR_OK;
}

void pool_return(weir_engine *engine, block *block)
{
    if (!block)
        return;
    pool *pool = &engine->pool;
    expose(block, 0);
    pthread_mutex_lock(&pool->lock);
    block->next = pool->idle;
    pool->idle = block;
    pool->busy[block->kind] -= block->size;
    pthread_mutex_unlock(&pool->lock);
}

void pool_empty(weir_engine *engine)
{
    pthread_mutex_lock(&engine->pool.lock);
    block *all = engine->pool.idle;
    engine->pool.idle = NULL;
    slab_release(&engine->pool.slab);
    pthread_mutex_unlock(&engine->pool.lock);
    destroy_list(engine, all);
}

weir_status block_view(block *block, device *device, weir_memory **memory, weir_error *error)
{
    weir_memory **view = &block->views[device->index];
    if (!*view) {
        TRY(device_open(device, error));
        size_t size = MIN(block->size, MAX(device->info.max_buffer, SMALL_TABLE));
        weir_memory *made;
        const weir_driver *driver = device->driver;
        if (driver->allocate(device->context, size, block->host, &made, error) != WEIR_OK) {
            pool_empty(device->engine);
            TRY(device_blame(
                device, driver->allocate(device->context, size, block->host, &made, error), error));
        }
        *view = made;
    }
    *memory = *view;
    return WEIR_OK;
}
