/* 128-bit hashes, from xxHash. */
#define XXH_INLINE_ALL
#include <string.h>
#include <xxhash.h>

#include "base/hash.h"

hash hash_bytes(const void *data, size_t size, hash seed)
{
    XXH128_hash_t piece = XXH3_128bits(data, size);
    uint64_t both[] = {seed.low, seed.high, piece.low64, piece.high64};
    XXH128_hash_t whole = XXH3_128bits(both, sizeof both);
    return (hash){whole.low64, whole.high64};
}

hash hash_text(const char *text, hash seed)
{
    return hash_bytes(text, strlen(text) + 1, seed);
}
