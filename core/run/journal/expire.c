/* Forgetting inputs that have been gone for `expire` seconds. A sweep goes a few rows at a time, so
 * that it holds up neither the source nor a commit. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "run/journal/inside.h"

enum {
    ROWS = 256,
    LONGEST_INTERVAL = 3600
};

typedef struct row {
    char *key, *path;
    int64_t missing_since; /* 0 if it was there at the last sweep */
    bool missing;
} row;

static double patience(const journal *journal)
{
    return keys_find(&journal->run->graph->settings, "expire")->real;
}

double sweep_interval(const journal *journal)
{
    return MIN(patience(journal), LONGEST_INTERVAL);
}

static char *copy_column(sqlite3_stmt *found, int column)
{
    const char *text = (const char *)sqlite3_column_text(found, column);
    return strdup(text ? text : "");
}

static size_t read_rows(journal *journal, row *rows)
{
    size_t count = 0;
    pthread_mutex_lock(&journal->store_lock);
    sqlite3_stmt *found = database_run(
        &journal->store, "SELECT key, path, missing_since FROM inputs WHERE key > ? ORDER BY key",
        "s", journal->swept_to ? journal->swept_to : "");
    for (; found && count < ROWS; found = database_next(&journal->store)) {
        row *row = &rows[count++];
        row->key = copy_column(found, 0);
        row->path = copy_column(found, 1);
        row->missing_since = sqlite3_column_int64(found, 2);
        if (!row->key || !row->path)
            journal->store.fault = SQLITE_NOMEM;
    }
    pthread_mutex_unlock(&journal->store_lock);
    return count;
}

static void update(journal *journal, const row *row, int64_t time)
{
    int64_t since = !row->missing ? 0 : row->missing_since ? row->missing_since : time;
    if (since && (double)(time - since) >= patience(journal))
        database_run(&journal->store, "DELETE FROM inputs WHERE key = ?", "s", row->key);
    else if (since != row->missing_since)
        database_run(&journal->store,
                     "UPDATE inputs SET missing_since = nullif(?, 0) WHERE key = ?", "is", since,
                     row->key);
}

weir_status expire_some(journal *journal, weir_error *error)
{
    row rows[ROWS];
    size_t count = read_rows(journal, rows);
    for (row *row = rows; row < rows + count; row++)
        row->missing =
            row->path && access(row->path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR);

    double time = wall_time();
    pthread_mutex_lock(&journal->store_lock);
    for (size_t i = 0; i < count && !journal->store.fault; i++)
        update(journal, &rows[i], (int64_t)time);
    if (count < ROWS) {
        database_run(&journal->store, "UPDATE journal SET swept = ?", "i", (int64_t)time);
        database_commit(&journal->store);
        journal->next_sweep = time + MAX(sweep_interval(journal), 1);
    }
    weir_status status = database_check(&journal->store, error);
    pthread_mutex_unlock(&journal->store_lock);

    free(journal->swept_to);
    journal->swept_to = count == ROWS ? rows[ROWS - 1].key : NULL;
    for (size_t i = 0; i < count; i++) {
        if (rows[i].key != journal->swept_to)
            free(rows[i].key);
        free(rows[i].path);
    }
    return status;
}
