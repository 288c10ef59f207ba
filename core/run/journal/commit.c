/* Committing in groups, on the journal's own thread. */
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "run/journal/inside.h"

void group_free(const journal *journal, group *freed)
{
    for (receipt *next; freed->first; freed->first = next) {
        next = freed->first->next;
        receipt_free(freed->first);
    }
    snapshots_free(freed->saved, journal->stage_count);
    *freed = (group){0};
}

static void group_add(group *group, receipt *first, receipt *last)
{
    if (first) {
        *(group->first ? &group->last->next : &group->first) = first;
        group->last = last;
    }
}

static weir_status keep_receipt(journal *journal, input *input, weir_error *error)
{
    journal->retired.wrote |= !input->skipped || input->delivered;
    receipt *receipt = input->receipt;
    if (!receipt || receipt->withdrawn)
        return WEIR_OK;
    if (!(receipt->label = weir_item_copy(input->label)))
        return weir_no_memory(error);
    receipt->failed = input->failed;
    input->receipt = NULL;
    group_add(&journal->retired, receipt, receipt);
    return WEIR_OK;
}

/* The source is ahead of any checkpoint, so its state is that of the last input before one. */
static weir_status keep_position(journal *journal, const job *job, weir_error *error)
{
    page *source = &journal->pages[job->run->feeds->stage->index];
    for (size_t i = job->input_count, size; i-- > 0;) {
        const char *position = weir_item_attachment(job->inputs[i]->label, WEIR_POSITION, &size);
        if (position && !position[size - 1]) {
            weir_value_free(source->state);
            return (source->state = weir_text(position)) ? WEIR_OK : weir_no_memory(error);
        }
    }
    return WEIR_OK;
}

static void save_source(const journal *journal, snapshot *saved, uint64_t next)
{
    size_t index = journal->run->feeds->stage->index;
    saved[index] = (snapshot){weir_value_share(journal->pages[index].state), next};
}

/* Checkpoints that come faster than the disk merge into one. */
static void seal(journal *journal, snapshot *saved)
{
    pthread_mutex_lock(&journal->lock);
    group_add(&journal->sealed, journal->retired.first, journal->retired.last);
    snapshots_free(journal->sealed.saved, journal->stage_count);
    journal->sealed.saved = saved;
    journal->sealed.wrote |= journal->retired.wrote;
    pthread_cond_signal(&journal->changed);
    pthread_mutex_unlock(&journal->lock);
    journal->retired = (group){0};
}

weir_status journal_retire(job *job, weir_error *error)
{
    journal *journal = job->run->journal;
    if (!journal || job->run->request.dry_run)
        return WEIR_OK;
    TRY(trail_land(job, error));
    if (job->run->aborted)
        return WEIR_OK;
    journal->retired.wrote |= job->extra_count > 0;
    for (size_t i = 0; i < job->input_count; i++)
        TRY(keep_receipt(journal, job->inputs[i], error));
    TRY(keep_position(journal, job, error));
    if (job->saved) {
        save_source(journal, job->saved, job->next_number);
        seal(journal, job->saved);
        job->saved = NULL;
    }
    return WEIR_OK;
}

/* With the store's lock held. */
static weir_status store(journal *journal, const group *group, weir_error *error)
{
    bool built = true;
    for (const receipt *receipt = group->first; receipt && built; receipt = receipt->next)
        built = !receipt_has_news(receipt) || receipt_store(receipt);
    for (size_t i = 0; i < journal->stage_count && built; i++) {
        if (!journal->pages[i].id)
            continue;
        const snapshot *saved = &group->saved[i];
        char *state = saved->state ? weir_to_json(saved->state) : NULL;
        built = state || !saved->state;
        database_run(&journal->store,
                     "UPDATE stages SET next = max(?, ifnull(next, 0)), state = ? WHERE id = ?",
                     "iti", (int64_t)saved->next, state, journal->pages[i].id);
        free(state);
    }
    if (!built)
        return weir_no_memory(error);
    database_commit(&journal->store);
    return database_check(&journal->store, error);
}

