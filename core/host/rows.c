/* Tables of rows: making them from cells, and checking and reading them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <weir/rows.h>

#include "base/error.h"
#include "host/item.h"

enum {
    LONGEST_NAME = sizeof((weir_column){0}).name - 1,
    LONGEST_CHARACTER = 4,
};

static const void *cells_of(const weir_rows *rows, size_t column)
{
    return rows->table + rows->columns[column].offset;
}

static bool is_sound_text(const weir_rows *rows, size_t column, uint64_t string_bytes)
{
    if (rows->columns[column].sample != WEIR_I64)
        return false;
    const uint64_t *offsets = cells_of(rows, column);
    for (uint64_t row = 0; row < rows->count; row++)
        if (offsets[row] >= string_bytes)
            return false;
    return true;
}

/* Takes the column of strings out of the view, and returns its size. */
static uint64_t find_strings(weir_rows *rows)
{
    const weir_column *last = &rows->columns[rows->width - 1];
    const char *strings = cells_of(rows, rows->width - 1);
    if (last->name[0] || last->sample != WEIR_U8 || !last->count || strings[last->count - 1])
        return 0;
    rows->strings = strings;
    rows->width--;
    return last->count;
}

weir_status weir_item_rows(const weir_item *item, weir_rows *rows, weir_error *error)
{
    *rows = (weir_rows){.table = weir_item_data(item), .columns = weir_item_column(item, 0)};
    while (weir_item_column(item, rows->width))
        rows->width++;
    if (!rows->width)
        return weir_fail(error, WEIR_FAILED, "this is not a table");
    uint64_t string_bytes = find_strings(rows);
    rows->count = rows->width ? rows->columns[0].count : 0;
    for (size_t i = 0; i < rows->width; i++) {
        const weir_column *column = &rows->columns[i];
        if (column->count != rows->count)
            return weir_fail(error, WEIR_FAILED, "columns 1 and %zu differ in length", i + 1);
        if (column->text ? !is_sound_text(rows, i, string_bytes) : column->sample == WEIR_F16)
            return weir_fail(error, WEIR_FAILED, "column %zu holds neither numbers nor text",
                             i + 1);
    }
    return WEIR_OK;
}

const char *weir_rows_name(const weir_rows *rows, size_t column)
{
    const char *name = rows->columns[column].name, *whole = rows->strings;
    if (!whole || strlen(name) <= LONGEST_NAME - LONGEST_CHARACTER)
        return name;
    const char *end = whole + rows->columns[rows->width].count;
    for (size_t i = 0; i < column && whole < end; i++)
        whole += strlen(whole) + 1;
    return whole < end ? whole : name;
}

double weir_cell_real(const weir_rows *rows, size_t column, uint64_t row)
{
    const void *cells = cells_of(rows, column);
    switch (rows->columns[column].sample) {
    case WEIR_U8:
        return ((const uint8_t *)cells)[row];
    case WEIR_U16:
        return ((const uint16_t *)cells)[row];
    case WEIR_I32:
        return ((const int32_t *)cells)[row];
    case WEIR_I64:
        return rows->columns[column].text ? NAN : (double)((const int64_t *)cells)[row];
    case WEIR_F32:
        return ((const float *)cells)[row];
    default:
        return ((const double *)cells)[row];
    }
}

const char *weir_cell_text(const weir_rows *rows, size_t column, uint64_t row)
{
    const uint64_t *offsets = cells_of(rows, column);
    return rows->columns[column].text ? rows->strings + offsets[row] : NULL;
}

/* The columns of a table that is being made: those that it keeps, and then the new ones. */
typedef struct sources {
    weir_rows kept;
    const weir_cells *added;
    size_t width;
    uint64_t count;
} sources;

static const char *name_in(const sources *from, size_t column)
{
    return column < from->kept.width ? weir_rows_name(&from->kept, column)
                                     : from->added[column - from->kept.width].name;
}

static const char *text_in(const sources *from, size_t column, uint64_t row)
{
    return column < from->kept.width ? weir_cell_text(&from->kept, column, row)
                                     : from->added[column - from->kept.width].texts[row];
}

static const void *numbers_in(const sources *from, size_t column)
{
    if (column < from->kept.width)
        return cells_of(&from->kept, column);
    const weir_cells *cells = &from->added[column - from->kept.width];
    return cells->reals ? (const void *)cells->reals : cells->integers;
}

static weir_column describe(const sources *from, size_t index)
{
    if (index < from->kept.width)
        return from->kept.columns[index];
    const weir_cells *cells = &from->added[index - from->kept.width];
    weir_column column = {
        .sample = cells->reals ? WEIR_F64 : WEIR_I64, .text = !!cells->texts, .count = from->count};
    size_t length = strnlen(cells->name, LONGEST_NAME);
    while (length > LONGEST_NAME - LONGEST_CHARACTER + 1 && (cells->name[length] & 0xc0) == 0x80)
        length--;
    memcpy(column.name, cells->name, length);
    return column;
}

static void fill(char *table, const sources *from)
{
    const weir_column *columns = (const weir_column *)(table + sizeof(uint64_t));
    char *strings = table + columns[from->width].offset, *next = strings;
    for (size_t i = 0; i < from->width; i++)
        next = stpcpy(next, name_in(from, i)) + 1;
    for (size_t i = 0; i < from->width && from->count; i++) {
        void *cells = table + columns[i].offset;
        if (!columns[i].text) {
            memcpy(cells, numbers_in(from, i), from->count * weir_sample_size(columns[i].sample));
            continue;
        }
        for (uint64_t row = 0; row < from->count; row++) {
            ((int64_t *)cells)[row] = next - strings;
            next = stpcpy(next, text_in(from, i, row)) + 1;
        }
    }
}

static weir_status make_table(weir_item *item, const sources *from, weir_error *error)
{
    weir_column *columns = calloc(from->width + 1, sizeof *columns);
    if (!columns)
        return weir_no_memory(error);
    weir_column *strings = &columns[from->width];
    *strings = (weir_column){.sample = WEIR_U8, .count = 1};
    for (size_t i = 0; i < from->width; i++) {
        columns[i] = describe(from, i);
        strings->count += strlen(name_in(from, i)) + 1;
        for (uint64_t row = 0; columns[i].text && row < from->count; row++)
            strings->count += strlen(text_in(from, i, row)) + 1;
    }
    char *table = weir_item_allocate_table(item, columns, from->width + 1, error);
    free(columns);
    if (!table)
        return error->status;
    fill(table, from);
    return WEIR_OK;
}

weir_status weir_item_set_rows(weir_item *item, bool append, const weir_cells *columns,
                               size_t width, uint64_t count, weir_error *error)
{
    sources from = {.added = columns, .count = count};
    if (append)
        TRY(weir_item_rows(item, &from.kept, error));
    if (from.kept.width && from.kept.count != count)
        return weir_fail(error, WEIR_FAILED, "a new column differs in length from the table");
    from.width = from.kept.width + width;
    weir_item *keeper = weir_item_copy(item); /* of the payload that is being replaced */
    weir_status status = keeper ? make_table(item, &from, error) : weir_no_memory(error);
    weir_item_free(keeper);
    return status;
}
