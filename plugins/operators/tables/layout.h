/* Guessing how a CSV file is laid out. */
#ifndef TABLES_LAYOUT_H
#define TABLES_LAYOUT_H

#include "cells.h"
#include "csv_read.h"

typedef struct layout {
    scanner table; /* at its first row */
    size_t title;  /* the line of the first row that was passed over as one, or 0 */
    size_t width;  /* every row has as many cells, and any more are empty */
    bool has_header;
    char decimal;
} layout;

/* `table` comes with the whole text, at line 1. */
weir_status guess_layout(layout *self, const csv_settings *settings, weir_error *error);

#endif
