/* Cutting CSV into rows and cells. */
#ifndef TABLES_CELLS_H
#define TABLES_CELLS_H

#include "../common/numeral.h"

enum {
    MOST_COLUMNS = 65536,
    BLANKS = ' ', /* as a separator: any run of spaces and tabs */
};

typedef struct cell {
    span text; /* without padding, or the quotes around it */
    bool quoted;
} cell;

/* A place in the text. A copy reads on independently, but into the same `cells`. */
typedef struct scanner {
    span rest;
    size_t line; /* of `rest`, from 1 */
    char separator;
    cell *cells; /* room for MOST_COLUMNS, or for one more than the text has bytes */
} scanner;

typedef struct row {
    const cell *cells; /* until the next is scanned */
    size_t count;
    size_t extent; /* the count without the empty ones at the end */
    size_t line;   /* on which it begins */
} row;

/* The next that is not empty, or WEIR_END. */
weir_status scan_row(scanner *self, row *row, weir_error *error);
void skip_lines(scanner *self, uint64_t count);

span trim_ends(span text);

/* As signed bytes, the blanks and both halves of a hard space come before all that is printed. */
static inline span trimmed(span text)
{
    bool is_bare = !span_size(text) || ((int8_t)*text.start > ' ' && (int8_t)text.end[-1] > ' ');
    return is_bare ? text : trim_ends(text);
}

/* Writes what a cell says, and a terminator. That takes at most one byte more than its span. */
char *copy_cell(char *to, const cell *cell);
/* In a list with commas, whatever its case. */
bool is_among(span text, const char *words);
/* That, or empty. */
bool is_missing(span text, const char *words);
/* How much of it to show in a message. */
int shown_size(span text);

#endif
