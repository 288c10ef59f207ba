/* A set of numbers, in the C library's balanced tree. */
#include <search.h>

#include "base/set.h"

static int ascending(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

const int64_t *set_add(void **set, const int64_t *number)
{
    const int64_t **found = tsearch(number, set, ascending);
    return found ? *found : NULL;
}

bool set_has(void *const *set, int64_t number)
{
    return tfind(&number, set, ascending);
}

void set_remove(void **set, int64_t number)
{
    tdelete(&number, set, ascending);
}
