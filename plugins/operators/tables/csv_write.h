/* A table of rows, or an array of one or two dimensions, as CSV. */
#ifndef TABLES_CSV_WRITE_H
#define TABLES_CSV_WRITE_H

#include "../files/csv_text.h"
#include "csv_read.h"

typedef struct csv_style {
    char separator, decimal;
    csv_header header; /* by default a table has one, and an array has none */
    csv_marks marks;
    bool may_mark_order; /* with a byte-order mark, where there is more than ASCII */
} csv_style;

/* Trouble with the file is left for ferror() to tell. */
weir_status csv_write(const weir_item *item, const csv_style *style, FILE *file, weir_error *error);

#endif
