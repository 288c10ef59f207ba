/* The trail: which inputs are in flight, which were when a run died, and what sinks have done since
 * the last commit.
 *
 * An input that was in flight at a death is a suspect, and goes alone until it has got through. A
 * crash gives it CRASH points, so the second makes it guilty. A death that nobody explained may be
 * the kernel's for lack of memory, or just someone's kill -9. It gives one point, and only to an
 * input that was alone. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "run/journal/inside.h"

enum {
    CRASH = 3,
    GUILT = 5
};

static const char schema[] =
    "CREATE TABLE IF NOT EXISTS flight(number INTEGER PRIMARY KEY, id INTEGER, alone INTEGER);"
    "CREATE TABLE IF NOT EXISTS suspects(id INTEGER PRIMARY KEY, points INTEGER, run INTEGER);"
    "CREATE TABLE IF NOT EXISTS intents(id INTEGER PRIMARY KEY, intent BLOB, run INTEGER,"
    "  number INTEGER)";

/* Rows that no run comes back to would otherwise stay for ever. */
static const char caps[] =
    "DELETE FROM suspects WHERE id IN"
    "  (SELECT id FROM suspects ORDER BY points DESC, run DESC LIMIT -1 OFFSET 50000);"
    "DELETE FROM intents WHERE id IN"
    "  (SELECT id FROM intents ORDER BY run DESC LIMIT -1 OFFSET 200000)";

static void open_checked(database *database, const char *path)
{
    database_open(database, path, false);
    if (database_run(database, "SELECT 1 FROM pragma_quick_check WHERE quick_check != 'ok'", ""))
        database->fault = SQLITE_CORRUPT;
    database_script(database, schema);
}

weir_status trail_open(journal *journal, const char *path, bool crashed, weir_error *error)
{
    trail *trail = &journal->trail;
    database *database = &trail->database;
    open_checked(database, path);
    /* A power cut can damage it, and one from before a journal was deleted means nothing. */
    if (*path && (database_is_damaged(database) || journal->run_number == 1)) {
        database_close(database);
        unlink(path);
        open_checked(database, path);
    }
    database_run(database,
                 "INSERT INTO suspects SELECT id, max(alone, ?), ? FROM flight WHERE true "
                 "ON CONFLICT(id) DO UPDATE SET points = points + excluded.points",
                 "ii", (int64_t)(crashed ? CRASH : 0), journal->run_number);
    database_script(database, "DELETE FROM flight");
    database_script(database, caps);
    trail->has_suspects = database_run(database, "SELECT 1 FROM suspects", "");
    trail->has_intents = database_run(database, "SELECT 1 FROM intents", "");
    database_commit(database);
    return database_check(database, error);
}

verdict trail_verdict(trail *trail, int64_t id)
{
    if (!trail->has_suspects)
        return UNSUSPECTED;
    pthread_mutex_lock(&trail->lock);
    sqlite3_stmt *row =
        database_run(&trail->database, "SELECT points FROM suspects WHERE id = ?", "i", id);
    verdict verdict = !row ? UNSUSPECTED : sqlite3_column_int(row, 0) < GUILT ? SUSPECTED : GUILTY;
    pthread_mutex_unlock(&trail->lock);
    return verdict;
}

static weir_status commit_and_unlock(trail *trail, weir_error *error)
{
    database_commit(&trail->database);
    weir_status status = database_check(&trail->database, error);
    pthread_mutex_unlock(&trail->lock);
    return status;
}

weir_status journal_take_off(const job *job, weir_error *error)
{
    trail *trail = NULL;
    for (size_t i = 0; i < job->input_count; i++) {
        const input *input = job->inputs[i];
        if (!input->receipt || input->receipt->in_flight || input->failed || input->skipped)
            continue;
        if (!trail)
            pthread_mutex_lock(&(trail = &job->run->journal->trail)->lock);
        input->receipt->in_flight = true;
        database_run(&trail->database, "REPLACE INTO flight VALUES (?, ?, ?)", "iii",
                     (int64_t)input->number, input->receipt->id, (int64_t)job->alone);
    }
    return trail ? commit_and_unlock(trail, error) : WEIR_OK;
}

weir_status trail_land(const job *job, weir_error *error)
{
    const input *last = NULL;
    for (size_t i = 0; i < job->input_count; i++)
        if (job->inputs[i]->receipt && job->inputs[i]->receipt->in_flight)
            last = job->inputs[i];
    if (!last)
        return WEIR_OK;
    trail *trail = &job->run->journal->trail;
    pthread_mutex_lock(&trail->lock);
    database_run(&trail->database, "DELETE FROM flight WHERE number <= ?", "i",
                 (int64_t)last->number);
    if (job->alone && !job->run->aborted)
        database_run(&trail->database, "DELETE FROM suspects WHERE id = ?", "i", last->receipt->id);
    return commit_and_unlock(trail, error);
}

/* NULL for an item that no later run will meet again, such as a camera's. */
static trail *trail_for(const weir_stage *stage, const weir_item *item)
{
    const weir_run *run = stage->graph->run;
    bool fleeting = run->request.live && !(run->manner & WEIR_STAMPS) && item->input != NO_INPUT;
    return run->journal && !fleeting ? &run->journal->trail : NULL;
}

static int64_t intent_id(const weir_stage *stage, const weir_item *item)
{
    int64_t parts[] = {version_id(weir_item_key(item), stamp_of(item)), (int64_t)item->part,
                       stage->graph->run->journal->pages[stage->index].id};
    return (int64_t)hash_bytes(parts, sizeof parts, (hash){0}).low;
}

weir_status weir_stage_intend(const weir_stage *stage, const weir_item *item, const char *intent,
                              weir_error *error)
{
    trail *trail = trail_for(stage, item);
    if (!trail)
        return WEIR_OK;
    pthread_mutex_lock(&trail->lock);
    database_run(&trail->database, "REPLACE INTO intents VALUES (?, ?, ?, ?)", "isii",
                 intent_id(stage, item), intent, stage->graph->run->journal->run_number,
                 item->input == NO_INPUT ? INT64_MAX : (int64_t)item->input);
    return commit_and_unlock(trail, error);
}

char *weir_stage_intended(const weir_stage *stage, const weir_item *item)
{
    trail *trail = trail_for(stage, item);
    if (!trail || !trail->has_intents)
        return NULL;
    pthread_mutex_lock(&trail->lock);
    sqlite3_stmt *row =
        database_run(&trail->database, "SELECT intent FROM intents WHERE id = ? AND run < ?", "ii",
                     intent_id(stage, item), stage->graph->run->journal->run_number);
    const char *found = row ? (const char *)sqlite3_column_text(row, 0) : NULL;
    char *intent = found ? strdup(found) : NULL;
    pthread_mutex_unlock(&trail->lock);
    return intent;
}

weir_status trail_fulfil(journal *journal, uint64_t number, weir_error *error)
{
    pthread_mutex_lock(&journal->trail.lock);
    database_run(&journal->trail.database, "DELETE FROM intents WHERE run = ? AND number < ?", "ii",
                 journal->run_number, (int64_t)number);
    return commit_and_unlock(&journal->trail, error);
}
