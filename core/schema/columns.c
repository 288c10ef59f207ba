/* A kernel's tables as columns: for a program that fills and reads them in place, and an operator.
 */
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "schema/layout.h"

enum {
    /* On a GPU, work-groups share the copying of where lists start. */
    OBJECTS_IN_A_GROUP = 1024,
    MOST_GROUPS = 256,
};

static void find_columns(const layout *layout, const uint8_t *table, const void **columns)
{
    for (size_t i = 0; i < layout->schema->attribute_count; i++) {
        if (layout->starts[i])
            *columns++ = table + layout->starts[i];
        if (layout->values[i])
            *columns++ = table + layout->values[i];
    }
}

weir_status weir_schema_allocate(const weir_schema *schema, weir_item *item, const void *counts,
                                 void **columns, weir_error *error)
{
    layout input;
    TRY(layout_make(&input, schema, WEIR_READ, counts, error));
    const uint8_t *table = layout_allocate(&input, item, error);
    if (!table)
        return error->status;
    find_columns(&input, table, (const void **)columns);
    return WEIR_OK;
}

weir_status weir_schema_read(const weir_schema *schema, const weir_item *result, void *counts,
                             const void **columns, weir_error *error)
{
    layout found;
    TRY(layout_of_result(&found, schema, result, error));
    memcpy(counts, found.counts, counts_size(schema));
    find_columns(&found, weir_item_data(result), columns);
    return WEIR_OK;
}

void weir_schema_counts(const weir_schema *schema, const weir_item *item, void *counts)
{
    size_t size;
    const void *attached = weir_item_attachment(item, COUNTS, &size);
    if (attached && size == counts_size(schema))
        memcpy(counts, attached, size);
    else
        memset(counts, 0, counts_size(schema));
}

weir_status weir_schema_shape(const weir_schema *schema, const weir_item *item,
                              const weir_shape *input, weir_shape *output, weir_error *error)
{
    layout read, written;
    TRY(layout_find(&read, schema, WEIR_READ, item, input, error));
    TRY(layout_make(&written, schema, WEIR_WRITTEN, read.counts, error));
    *output = written.shape;
    return WEIR_OK;
}

void weir_schema_begin(const weir_schema *schema, weir_work *work, void *largest)
{
    uint64_t most[WEIR_MAX_COUNTS] = {0}, own[WEIR_MAX_COUNTS] = {0};
    for (size_t item = 0; item < weir_work_count(work); item++) {
        weir_schema_counts(schema, weir_work_input(work, item, 0), own);
        for (size_t i = 0; i < schema->entity_count + schema->list_count; i++)
            most[i] = MAX(most[i], own[i]);
    }
    memcpy(largest, most, counts_size(schema));

    uint64_t objects = 0;
    for (size_t i = 0; i < schema->entity_count; i++)
        objects = MAX(objects, most[i]);
    const weir_device_info *device = weir_work_device(work);
    weir_grid grid = {.groups = {1, weir_work_count(work)}};
    if (device->type != WEIR_CPU) {
        grid.groups[0] = MIN(objects / OBJECTS_IN_A_GROUP + 1, MOST_GROUPS);
        grid.group_size[0] = MIN(device->max_group_size, 64);
    }
    weir_work_launch(work, "describe_results", &grid, WEIR_NO_ARGS);
}
