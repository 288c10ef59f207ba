/* 128-bit hashes, for naming and checking cached things. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <weir/types.h>

typedef struct hash {
    uint64_t low, high;
} hash;

/* Pass one hash as the `seed` of the next to cover several pieces. */
hash hash_bytes(const void *data, size_t size, hash seed);

/* With its terminator, so that where one piece ends is part of the hash. */
hash hash_text(const char *text, hash seed);

static inline bool same_hash(hash a, hash b)
{
    return a.low == b.low && a.high == b.high;
}

#endif
