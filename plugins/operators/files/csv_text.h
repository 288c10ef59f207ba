/* Text in a cell of CSV, which a spreadsheet must not take for anything else. */
#ifndef FILES_CSV_TEXT_H
#define FILES_CSV_TEXT_H

#include <stdbool.h>
#include <stdio.h>

/* Which text gets an apostrophe before it. So does text that would seem to have one already. */
typedef enum csv_marks {
    MARK_FORMULAS,
    MARK_VALUES, /* also what looks like a number, a date or a truth value */
    MARK_NOTHING,
} csv_marks;

void csv_write_text(const char *text, csv_marks marks, FILE *file);
/* Whether the first character is such an apostrophe, for a reader to drop. */
bool csv_is_marked(const char *text);

#endif
