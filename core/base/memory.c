/* Growing arrays, and structs that grow between versions. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    FIRST_CAPACITY = 4
};

void *array_append(void *array_address, size_t *count, size_t element_size)
{
    char *array;
    memcpy(&array, array_address, sizeof array);
    bool power_of_two = (*count & (*count - 1)) == 0;
    if (*count == 0 || (*count >= FIRST_CAPACITY && power_of_two)) {
        array = reallocarray(array, MAX(2 * *count, FIRST_CAPACITY), element_size);
        if (!array)
            return NULL;
        memcpy(array_address, &array, sizeof array);
    }
    return memset(array + (*count)++ * element_size, 0, element_size);
}

bool all_zero(const void *data, size_t size)
{
    const char *bytes = data;
    return !size || (!*bytes && memcmp(bytes, bytes + 1, size - 1) == 0);
}

bool copy_versioned(void *to, size_t to_size, const void *from, size_t from_size)
{
    memset(to, 0, to_size);
    if (!from)
        return true;
    memcpy(to, from, MIN(to_size, from_size));
    return from_size <= to_size || all_zero((const char *)from + to_size, from_size - to_size);
}
