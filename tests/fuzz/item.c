/* Serialised items, and the tables in them. What is read must be written back and read again. */
#include <weir/rows.h>

#include "fuzz.h"

static void read_table(const weir_item *item)
{
    const weir_column *column;
    for (size_t i = 0; (column = weir_item_column(item, i)); i++) {
        EXPECT(memchr(column->name, '\0', sizeof column->name));
        EXPECT(column->offset + column->count * weir_sample_size(column->sample) <=
               weir_item_shape(item)->length);
    }
    weir_rows rows;
    if (weir_item_rows(item, &rows, &(weir_error){0}) != WEIR_OK)
        return;
    const char *end = rows.table + weir_item_shape(item)->length;
    for (size_t i = 0; i < rows.width; i++) {
        EXPECT(strchr(weir_rows_name(&rows, i), '\0') < end);
        for (uint64_t row = 0; row < rows.count; row++) {
            const char *text = weir_cell_text(&rows, i, row);
            EXPECT(!text || strchr(text, '\0') < end);
            weir_cell_real(&rows, i, row);
        }
    }
}

static void write_back(const weir_item *item, weir_error *error)
{
    void *bytes;
    size_t size;
    weir_item *again;
    EXPECT(weir_item_serialize(item, &bytes, &size, error) == WEIR_OK);
    EXPECT(weir_item_deserialize(fuzz_engine(), bytes, size, &again, error) == WEIR_OK);
    EXPECT(strcmp(weir_item_key(item), weir_item_key(again)) == 0);
    EXPECT(weir_shape_size(weir_item_shape(item)) == weir_shape_size(weir_item_shape(again)));
    weir_item_free(again);
    free(bytes);
}

weir_status fuzz(const char *data, size_t size, weir_error *error)
{
    weir_item *item;
    weir_status status = weir_item_deserialize(fuzz_engine(), data, size, &item, error);
    if (status != WEIR_OK)
        return status;
    read_table(item);
    write_back(item, error);
    weir_item_free(item);
    return WEIR_OK;
}
