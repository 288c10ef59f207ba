/* Laying out a kernel's tables, and checking those that arrive. */
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"
#include "schema/layout.h"

/* An input has the starts of the lists that are only written too: the host decides on lengths. */
static bool has_starts(const weir_attribute *attribute, weir_trait side)
{
    return attribute->traits & WEIR_MANY && (side == WEIR_READ || attribute->traits & side);
}

static size_t add_column(layout *layout, size_t bytes)
{
    size_t offset = layout->shape.length;
    layout->shape.length += round_up(bytes, WEIR_SCHEMA_ALIGNMENT);
    return offset;
}

static weir_status check_counts(const layout *layout, weir_error *error)
{
    const weir_schema *schema = layout->schema;
    for (size_t i = 0; i < schema->entity_count + schema->list_count; i++)
        if (layout->counts[i] >= INT32_MAX)
            return weir_fail(error, WEIR_FAILED, "there are too many %s for indices of 32 bits",
                             i < schema->entity_count ? schema->entities[i].name
                                                      : "members of lists");
    return WEIR_OK;
}

weir_status layout_make(layout *layout, const weir_schema *schema, weir_trait side,
                        const void *counts, weir_error *error)
{
    *layout = (struct layout){schema, .column_count = 1, .shape.payload = WEIR_TABLE};
    memcpy(layout->counts, counts, counts_size(schema));
    TRY(check_counts(layout, error));
    const weir_attribute *attributes = schema->attributes;
    for (size_t i = 0; i < schema->attribute_count; i++)
        layout->column_count += has_starts(&attributes[i], side) + !!(attributes[i].traits & side);
    add_column(layout, sizeof(uint64_t) + layout->column_count * sizeof(weir_column));
    layout->counts_at = add_column(layout, counts_size(schema));

    hash columns = {0};
    for (size_t i = 0; i < schema->attribute_count; i++) {
        const weir_attribute *at = &attributes[i];
        if (has_starts(at, side))
            layout->starts[i] =
                add_column(layout, (layout->counts[at->entity] + 1) * sizeof(int32_t));
        if (at->traits & side)
            layout->values[i] =
                add_column(layout, value_count(layout, at) * weir_sample_size(at->sample));
        uint64_t place[] = {layout->starts[i], layout->values[i], at->sample};
        if (layout->starts[i] || layout->values[i])
            columns = hash_bytes(place, sizeof place, hash_text(at->name, columns));
    }
    /* A shape is all that is known of a table that stays on a device between two kernels. */
    layout->shape.dimensions[0] = columns.low;
    return WEIR_OK;
}

/* Also clears the padding after the column, which would else carry old memory into files. */
static weir_column *describe(uint8_t *table, weir_column *next, weir_column column,
                             const char *name, const char *suffix)
{
    size_t end = column.offset + column.count * weir_sample_size((weir_sample)column.sample);
    memset(table + end, 0, round_up(end, WEIR_SCHEMA_ALIGNMENT) - end);
    snprintf(column.name, sizeof column.name, "%s%s", name, suffix);
    *next = column;
    return next + 1;
}

uint8_t *layout_allocate(const layout *layout, weir_item *item, weir_error *error)
{
    const weir_schema *schema = layout->schema;
    if (!weir_item_attach(item, COUNTS, layout->counts, counts_size(schema))) {
        weir_no_memory(error);
        return NULL;
    }
    uint8_t *table = weir_item_allocate(item, &layout->shape, error);
    if (!table)
        return NULL;
    memset(table, 0, layout->counts_at);
    *(uint64_t *)table = layout->column_count;
    memcpy(table + layout->counts_at, layout->counts, counts_size(schema));
    weir_column counts = {.sample = WEIR_I64,
                          .count = schema->entity_count + schema->list_count,
                          .offset = layout->counts_at};
    weir_column *next =
        describe(table, (weir_column *)(table + sizeof(uint64_t)), counts, COUNTS, "");
    for (size_t i = 0; i < schema->attribute_count; i++) {
        const weir_attribute *at = &schema->attributes[i];
        weir_column starts = {.sample = WEIR_I32,
                              .count = layout->counts[at->entity] + 1,
                              .offset = layout->starts[i]};
        weir_column values = {
            .sample = at->sample, .count = value_count(layout, at), .offset = layout->values[i]};
        if (starts.offset)
            next = describe(table, next, starts, at->name, ".starts");
        if (values.offset)
            next = describe(table, next, values, at->name, "");
    }
    return table;
}

static bool starts_are_sound(const int32_t *starts, size_t count, uint64_t total)
{
    bool rising = starts[0] == 0;
    for (size_t i = 0; i < count; i++)
        rising &= starts[i] <= starts[i + 1];
    return rising && (uint64_t)starts[count] == total;
}

static weir_status check_indices(const layout *layout, const uint8_t *table, size_t attribute,
                                 weir_error *error)
{
    const weir_attribute *at = &layout->schema->attributes[attribute];
    size_t count = value_count(layout, at);
    const int32_t *starts = (const int32_t *)(table + layout->starts[attribute]);
    if (layout->starts[attribute] && !starts_are_sound(starts, layout->counts[at->entity], count))
        return weir_fail(error, WEIR_FAILED, "the starts of %s do not rise from 0 to %zu", at->name,
                         count);
    if (!layout->values[attribute] || !(at->traits & WEIR_REFERENCE))
        return WEIR_OK;
    const int32_t *indices = (const int32_t *)(table + layout->values[attribute]);
    int32_t targets = (int32_t)layout->counts[at->target];
    for (size_t i = 0; i < count; i++)
        if (indices[i] < WEIR_NONE || indices[i] >= targets)
            return weir_fail(error, WEIR_FAILED, "%s refers to %s %d, and there are %d", at->name,
                             layout->schema->entities[at->target].name, indices[i], targets);
    return WEIR_OK;
}

weir_status layout_find(layout *layout, const weir_schema *schema, weir_trait side,
                        const weir_item *item, const weir_shape *shape, weir_error *error)
{
    uint64_t counts[WEIR_MAX_COUNTS];
    weir_schema_counts(schema, item, counts);
    TRY(layout_make(layout, schema, side, counts, error));
    if (shape->payload != WEIR_TABLE || shape->length != layout->shape.length ||
        shape->dimensions[0] != layout->shape.dimensions[0])
        return weir_fail(error, WEIR_FAILED, "it is not a table of the fields that %s %s",
                         schema->name, side == WEIR_READ ? "reads" : "writes");
    const uint8_t *table = weir_item_data(item);
    if (!table)
        return WEIR_OK;
    if (*(const uint64_t *)table != layout->column_count ||
        memcmp(table + layout->counts_at, counts, counts_size(schema)) != 0)
        return weir_fail(error, WEIR_FAILED,
                         "its table does not describe itself; an operator calls %s_begin for that",
                         schema->name);
    for (size_t i = 0; i < schema->attribute_count; i++)
        TRY(check_indices(layout, table, i, error));
    return WEIR_OK;
}

weir_status layout_of_result(layout *layout, const weir_schema *schema, const weir_item *result,
                             weir_error *error)
{
    TRY(layout_find(layout, schema, WEIR_WRITTEN, result, weir_item_shape(result), error));
    return weir_item_data(result) ? WEIR_OK
                                  : weir_fail(error, WEIR_FAILED, "its table is not on the host");
}
