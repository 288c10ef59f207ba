/* Tables: payloads of named columns. */
#include <string.h>

#include "base/memory.h"
#include "host/item.h"

enum {
    COLUMN_ALIGNMENT = 64
};

/* SIZE_MAX if malformed. */
static size_t column_size(const weir_column *column)
{
    weir_shape array = {
        .payload = WEIR_TENSOR,
        .sample = (weir_sample)column->sample,
        .rank = 1,
        .dimensions = {column->count},
    };
    return memchr(column->name, 0, sizeof column->name) ? weir_shape_size(&array) : SIZE_MAX;
}

void *weir_item_allocate_table(weir_item *item, const weir_column *columns, size_t count,
                               weir_error *error)
{
    size_t header = round_up(sizeof(uint64_t) + count * sizeof *columns, COLUMN_ALIGNMENT);
    weir_shape shape = {.payload = WEIR_TABLE, .length = header};
    for (size_t i = 0; i < count; i++) {
        if (column_size(&columns[i]) == SIZE_MAX || weir_shape_size(&shape) == SIZE_MAX) {
            weir_fail(error, WEIR_FAILED, "column %zu of a table is malformed or too large", i + 1);
            return NULL;
        }
        shape.length += round_up(column_size(&columns[i]), COLUMN_ALIGNMENT);
    }
    uint64_t *table = weir_item_allocate(item, &shape, error);
    if (!table)
        return NULL;
    memset(table, 0, shape.length);
    *table = count;
    weir_column *placed = (weir_column *)(table + 1);
    for (size_t i = 0, offset = header; i < count; i++) {
        placed[i] = columns[i];
        placed[i].offset = offset;
        offset += round_up(column_size(&columns[i]), COLUMN_ALIGNMENT);
    }
    return table;
}

const weir_column *weir_item_column(const weir_item *item, size_t index)
{
    const uint64_t *table = weir_item_data(item);
    uint64_t length = item->shape.length;
    if (item->shape.payload != WEIR_TABLE || !table || length < sizeof *table || index >= *table ||
        *table > (length - sizeof *table) / sizeof(weir_column))
        return NULL;
    const weir_column *column = (const weir_column *)(table + 1) + index;
    bool inside = column->offset <= length && column_size(column) <= length - column->offset;
    return inside && column->offset % COLUMN_ALIGNMENT == 0 ? column : NULL;
}
