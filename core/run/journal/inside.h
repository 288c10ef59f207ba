/* What the journal's own files share. docs/journal.md describes the format. */
#ifndef RUN_JOURNAL_INSIDE_H
#define RUN_JOURNAL_INSIDE_H

#include "run/journal/database.h"
#include "run/journal/journal.h"

/* What became of an input at one of its ends. */
typedef struct outcome {
    enum {
        TO_DO,
        DECLINED,
        DONE,
        DONE_BEFORE
    } state;
    text notes;
} outcome;

struct receipt {
    receipt *next;
    journal *journal;
    int64_t id;       /* of this version of the input */
    weir_item *label; /* from retirement on */
    bool failed, withdrawn, spent, in_flight, pending;
    outcome outcomes[];
};

/* A stage's row in the journal. */
typedef struct page {
    int64_t id;        /* another for every new recipe; 0 for a stage that has no row */
    size_t end;        /* its place among a receipt's outcomes, or SIZE_MAX */
    weir_value *state; /* as it was restored; a source's follows the inputs that retire */
} page;

/* What one transaction commits. */
typedef struct group {
    receipt *first, *last;
    snapshot *saved;
    bool wrote; /* a sink may have, since the last one */
} group;

/* What is in flight, and who may have caused a crash. It has to outlast only the process. */
typedef struct trail {
    pthread_mutex_t lock;
    database database;
    bool has_suspects, has_intents; /* from earlier runs */
} trail;

struct journal {
    weir_run *run;
    char *folder; /* NULL for a temporary one */
    char *working_folder;
    int64_t run_number;
    page *pages;
    size_t stage_count;
    bool has_new_page;
    weir_stage **ends;
    size_t end_count;
    trail trail;

    group retired; /* for the job that is retiring */

    pthread_mutex_t store_lock;
    database store;

    /* For its thread alone. */
    double next_sweep; /* on the wall clock */
    char *swept_to;    /* a key, during a sweep */

    pthread_mutex_t lock; /* is never held while another is taken */
    pthread_cond_t changed;
    group sealed;
    void *pending; /* in a watch: the set of the ids that are not committed */
    bool finished;
};

static inline const weir_stamp *stamp_of(const weir_item *item)
{
    size_t size;
    const weir_stamp *stamp = weir_item_attachment(item, WEIR_STAMP, &size);
    return size >= sizeof *stamp ? stamp : NULL;
}

/* claim.c. Makes the journal's folder and locks it. `crashed` is as weir_run_note_crash left it. */
weir_status claim_take(journal *journal, bool *crashed, weir_error *error);
/* Notes that the next run has nothing to recover. */
void claim_end_cleanly(const weir_run *run);

/* recipe.c. For each stage, a hash of all that its results depend on. The caller frees them. */
hash *recipes_of(const weir_run *run);

/* receipt.c */
int64_t version_id(const char *key, const weir_stamp *stamp);
/* With the store's lock held. False when out of memory. */
bool receipt_store(const receipt *receipt);
/* Whether its row may differ from what is stored. */
bool receipt_has_news(const receipt *receipt);
/* Takes it off the pending ones. */
void receipt_set_aside(receipt *receipt);

/* trail.c. An empty path makes a temporary one. */
weir_status trail_open(journal *journal, const char *path, bool crashed, weir_error *error);
typedef enum verdict {
    UNSUSPECTED,
    SUSPECTED,
    GUILTY
} verdict;
verdict trail_verdict(trail *trail, int64_t id);
weir_status trail_land(const job *job, weir_error *error);
/* Forgets what this run intended for the inputs before that number. */
weir_status trail_fulfil(journal *journal, uint64_t number, weir_error *error);

/* expire.c. Looks at some rows for inputs that have vanished, and sets `next_sweep`. */
weir_status expire_some(journal *journal, weir_error *error);
double sweep_interval(const journal *journal);

/* commit.c */
void group_free(const journal *journal, group *group);

#endif
