/* Opening a journal, and finding each stage's row in it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "run/journal/inside.h"

enum {
    APPLICATION = 0x57656972, /* "Weir" */
    FORMAT = 1
};

static const char schema[] =
    "CREATE TABLE journal(identity INTEGER, runs INTEGER, swept INTEGER);"
    "INSERT INTO journal VALUES (random() & 0xffffffff | 1, 0, strftime('%s'));"
    "CREATE TABLE stages(id INTEGER PRIMARY KEY AUTOINCREMENT, recipe BLOB UNIQUE,"
    "  name TEXT, run INTEGER, next INTEGER, state TEXT);"
    "CREATE TABLE inputs(key BLOB PRIMARY KEY, size INTEGER, modified INTEGER,"
    "  run INTEGER, outcomes BLOB, path BLOB, missing_since INTEGER) WITHOUT ROWID";

bool journal_counts_on(const weir_run *run)
{
    return run->request.watch || (run->manner & (WEIR_STAMPS | WEIR_CONSUMES)) != WEIR_STAMPS;
}

bool weir_stage_recalls(const weir_stage *stage)
{
    const weir_run *run = stage->graph->run;
    return run->request.resume && !journal_counts_on(run) && !stage->behind_reduce;
}

static weir_status check_sources(const weir_run *run, weir_error *error)
{
    const weir_stage *source = run->feeds->stage;
    if (run->feed_count > 1)
        return weir_fail(error, WEIR_INVALID, "a pipeline with several sources cannot be resumed");
    if (!(run->manner & WEIR_STAMPS) && !run->request.live && !operator_of(source)->restore)
        return weir_fail(error, WEIR_INVALID, "[%s] cannot be resumed", weir_stage_name(source));
    return WEIR_OK;
}

static void create_tables(database *store)
{
    char marks[80];
    snprintf(marks, sizeof marks, "PRAGMA application_id = %d; PRAGMA user_version = %d",
             APPLICATION, FORMAT);
    database_script(store, marks);
    database_script(store, schema);
}

static weir_status open_store(journal *journal, const char *path, weir_error *error)
{
    database *store = &journal->store;
    weir_request *request = &journal->run->request;
    database_open(store, request->dry_run && access(path, F_OK) != 0 ? "" : path, true);
    if (!database_number(store, "SELECT count(*) FROM sqlite_master"))
        create_tables(store);
    int64_t application = database_number(store, "PRAGMA application_id");
    int64_t format = database_number(store, "PRAGMA user_version");
    TRY(database_check(store, error));
    if (application != APPLICATION)
        return weir_fail(error, WEIR_FATAL, "%s is no journal of Weir's", path);
    if (format != FORMAT)
        return weir_fail(error, WEIR_FATAL,
                         "%s has format %lld, and this Weir reads format %d; use a newer Weir",
                         path, (long long)format, FORMAT);
    database_run(store, "UPDATE journal SET runs = runs + 1", "");
    journal->run_number = database_number(store, "SELECT runs FROM journal");
    request->identity = (uint32_t)database_number(store, "SELECT identity FROM journal");
    journal->next_sweep =
        (double)database_number(store, "SELECT swept FROM journal") + sweep_interval(journal);
    return database_check(store, error);
}

static void find_page(journal *journal, weir_stage *stage, const hash *recipe)
{
    weir_run *run = journal->run;
    page *page = &journal->pages[stage->index];
    database_run(&journal->store,
                 "INSERT INTO stages(recipe, name, run) VALUES (?, ?, ?)"
                 "ON CONFLICT(recipe) DO UPDATE SET run = excluded.run",
                 "bti", recipe, sizeof *recipe, weir_stage_name(stage), journal->run_number);
    sqlite3_stmt *row =
        database_run(&journal->store, "SELECT id, next, state FROM stages WHERE recipe = ?", "b",
                     recipe, sizeof *recipe);
    if (!row)
        return;
    page->id = sqlite3_column_int64(row, 0);
    uint64_t next = (uint64_t)sqlite3_column_int64(row, 1);
    const char *state = (const char *)sqlite3_column_text(row, 2);
    if (state && !(page->state = weir_from_json(state, strlen(state))))
        journal->store.fault = SQLITE_CORRUPT;
    if (stage->op->role != ROLE_SOURCE) {
        run->posts[stage->index].next_part = next;
    } else if (journal_counts_on(run)) {
        run->next_number = run->feeds->next_number = next;
    }
    if (stage->op->role != ROLE_SOURCE && !stage->behind_reduce) {
        page->end = journal->end_count++;
        journal->ends[page->end] = stage;
    }
}

