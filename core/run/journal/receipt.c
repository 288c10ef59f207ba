/* Receipts: what the journal knows of one input, and what this run adds to that.
 *
 * In a row, an outcome is the id of its stage and the size of its notes, as 32 bits each with the
 * low byte first, and then the notes. Only those that are done are there. */
#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "base/set.h"
#include "run/journal/inside.h"

int64_t version_id(const char *key, const weir_stamp *stamp)
{
    hash seed = stamp ? (hash){stamp->size, (uint64_t)stamp->modified} : (hash){0};
    return (int64_t)hash_text(key, seed).low;
}

static receipt *receipt_new(journal *journal, int64_t id)
{
    receipt *made = calloc(1, sizeof *made + journal->end_count * sizeof(outcome));
    if (made) {
        made->journal = journal;
        made->id = id;
    }
    return made;
}

void receipt_free(receipt *receipt)
{
    if (!receipt)
        return;
    journal *journal = receipt->journal;
    receipt_set_aside(receipt);
    for (size_t i = 0; i < journal->end_count; i++)
        free(receipt->outcomes[i].notes.data);
    weir_item_free(receipt->label);
    free(receipt);
}

static bool make_pending(receipt *own)
{
    journal *journal = own->journal;
    pthread_mutex_lock(&journal->lock);
    const int64_t *found = set_add(&journal->pending, &own->id);
    own->pending = found == &own->id;
    pthread_mutex_unlock(&journal->lock);
    return found;
}

void receipt_set_aside(receipt *receipt)
{
    if (!receipt->pending)
        return;
    pthread_mutex_lock(&receipt->journal->lock);
    set_remove(&receipt->journal->pending, receipt->id);
    pthread_mutex_unlock(&receipt->journal->lock);
    receipt->pending = false;
}

static outcome *outcome_at(const receipt *receipt, const weir_stage *stage)
{
    size_t end = receipt ? receipt->journal->pages[stage->index].end : SIZE_MAX;
    return end == SIZE_MAX ? NULL : (outcome *)&receipt->outcomes[end];
}

static void unpack(receipt *receipt, const char *packed, size_t left)
{
    const journal *journal = receipt->journal;
    for (uint32_t head[2]; left >= sizeof head;) {
        memcpy(head, packed, sizeof head);
        size_t size = le32toh(head[1]);
        if (size > left - sizeof head)
            return;
        for (size_t i = 0; i < journal->end_count; i++) {
            outcome *outcome = &receipt->outcomes[i];
            if (journal->pages[journal->ends[i]->index].id != le32toh(head[0]))
                continue;
            if (size)
                text_add_bytes(&outcome->notes, packed + sizeof head, size);
            outcome->state = outcome->notes.failed ? TO_DO : DONE_BEFORE;
        }
        packed += sizeof head + size;
        left -= sizeof head + size;
    }
}

/* With the store's lock held. Gives the run that last had this version, or 0. */
static int64_t look_up(receipt *receipt, const char *key, const weir_stamp *stamp)
{
    sqlite3_stmt *row =
        database_run(&receipt->journal->store,
                     "SELECT run, outcomes FROM inputs WHERE key = ? AND size = ? AND modified = ?",
                     "sii", key, (int64_t)stamp->size, stamp->modified);
    if (!row)
        return 0;
    const char *packed = sqlite3_column_blob(row, 1);
    unpack(receipt, packed, (size_t)sqlite3_column_bytes(row, 1));
    return sqlite3_column_int64(row, 0);
}

bool receipt_store(const receipt *receipt)
{
    journal *journal = receipt->journal;
    text packed = {0};
    for (size_t i = 0; i < journal->end_count; i++) {
        const text *notes = &receipt->outcomes[i].notes;
        uint32_t head[] = {htole32((uint32_t)journal->pages[journal->ends[i]->index].id),
                           htole32((uint32_t)notes->length)};
        if (receipt->outcomes[i].state < DONE)
            continue;
        text_add_bytes(&packed, head, sizeof head);
        if (notes->length)
            text_add_bytes(&packed, notes->data, notes->length);
    }
    const weir_stamp *stamp = stamp_of(receipt->label);
    const char *given = weir_item_path(receipt->label);
    char *path =
        *given == '/' ? strdup(given) : format_string("%s/%s", journal->working_folder, given);
    bool built = path && !packed.failed;
    if (built)
        database_run(&journal->store, "REPLACE INTO inputs VALUES (?, ?, ?, ?, ?, ?, NULL)",
                     "siiibs", weir_item_key(receipt->label), (int64_t)stamp->size, stamp->modified,
                     journal->run_number, packed.data, packed.length, path);
    free(path);
    free(packed.data);
    return built;
}

