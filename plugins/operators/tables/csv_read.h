/* CSV, as people save it, into a table of rows. */
#ifndef TABLES_CSV_READ_H
#define TABLES_CSV_READ_H

#include <weir/item.h>

#include "../common/numeral.h"

typedef enum csv_header {
    HEADER_AUTO,
    HEADER_YES,
    HEADER_NO,
} csv_header;

/* What is zero is guessed. */
typedef struct csv_settings {
    const char *encoding;
    char separator, decimal;
    csv_header header;
    bool skips; /* exactly `skip` lines, and not what looks like a title */
    uint64_t skip;
    bool keeps_total;
    const char *missing; /* words that stand for no number, with commas between; never NULL */
    const char *text;    /* the same of names and numbers of columns that are to be text */

    void (*warn)(void *user, const char *message); /* may be NULL */
    void *user;
} csv_settings;

/* Replaces the item's payload. Memory and time are in proportion to the bytes. */
weir_status csv_read(span bytes, const csv_settings *settings, weir_item *item, weir_error *error);

#endif
