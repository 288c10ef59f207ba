/* Where a smaller rectangle goes in a larger one. */
#ifndef OPERATORS_GRAVITY_H
#define OPERATORS_GRAVITY_H

#include <stdint.h>

#define GRAVITIES "northwest,north,northeast,west,center,east,southwest,south,southeast"

/* The share of `spare` pixels that lies to the left, or above, for a choice among GRAVITIES. */
static inline int64_t gravity_left(int64_t gravity, int64_t spare)
{
    return spare * (gravity % 3) / 2;
}

static inline int64_t gravity_top(int64_t gravity, int64_t spare)
{
    return spare * (gravity / 3) / 2;
}

#endif
