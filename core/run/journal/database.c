/* A SQLite file that one process has to itself. */
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "run/journal/database.h"

typedef struct statement {
    const char *sql;
    sqlite3_stmt *prepared;
} statement;

static bool succeeds(database *self, int code)
{
    if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE && !self->fault) {
        self->fault = code;
        self->cause = self->handle ? sqlite3_system_errno(self->handle) : ENOMEM;
    }
    return !self->fault;
}

/* A statement that is left on a row would keep the log from being emptied. */
static void put_away(database *self)
{
    sqlite3_reset(self->current);
    self->current = NULL;
}

void database_script(database *self, const char *sql)
{
    put_away(self);
    if (!self->fault)
        succeeds(self, sqlite3_exec(self->handle, sql, NULL, NULL, NULL));
}

void database_open(database *self, const char *path, bool durable)
{
    *self = (database){.path = strdup(path)};
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    succeeds(self, self->path ? sqlite3_open_v2(path, &self->handle, flags, NULL) : SQLITE_NOMEM);
    /* With an exclusive lock the log needs no shared memory, which a network mount lacks. */
    database_script(self, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA trusted_schema = OFF");
    database_script(self, durable ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = OFF");
    database_script(self, "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 8388608; BEGIN");
}

void database_close(database *self)
{
    for (size_t i = 0; i < self->statement_count; i++)
        sqlite3_finalize(self->statements[i].prepared);
    sqlite3_close(self->handle);
    free(self->statements);
    free(self->path);
    *self = (database){0};
}

void database_commit(database *self)
{
    database_run(self, "COMMIT", "");
    database_run(self, "BEGIN", "");
}

bool database_is_damaged(const database *self)
{
    return self->fault == SQLITE_CORRUPT || self->fault == SQLITE_NOTADB;
}

weir_status database_check(const database *self, weir_error *error)
{
    if (!self->fault)
        return WEIR_OK;
    if (self->fault == SQLITE_NOMEM)
        return weir_no_memory(error);
    const char *name = *self->path ? self->path : "a temporary journal";
    if (database_is_damaged(self))
        return weir_fail(error, WEIR_FATAL, "%s is damaged; delete its folder to redo everything",
                         name);
    int cause = self->fault == SQLITE_FULL ? ENOSPC : self->cause;
    return weir_fail(error, WEIR_FATAL, "cannot write %s: %s", name,
                     cause ? strerror(cause) : sqlite3_errstr(self->fault));
}

static sqlite3_stmt *prepare(database *self, const char *sql)
{
    for (size_t i = 0; i < self->statement_count; i++)
        if (self->statements[i].sql == sql)
            return self->statements[i].prepared;
    statement *added = APPEND(self->statements, self->statement_count);
    if (!succeeds(self, added ? sqlite3_prepare_v2(self->handle, sql, -1, &added->prepared, NULL)
                              : SQLITE_NOMEM) ||
        !added)
        return NULL;
    added->sql = sql;
    return added->prepared;
}

static int bind(sqlite3_stmt *prepared, int place, char type, va_list *arguments)
{
    if (type == 'i')
        return sqlite3_bind_int64(prepared, place, va_arg(*arguments, int64_t));
    const char *bytes = va_arg(*arguments, const char *);
    if (type == 't')
        return sqlite3_bind_text(prepared, place, bytes, -1, SQLITE_STATIC);
    size_t size = type == 's' ? strlen(bytes) : va_arg(*arguments, size_t);
    return sqlite3_bind_blob64(prepared, place, bytes ? bytes : "", size, SQLITE_STATIC);
}

sqlite3_stmt *database_run(database *self, const char *sql, const char *types, ...)
{
    put_away(self);
    if (self->fault || !(self->current = prepare(self, sql)))
        return NULL;
    va_list arguments;
    va_start(arguments, types);
    for (int i = 0; types[i]; i++)
        succeeds(self, bind(self->current, i + 1, types[i], &arguments));
    va_end(arguments);
    return database_next(self);
}

sqlite3_stmt *database_next(database *self)
{
    int code = self->fault ? SQLITE_DONE : sqlite3_step(self->current);
    return succeeds(self, code) && code == SQLITE_ROW ? self->current : NULL;
}

int64_t database_number(database *self, const char *sql)
{
    sqlite3_stmt *row = database_run(self, sql, "");
    return row ? sqlite3_column_int64(row, 0) : 0;
}
