/* A table of rows, or an array of one or two dimensions, as CSV. */
#include <math.h>

#include <weir/rows.h>

#include "../common/order_mark.h"
#include "charset.h"
#include "csv_write.h"
#include "samples.h"

static void write_number(const void *array, weir_sample sample, size_t index,
                         const csv_style *style, FILE *file)
{
    char text[NUMERAL_ROOM];
    bool needs_quotes = style->decimal == style->separator && !is_whole(sample);
    char *end = is_whole(sample) ? numeral_write_whole(text, whole_at(array, sample, index))
                                 : numeral_write_real(text, real_at(array, sample, index),
                                                      sample != WEIR_F64, style->decimal);
    if (needs_quotes)
        fprintf(file, "\"%.*s\"", (int)(end - text), text);
    else
        fwrite_unlocked(text, 1, (size_t)(end - text), file);
}

static void end_cell(bool is_last, const csv_style *style, FILE *file)
{
    if (is_last)
        putc_unlocked('\r', file);
    putc_unlocked(is_last ? '\n' : style->separator, file);
}

/* A missing number is an empty cell, unless that would leave an empty row for readers to skip. */
static void write_row(const weir_rows *rows, uint64_t row, const csv_style *style, FILE *file)
{
    bool is_empty = true;
    for (size_t i = 0; i < rows->width; i++) {
        const weir_column *column = &rows->columns[i];
        const char *text = weir_cell_text(rows, i, row);
        bool is_last = i + 1 == rows->width;
        bool is_filled = text ? *text : !isnan(weir_cell_real(rows, i, row));
        is_empty &= !is_filled;
        if (text)
            csv_write_text(text, style->marks, file);
        else if (is_filled || (is_last && is_empty))
            write_number(rows->table + column->offset, (weir_sample)column->sample, row, style,
                         file);
        end_cell(is_last, style, file);
    }
}

static weir_status write_rows(const weir_item *item, const csv_style *style, FILE *file,
                              weir_error *error)
{
    weir_rows rows;
    if (weir_item_rows(item, &rows, error) != WEIR_OK)
        return error->status;
    if (style->may_mark_order && rows.strings &&
        !is_ascii((span){rows.strings, rows.strings + rows.columns[rows.width].count}))
        fputs(BYTE_ORDER_MARK, file);
    for (size_t i = 0; i < rows.width && style->header != HEADER_NO; i++) {
        csv_write_text(weir_rows_name(&rows, i), style->marks, file);
        end_cell(i + 1 == rows.width, style, file);
    }
    for (uint64_t row = 0; row < rows.count; row++)
        write_row(&rows, row, style, file);
    return WEIR_OK;
}

/* Leading dimensions of 1, such as a model's batch, do not count. */
static weir_status write_array(const weir_item *item, const csv_style *style, FILE *file,
                               weir_error *error)
{
    weir_shape shape = as_tensor(weir_item_shape(item));
    for (uint32_t i = 0; i + 2 < shape.rank; i++)
        if (shape.dimensions[i] != 1)
            return weir_fail(error, WEIR_FAILED,
                             "CSV cannot hold an array of %u dimensions; set format = npy",
                             shape.rank);
    size_t count = weir_shape_size(&shape) / weir_sample_size(shape.sample);
    size_t width = shape.rank > 1 ? shape.dimensions[shape.rank - 1] : 1;
    width = count && width ? width : 1;
    for (size_t i = 1; i <= width && style->header == HEADER_YES; i++) {
        fprintf(file, "column%zu", i);
        end_cell(i == width, style, file);
    }
    const void *array = weir_item_data(item);
    for (size_t i = 0; i < count; i++) {
        write_number(array, shape.sample, i, style, file);
        end_cell((i + 1) % width == 0, style, file);
    }
    return WEIR_OK;
}

weir_status csv_write(const weir_item *item, const csv_style *style, FILE *file, weir_error *error)
{
    bool is_table = weir_item_shape(item)->payload == WEIR_TABLE;
    return (is_table ? write_rows : write_array)(item, style, file, error);
}
