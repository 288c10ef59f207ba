/* Where the columns of a kernel's input and result lie. The generated accessors agree with this. */
#ifndef SCHEMA_LAYOUT_H
#define SCHEMA_LAYOUT_H

#include <weir/schema.h>

/* An attachment with the first column, for those who cannot see the payload. */
#define COUNTS "counts"

typedef struct layout {
    const weir_schema *schema;
    uint64_t counts[WEIR_MAX_COUNTS];
    size_t counts_at, column_count;
    /* Offsets for each attribute; zero if there is no such column. */
    size_t starts[WEIR_MAX_ATTRIBUTES], values[WEIR_MAX_ATTRIBUTES];
    weir_shape shape;
} layout;

static inline size_t counts_size(const weir_schema *schema)
{
    return (schema->entity_count + schema->list_count) * sizeof(uint64_t);
}

static inline size_t value_count(const layout *layout, const weir_attribute *attribute)
{
    return layout->counts[attribute->traits & WEIR_MANY ? attribute->total : attribute->entity];
}

/* `side` is WEIR_READ for the input, or WEIR_WRITTEN for the result. */
weir_status layout_make(layout *layout, const weir_schema *schema, weir_trait side,
                        const void *counts, weir_error *error);
/* Gives an item a payload with only the description and the counts filled in. NULL on failure. */
uint8_t *layout_allocate(const layout *layout, weir_item *item, weir_error *error);
/* Of an item with this shape. If its payload is at hand, no index in it leads outside. */
weir_status layout_find(layout *layout, const weir_schema *schema, weir_trait side,
                        const weir_item *item, const weir_shape *shape, weir_error *error);
/* The same for a result, which must be on the host. */
weir_status layout_of_result(layout *layout, const weir_schema *schema, const weir_item *result,
                             weir_error *error);

#endif
