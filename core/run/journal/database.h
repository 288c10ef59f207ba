/* A SQLite file that one process has to itself, always within a transaction.
 *
 * The first error sticks: later calls do nothing, so only the last needs checking. One thread uses
 * it at a time. */
#ifndef RUN_JOURNAL_DATABASE_H
#define RUN_JOURNAL_DATABASE_H

#include <sqlite3.h>

#include <weir/types.h>

typedef struct database {
    sqlite3 *handle;
    char *path;
    int fault, cause; /* SQLite's code, and errno */
    sqlite3_stmt *current;
    struct statement *statements;
    size_t statement_count;
} database;

/* An empty path makes a temporary one. Unless `durable`, a commit outlasts the process but not the
 * machine. */
void database_open(database *self, const char *path, bool durable);
/* Drops what is not committed. */
void database_close(database *self);
void database_commit(database *self);
weir_status database_check(const database *self, weir_error *error);
bool database_is_damaged(const database *self);

/* Several statements, with no parameters. */
void database_script(database *self, const char *sql);
/* Runs one statement, which must be a literal, and gives its first row or NULL. That lasts until
 * the next call. `types` has a letter for each parameter: i for an int64_t, t for text or NULL, s
 * for a string of any bytes, and b for a pointer and a size_t. */
sqlite3_stmt *database_run(database *self, const char *sql, const char *types, ...);
sqlite3_stmt *database_next(database *self);
/* The first column of the first row, or 0. */
int64_t database_number(database *self, const char *sql);

#endif
