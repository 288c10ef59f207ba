/* Program binaries on disk. Any trouble with them costs time, never a run or a result. */
#ifndef HOST_CACHE_H
#define HOST_CACHE_H

#include "base/hash.h"

typedef enum cache_result {
    CACHE_HIT,
    CACHE_MISS,
    CACHE_DAMAGED,
} cache_result;

/* Of that name among Weir's caches, for the caller to free. NULL if there is no home for them. */
char *cache_folder(const char *name);

/* After a hit, the caller frees `binary`. */
cache_result cache_load(const weir_engine *engine, hash key, void **binary, size_t *size);
/* The path of a sound entry, for the caller to free, or NULL. The file begins with the binary. */
char *cache_find(const weir_engine *engine, hash key);
bool cache_store(const weir_engine *engine, hash key, const void *binary, size_t size);

#endif
