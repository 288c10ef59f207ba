/* 128-bit hashes, for naming and checking cached things. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <weir/types.h>

typedef struct hash {
    uint64_t low, high;
} hash;

/* Pass one hash as the `seed` of the next to cover several pieces. */
hash hash_bytes(const void *data, size_t size, hash seed);

static inline bool same_hash(hash a, hash b)
{
    return a.low == b.low && a.high == b.high;
}

#endif
