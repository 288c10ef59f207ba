/* Numbering the objects of a model. */
#ifndef SCHEMA_PACKING_H
#define SCHEMA_PACKING_H

#include <string.h>

#include "schema/layout.h"

/* The objects of one entity. Those that were given are numbered by where they lie, which needs no
 * table, and those that references led to come after them. */
typedef struct roll {
    uint8_t *given;
    size_t given_count, size;
    double reciprocal; /* of the size, since a division would cost more than all the rest */
    uint8_t **found;
    size_t found_count;
    int32_t *slots; /* a hash table of places in `found`, plus one */
    size_t slot_count;
    size_t followed; /* objects whose references have been */
} roll;

struct weir_packing {
    const weir_schema *schema;
    uint64_t counts[WEIR_MAX_COUNTS];
    roll rolls[];
};

/* What an object holds for an attribute: one value, or a list. */
typedef struct members {
    uint8_t *first;
    size_t count;
} members;

/* Numbers the given objects and all that they lead to, and counts the members of their lists. */
weir_status packing_new(const weir_schema *schema, const weir_objects *given,
                        weir_packing **packing, weir_error *error);
/* WEIR_NONE for an object that references have not led to. */
__attribute__((pure)) int32_t roll_search(const roll *roll, const void *object);

static inline uint8_t *roll_object(const roll *roll, size_t index)
{
    return index < roll->given_count ? roll->given + index * roll->size
                                     : roll->found[index - roll->given_count];
}

static inline bool is_given(const roll *roll, const void *object)
{
    return (uintptr_t)object - (uintptr_t)roll->given < roll->given_count * roll->size;
}

static inline int32_t roll_index(const roll *roll, const void *object)
{
    uintptr_t offset = (uintptr_t)object - (uintptr_t)roll->given;
    if (is_given(roll, object))
        return (int32_t)((double)(int64_t)(offset + roll->size / 2) * roll->reciprocal);
    return object ? roll_search(roll, object) : WEIR_NONE;
}

static inline members members_of(uint8_t *object, const weir_attribute *attribute)
{
    members own = {object + attribute->offset, 1};
    if (attribute->traits & WEIR_MANY) {
        memcpy(&own.first, object + attribute->offset, sizeof own.first);
        memcpy(&own.count, object + attribute->count_offset, sizeof own.count);
    }
    return own;
}

static inline uint8_t *reference_at(const uint8_t *place)
{
    uint8_t *target;
    memcpy(&target, place, sizeof target);
    return target;
}

/* memcpy, but with no call for the sizes of single values. */
static inline void copy_values(void *to, const void *from, size_t bytes)
{
    if (bytes == 4)
        memcpy(to, from, 4);
    else if (bytes == 8)
        memcpy(to, from, 8);
    else if (bytes)
        memcpy(to, from, bytes);
}

#endif