static bool is_all_done(const receipt *receipt)
{
    for (size_t i = 0; i < receipt->journal->end_count; i++)
        if (receipt->outcomes[i].state != DONE_BEFORE)
            return false;
    return true;
}

bool weir_stage_knows(const weir_stage *stage, const char *key, weir_stamp stamp)
{
    journal *journal = stage->graph->run->journal;
    receipt *asked = journal ? receipt_new(journal, version_id(key, &stamp)) : NULL;
    if (!asked)
        return false;
    pthread_mutex_lock(&journal->store_lock);
    pthread_mutex_lock(&journal->lock);
    bool known = set_has(&journal->pending, asked->id);
    pthread_mutex_unlock(&journal->lock);
    known = known || look_up(asked, key, &stamp) == journal->run_number || is_all_done(asked);
    pthread_mutex_unlock(&journal->store_lock);
    receipt_free(asked);
    return known;
}

/* Lets each sink say whether what it did still stands. */
static void recall(receipt *receipt, const weir_item *item)
{
    const journal *journal = receipt->journal;
    bool replays = false;
    for (size_t i = 0; i < journal->end_count; i++) {
        outcome *outcome = &receipt->outcomes[i];
        const weir_sink *sink = &operator_of(journal->ends[i])->sink;
        if (outcome->state == DONE_BEFORE && sink->recall &&
            !sink->recall(journal->ends[i], item, outcome->notes.data, outcome->notes.length)) {
            outcome->state = TO_DO;
            outcome->notes.length = 0;
        }
        replays |= sink->replay && outcome->notes.length;
    }
    receipt->spent = is_all_done(receipt) && !replays && !(journal->run->manner & WEIR_CONSUMES);
}

static void judge(parcel *parcel, const weir_stage *source)
{
    verdict verdict = trail_verdict(&parcel->receipt->journal->trail, parcel->receipt->id);
    parcel->alone = verdict == SUSPECTED;
    if (verdict == GUILTY) {
        weir_error cause;
        weir_fail(&cause, WEIR_FAILED,
                  "Weir has crashed on it again and again, and leaves it until it changes");
        parcel_fail(parcel, source, &cause);
    }
}

weir_status journal_admit(weir_run *run, parcel *parcel, weir_error *error)
{
    journal *journal = run->journal;
    const weir_stamp *stamp = journal && run->manner & WEIR_STAMPS ? stamp_of(parcel->item) : NULL;
    if (!stamp)
        return WEIR_OK;
    const char *key = weir_item_key(parcel->item);
    receipt *receipt = parcel->receipt = receipt_new(journal, version_id(key, stamp));
    if (!receipt || (run->request.watch && !make_pending(receipt)))
        return weir_no_memory(error);
    pthread_mutex_lock(&journal->store_lock);
    look_up(receipt, key, stamp);
    weir_status status = database_check(&journal->store, error);
    pthread_mutex_unlock(&journal->store_lock);
    if (status != WEIR_OK || parcel->status != WEIR_OK)
        return status;
    recall(receipt, parcel->item);
    if (is_all_done(receipt))
        parcel->status = WEIR_DROPPED;
    else
        judge(parcel, run->feeds->stage);
    return WEIR_OK;
}

bool receipt_has_done(const receipt *receipt, const weir_stage *stage)
{
    const outcome *outcome = outcome_at(receipt, stage);
    return outcome && outcome->state == DONE_BEFORE;
}

bool receipt_is_spent(const receipt *receipt)
{
    return receipt && receipt->spent;
}

bool receipt_has_news(const receipt *receipt)
{
    return !is_all_done(receipt);
}

weir_status receipt_replay(const receipt *receipt, weir_stage *stage, weir_error *error)
{
    const text *notes = &outcome_at(receipt, stage)->notes;
    const weir_sink *sink = &operator_of(stage)->sink;
    return sink->replay && notes->length ? sink->replay(stage, notes->data, notes->length, error)
                                         : WEIR_OK;
}

void receipt_decline(receipt *receipt, const weir_stage *stage)
{
    outcome *outcome = outcome_at(receipt, stage);
    if (outcome)
        outcome->state = DECLINED;
}

void receipt_complete(receipt *receipt, const weir_stage *stage)
{
    outcome *outcome = outcome_at(receipt, stage);
    if (outcome && outcome->state == TO_DO)
        outcome->state = DONE;
}

void receipt_withdraw(receipt *receipt)
{
    if (receipt) {
        receipt->withdrawn = true;
        receipt_set_aside(receipt);
    }
}

bool weir_stage_remember(weir_stage *stage, const void *notes, size_t size)
{
    outcome *outcome = outcome_at(stage->graph->run->posts[stage->index].receipt, stage);
    if (outcome)
        text_add_bytes(&outcome->notes, notes, size);
    return !outcome || !outcome->notes.failed;
}
