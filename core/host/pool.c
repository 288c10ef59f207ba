/* Blocks of host, pinned and device memory, kept for reuse. */
#include <stdlib.h>
#include <sys/mman.h>

#include "base/error.h"
#include "base/machine.h"
#include "base/memory.h"
#include "host/engine.h"

enum {
    PAGE = 4096,
    HUGE_PAGE = 2 << 20,
    LEAST_IDLE_BYTES = 64 << 20, /* as much as is in use may lie idle, or this if it is more */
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

/* Not malloc: its arenas would keep what each thread once freed. */
static void *map_pages(size_t size)
{
    /* A system that overcommits would grant it, and kill the process once it was used. */
    if (size > 1024 * MEBIBYTE && size > usable_memory())
        return NULL;
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    if (size >= HUGE_PAGE)
        madvise(pages, size, MADV_HUGEPAGE);
    return pages;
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
            munmap(block->host, block->size);
        else
            block->device->driver->release_memory(block->memory);
        free(block);
    }
}

static weir_status fill(block *block, weir_error *error)
{
    device *device = block->device;
    if (!device)
        return (block->host = map_pages(block->size)) ? WEIR_OK : weir_no_memory(error);
    TRY(device_open(device, error));
    weir_status status =
        block->kind == BLOCK_PINNED
            ? device->driver->pin(device->context, block->size, &block->host, &block->memory, error)
            : device->driver->allocate(device->context, block->size, NULL, &block->memory, error);
    return device_blame(device, status, error);
}

static weir_status create(weir_engine *engine, block_kind kind, device *device, size_t size,
                          block **created, weir_error *error)
{
    block *block = calloc(1, sizeof *block);
    if (!block)
        return weir_no_memory(error);
    block->kind = kind;
    block->device = device;
    block->size =
        device ? MAX(MIN(size_class(size), device->info.max_buffer), size) : size_class(size);
    weir_status status = fill(block, error);
    if (status != WEIR_OK) {
        pool_empty(engine);
        status = fill(block, error);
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
    for (block **at = &pool->idle; *at; at = &(*at)->next) {
        const block *block = *at;
        if (block->kind == kind && block->device == device && block->size >= size &&
            block->size <= MOST_WASTE * size_class(size) && (!best || block->size < (*best)->size))
            best = at;
    }
    if (!best)
        return NULL;
    block *taken = *best;
    *best = taken->next;
    taken->next = NULL;
    return taken;
}

/* Unlinks the longest-idle blocks beyond `keep` bytes, and returns them. */
static block *take_surplus(pool *pool, size_t keep)
{
    block **at = &pool->idle;
    for (; *at && (*at)->size <= keep; at = &(*at)->next)
        keep -= (*at)->size;
    block *surplus = *at;
    *at = NULL;
    return surplus;
}

static size_t idle_allowance(const pool *pool, size_t wanted)
{
    size_t busy = pool->busy_bytes, budget = pool->budget ? pool->budget : SIZE_MAX;
    return MIN(MAX(busy, LEAST_IDLE_BYTES), budget - MIN(budget, busy + wanted));
}

weir_status pool_take(weir_engine *engine, block_kind kind, device *device, size_t size,
                      block **taken, weir_error *error)
{
    pool *pool = &engine->pool;
    pthread_mutex_lock(&pool->lock);
    *taken = take_best_fit(pool, kind, device, size);
    /* The pool grows only on a miss, so that is the time to shrink it. */
    block *surplus = *taken ? NULL : take_surplus(pool, idle_allowance(pool, size));
    pthread_mutex_unlock(&pool->lock);

    destroy_list(engine, surplus);
    if (!*taken)
        TRY(create(engine, kind, device, size, taken, error));
    pool->busy_bytes += (*taken)->size;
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
    pool->busy_bytes -= block->size;
    pthread_mutex_unlock(&pool->lock);
}

void pool_empty(weir_engine *engine)
{
    pthread_mutex_lock(&engine->pool.lock);
    block *all = take_surplus(&engine->pool, 0);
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
        TRY(device_blame(device,
                         device->driver->allocate(device->context, size, block->host, &made, error),
                         error));
        *view = made;
    }
    *memory = *view;
    return WEIR_OK;
}
