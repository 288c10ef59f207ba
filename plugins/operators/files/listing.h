/* The names in one folder, sorted by their bytes. */
#ifndef FILES_LISTING_H
#define FILES_LISTING_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* Packed tightly, since a folder may hold millions: each entry is its d_type, then its name. */
typedef struct listing {
    char *entries;
    uint32_t *starts;
    size_t count, capacity; /* entries, and bytes for them */
} listing;

/* A failure leaves its cause in errno. Free the listing either way. */
bool listing_read(listing *listing, const char *folder);
void listing_free(listing *listing);

static inline unsigned char listing_type(const listing *listing, size_t index)
{
    return (unsigned char)listing->entries[listing->starts[index]];
}

static inline const char *listing_name(const listing *listing, size_t index)
{
    return listing->entries + listing->starts[index] + 1;
}

#endif
