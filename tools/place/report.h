/* What the command prints. */
#ifndef PLACE_REPORT_H
#define PLACE_REPORT_H

#include "rig.h"

/* report.c. The record that --json prints. `verified` may be NULL. */
weir_value *report_make(const problem *problem, goal goal, const verdict *verdict,
                        const verification *verified);

/* print.c. The same record, for people. */
void report_print(const weir_value *report);

/* deploy.c. The first refuses a path at which there is some other file. */
weir_status hosts_may_replace(const char *path, weir_error *error);
weir_status hosts_save(const problem *problem, const plan *plan, const char *path,
                       weir_error *error);

/* table.c. Text in columns, on standard output. It starts zeroed. */
typedef struct table {
    char **cells;
    size_t count, columns;
} table;

/* The titles, between tabs, make the first row. */
void table_start(table *table, const char *titles);
void table_add(table *table, const char *format, ...) WEIR_PRINTF(2, 3);
/* Prints nothing if there are only titles. Frees the cells. */
void table_finish(table *table);

#endif
