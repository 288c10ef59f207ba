/* CSV, with everything guessed, and again with settings that its length picks. */
#include <weir/rows.h>

#include "../../plugins/operators/tables/csv_read.h"
#include "fuzz.h"

static weir_status read_with(span bytes, const csv_settings *settings, weir_error *error)
{
    weir_item *table = new_item();
    weir_rows rows;
    weir_status status = csv_read(bytes, settings, table, error);
    if (status == WEIR_OK)
        EXPECT(weir_item_rows(table, &rows, error) == WEIR_OK && rows.width);
    weir_item_free(table);
    return status;
}

weir_status fuzz(const char *data, size_t size, weir_error *error)
{
    span bytes = {data, data + size};
    csv_settings chosen = {
        .separator = "\0,;\t| "[size % 6],
        .decimal = "\0.,"[size / 6 % 3],
        .header = (csv_header)(size % 5 % 3),
        .skips = size % 7 < 3,
        .skip = size % 7,
        .keeps_total = size % 11 == 0,
        .missing = "",
        .text = size % 13 < 3 ? "2, name" : NULL,
    };
    read_with(bytes, &chosen, error);
    return read_with(bytes, &(csv_settings){.missing = "NA,?"}, error);
}
