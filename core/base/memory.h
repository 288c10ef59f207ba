/* Growing arrays, structs that grow between versions, and a little arithmetic on sizes. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MEBIBYTE ((size_t)1 << 20)

/* Adds a zeroed element and returns it, or NULL when out of memory. The array may move. Its
 * capacity follows from its count, so it must only ever grow through this. */
#define APPEND(array, count) ((__typeof__(array))array_append(&(array), &(count), sizeof *(array)))
void *array_append(void *array_address, size_t *count, size_t element_size);

bool all_zero(const void *data, size_t size);

/* Copies between two versions of a struct; what the source lacks becomes zero. False if the source
 * sets a member that the target lacks. */
bool copy_versioned(void *to, size_t to_size, const void *from, size_t from_size);
/* The same, for a struct that begins with its size. `from` may be NULL. */
#define ADOPT(to, from) copy_versioned(to, sizeof *(to), from, (from) ? (from)->size : 0)

static inline size_t divide_up(size_t value, size_t by)
{
    return (value + by - 1) / by;
}

static inline size_t round_up(size_t value, size_t multiple)
{
    return divide_up(value, multiple) * multiple;
}

#endif
