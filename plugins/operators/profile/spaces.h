/* The colour spaces that have names, as ICC profiles. */
#ifndef PROFILE_SPACES_H
#define PROFILE_SPACES_H

#include <stddef.h>
#include <stdint.h>

#define SPACE_NAMES "srgb, display-p3, adobe-rgb, prophoto-rgb, rec2020, linear-srgb or gray"

typedef struct icc {
    uint8_t *data;
    size_t size;
} icc;

typedef struct space space;

/* Ignores case. NULL if there is none of that name. */
const space *space_named(const char *name);
/* The same bytes every time, for the caller to free. No data when out of memory. */
icc space_profile(const space *space);

#endif
