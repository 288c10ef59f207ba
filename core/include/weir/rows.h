/* Tables whose columns are equally long, as in a spreadsheet.
 *
 * A column of numbers may have any sample type but WEIR_F16; an empty cell is NaN. A column of
 * text has `text` set, and holds WEIR_I64 offsets into a last, nameless column of WEIR_U8. That one
 * begins with the whole names of the others, and ends each string with a zero. */
#ifndef WEIR_ROWS_H
#define WEIR_ROWS_H

#include <weir/item.h>

/* One column to make a table from. Exactly one of the arrays is given. */
typedef struct weir_cells {
    const char *name;
    const double *reals;
    const int64_t *integers;
    const char *const *texts;
} weir_cells;

/* Makes the payload a table of the columns that it has, if `append`, and then copies of these. */
WEIR_API weir_status weir_item_set_rows(weir_item *item, bool append, const weir_cells *columns,
                                        size_t width, uint64_t count, weir_error *error);

/* A view, which lasts as long as the item's payload. */
typedef struct weir_rows {
    size_t width;
    uint64_t count;
    const weir_column *columns;
    const char *table;
    const char *strings; /* NULL if there are none */
} weir_rows;

/* WEIR_FAILED unless the payload is such a table, on the host, with every offset in bounds. */
WEIR_API weir_status weir_item_rows(const weir_item *item, weir_rows *rows, weir_error *error);
/* Whole, where weir_column.name may be cut short. */
WEIR_API const char *weir_rows_name(const weir_rows *rows, size_t column);
/* NaN for text. */
WEIR_API double weir_cell_real(const weir_rows *rows, size_t column, uint64_t row);
/* NULL for a number. */
WEIR_API const char *weir_cell_text(const weir_rows *rows, size_t column, uint64_t row);

#endif