/* A recipe that is not in use is forgotten, since this run may replace what it made. */
static weir_status find_pages(journal *journal, weir_error *error)
{
    const graph *graph = journal->run->graph;
    hash *recipes = recipes_of(journal->run);
    if (!recipes)
        return weir_no_memory(error);
    int64_t newest = database_number(&journal->store, "SELECT max(id) FROM stages");
    for (size_t i = 0; i < graph->stage_count; i++) {
        role role = graph->stages[i]->op->role;
        journal->pages[i].end = SIZE_MAX;
        if (role != ROLE_POINTWISE && role != ROLE_MAP)
            find_page(journal, graph->stages[i], &recipes[i]);
        journal->has_new_page |= journal->pages[i].id > newest;
    }
    free(recipes);
    database_run(&journal->store, "DELETE FROM stages WHERE run != ?", "i", journal->run_number);
    return database_check(&journal->store, error);
}

static weir_status open_files(journal *journal, bool crashed, weir_error *error)
{
    const char *folder = journal->folder;
    char *store = folder ? format_string("%s/journal.sqlite", folder) : strdup("");
    char *trail = folder ? format_string("%s/trail.sqlite", folder) : strdup("");
    weir_status status = store && trail ? open_store(journal, store, error) : weir_no_memory(error);
    if (status == WEIR_OK)
        status = trail_open(journal, journal->run->request.dry_run ? "" : trail, crashed, error);
    free(store);
    free(trail);
    return status;
}

weir_status journal_open(weir_run *run, weir_error *error)
{
    if (!run->request.resume)
        return WEIR_OK;
    TRY(check_sources(run, error));
    journal *journal = run->journal = calloc(1, sizeof *journal);
    if (!journal)
        return weir_no_memory(error);
    journal->run = run;
    pthread_mutex_init(&journal->lock, NULL);
    pthread_mutex_init(&journal->store_lock, NULL);
    pthread_mutex_init(&journal->trail.lock, NULL);
    condition_init(&journal->changed);
    journal->stage_count = run->graph->stage_count;
    journal->pages = calloc(journal->stage_count, sizeof *journal->pages);
    journal->ends = calloc(journal->stage_count, sizeof *journal->ends);
    if (!journal->pages || !journal->ends)
        return weir_no_memory(error);
    if (!(journal->working_folder = getcwd(NULL, 0)))
        return weir_fail(error, WEIR_FATAL, "cannot find the current folder: %m");
    bool crashed = false;
    TRY(claim_take(journal, &crashed, error));
    TRY(open_files(journal, crashed, error));
    return find_pages(journal, error);
}

bool journal_knows_recipes(const weir_run *run)
{
    return run->journal && !run->journal->has_new_page;
}

const weir_value *journal_state_of(const weir_run *run, const weir_stage *stage)
{
    return run->journal ? run->journal->pages[stage->index].state : NULL;
}

static void journal_free(journal *journal)
{
    group_free(journal, &journal->retired);
    group_free(journal, &journal->sealed);
    database_close(&journal->trail.database);
    database_close(&journal->store);
    for (size_t i = 0; journal->pages && i < journal->stage_count; i++)
        weir_value_free(journal->pages[i].state);
    pthread_cond_destroy(&journal->changed);
    pthread_mutex_destroy(&journal->trail.lock);
    pthread_mutex_destroy(&journal->store_lock);
    pthread_mutex_destroy(&journal->lock);
    free(journal->swept_to);
    free(journal->ends);
    free(journal->pages);
    free(journal->working_folder);
    free(journal->folder);
    free(journal);
}

void journal_close(weir_run *run)
{
    if (run->journal)
        journal_free(run->journal);
    if (run->claim >= 0)
        close(run->claim);
}
