/* Records as CSV. The header must name the columns of every row, so rows wait in a spool file until
 * the last has come. Trouble with a file is left for ferror() to tell, so false means out of
 * memory. */
#ifndef FILES_CSV_H
#define FILES_CSV_H

#include <stdio.h>

#include <weir/value.h>

/* Starts zeroed. */
typedef struct csv {
    FILE *spool;         /* set and closed by the caller; to write and to read */
    weir_value *numbers; /* of the columns, by name */
    struct column *columns;
    size_t column_count, rows;
    size_t previous; /* the column of the last cell */
    bool beyond_ascii;
} csv;

bool csv_add(csv *self, const weir_value *record);
/* `mark` allows a byte-order mark, where there is more than ASCII. */
bool csv_finish(csv *self, FILE *file, bool mark);

/* Instead of those two, for a file that grows: writes the header as it now is, and the row. */
bool csv_write_now(csv *self, const weir_value *record, FILE *header, FILE *row);
/* Their names, as a list; NULL when out of memory. */
weir_value *csv_columns(const csv *self);
bool csv_set_columns(csv *self, const weir_value *names);

void csv_free(csv *self);

#endif
