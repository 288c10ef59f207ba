/* A set of numbers that stay where their owners keep them. It starts as a null pointer. */
#ifndef BASE_SET_H
#define BASE_SET_H

#include <weir/types.h>

/* Gives the member, which is another's if that was first. NULL when out of memory. */
const int64_t *set_add(void **set, const int64_t *number);
bool set_has(void *const *set, int64_t number);
void set_remove(void **set, int64_t number);

#endif