/* With the store's lock held, so that an input which comes straight back is not taken for known. */
static weir_status settle(journal *journal, const group *group, weir_error *error)
{
    weir_stage *source = journal->run->feeds->stage;
    const weir_source *role = &operator_of(source)->source;
    if (!(journal->run->manner & WEIR_CONSUMES) || !role->settled)
        return WEIR_OK;
    for (receipt *receipt = group->first; receipt; receipt = receipt->next) {
        weir_status status = role->settled(source, receipt->label, receipt->failed, error);
        TRY(absorb(NULL, source, status, error));
        if (status == WEIR_OK)
            database_run(&journal->store, "DELETE FROM inputs WHERE key = ?", "s",
                         weir_item_key(receipt->label));
        receipt_set_aside(receipt);
    }
    database_commit(&journal->store);
    return database_check(&journal->store, error);
}

/* One call for all the outputs costs far less than one for each file and folder. */
static weir_status make_durable(const journal *journal, weir_error *error)
{
    if (!journal->folder || syncfs(journal->run->claim) == 0)
        return WEIR_OK;
    return weir_fail(error, WEIR_FATAL, "cannot write to %s: %m", journal->run->request.output);
}

/* Its lock would otherwise guard nothing, and its commits go nowhere. */
static weir_status check_present(const journal *journal, weir_error *error)
{
    if (!journal->folder || access(journal->store.path, F_OK) == 0)
        return WEIR_OK;
    return weir_fail(error, WEIR_FATAL, "the journal in %s has vanished", journal->folder);
}

static weir_status commit(journal *journal, const group *group, weir_error *error)
{
    double start = now();
    TRY(check_present(journal, error));
    if (group->wrote)
        TRY(make_durable(journal, error));
    pthread_mutex_lock(&journal->store_lock);
    weir_status status = store(journal, group, error);
    if (status == WEIR_OK)
        status = settle(journal, group, error);
    pthread_mutex_unlock(&journal->store_lock);
    trace_span(journal->run, "journal", NULL, start, now(), 0);
    TRY(status);
    return trail_fulfil(journal, group->saved[journal->run->feeds->stage->index].next, error);
}

weir_status journal_begin(weir_run *run, weir_error *error)
{
    journal *journal = run->journal;
    if (!journal || run->request.dry_run)
        return WEIR_OK;
    group first = {0};
    weir_status status = WEIR_OK;
    for (size_t i = 0; i < journal->stage_count && status == WEIR_OK; i++)
        if (journal->pages[i].id && run->graph->stages[i] != run->feeds->stage)
            status = save_stage(run->graph->stages[i], &first.saved, error);
    if (status == WEIR_OK && first.saved) {
        save_source(journal, first.saved, run->next_number);
        status = store(journal, &first, error);
    }
    group_free(journal, &first);
    return status;
}

/* Gives the next group, which is empty if it is time to sweep. False when there is no more. */
static bool await_work(journal *journal, group *next)
{
    pthread_mutex_lock(&journal->lock);
    double wait;
    while ((wait = journal->next_sweep - wall_time()) > 0 && !journal->sealed.saved &&
           !journal->finished)
        condition_wait(&journal->changed, &journal->lock, deadline_after(wait));
    *next = journal->sealed;
    journal->sealed = (group){0};
    bool goes_on = next->saved || !journal->finished;
    pthread_mutex_unlock(&journal->lock);
    return goes_on;
}

static weir_status keep(journal *journal, weir_error *error)
{
    for (group next; await_work(journal, &next);) {
        weir_status status = next.saved ? commit(journal, &next, error) : WEIR_OK;
        group_free(journal, &next);
        TRY(status);
        if (wall_time() >= journal->next_sweep)
            TRY(expire_some(journal, error));
    }
    /* A run may be shorter than a sweep. */
    for (bool due = wall_time() >= journal->next_sweep; due && !journal->run->interrupted;) {
        TRY(expire_some(journal, error));
        due = journal->swept_to;
    }
    return WEIR_OK;
}

void journal_keep(weir_run *run, void *unused)
{
    (void)unused;
    weir_error error;
    if (run->request.dry_run)
        return;
    if (keep(run->journal, &error) != WEIR_OK)
        run_abort(run, &error);
    if (!run->aborted)
        claim_end_cleanly(run);
    pthread_mutex_lock(&run->lock);
    run->totals.finished = now();
    pthread_mutex_unlock(&run->lock);
}

void journal_finish(weir_run *run)
{
    journal *journal = run->journal;
    if (!journal)
        return;
    pthread_mutex_lock(&journal->lock);
    journal->finished = true;
    pthread_cond_signal(&journal->changed);
    pthread_mutex_unlock(&journal->lock);
}
