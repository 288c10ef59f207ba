/* The journal, as the rest of a run sees it.
 *
 * An input's *ends* are the sinks that it reaches, and the first reduce on any other path. Its
 * receipt says at which of them it is done. Receipts collect as jobs retire, and a checkpoint seals
 * them together with the stages' state. A thread of its own then makes the outputs durable, and
 * only then commits them. So the journal never promises more than a crash leaves.
 *
 * Every function does nothing in a run with no journal, or for a receipt that is NULL. */
#ifndef RUN_JOURNAL_JOURNAL_H
#define RUN_JOURNAL_JOURNAL_H

#include "run/job.h"

/* claim.c. For any run: refuses an output that a run with a journal is using. */
weir_status claim_respect(weir_run *run, weir_error *error);
/* Before anything is written: from here on, a run that dies leaves the next one to recover. */
weir_status claim_begin(const weir_run *run, weir_error *error);

/* open.c */
weir_status journal_open(weir_run *run, weir_error *error);
/* Whether an earlier run had every stage as it is now. */
bool journal_knows_recipes(const weir_run *run);
const weir_value *journal_state_of(const weir_run *run, const weir_stage *stage);
/* Whether inputs are numbered on from the last run, since they do not all come again. */
bool journal_counts_on(const weir_run *run);
/* Lets go of the claim too. */
void journal_close(weir_run *run);

/* receipt.c. Gives a stamped input its receipt, and notes in the parcel if it is done, has to go
 * alone, or has crashed too often. */
weir_status journal_admit(weir_run *run, parcel *parcel, weir_error *error);
/* Whether an earlier run brought the input through this stage. */
bool receipt_has_done(const receipt *receipt, const weir_stage *stage);
/* Whether nothing at all is left to do. */
bool receipt_is_spent(const receipt *receipt);
weir_status receipt_replay(const receipt *receipt, weir_stage *stage, weir_error *error);
/* What a sink declined is not done, since its output is not this recipe's. */
void receipt_decline(receipt *receipt, const weir_stage *stage);
void receipt_complete(receipt *receipt, const weir_stage *stage);
void receipt_withdraw(receipt *receipt);
void receipt_free(receipt *receipt);

/* trail.c. Before a job touches its inputs. */
weir_status journal_take_off(const job *job, weir_error *error);

/* commit.c. Commits the stages' state as it is before any input. */
weir_status journal_begin(weir_run *run, weir_error *error);
/* Takes over the job's receipts and snapshots. */
weir_status journal_retire(job *job, weir_error *error);
/* The journal's thread, which runs until journal_finish. */
void journal_keep(weir_run *run, void *unused);
void journal_finish(weir_run *run);

#endif
