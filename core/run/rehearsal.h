/* A run that only measures: it goes round and round some samples, commits nothing, and compares
 * what reaches its sinks with what did the first time. */
#ifndef RUN_REHEARSAL_H
#define RUN_REHEARSAL_H

#include "run/job.h"

/* Lasts from run to run. Starts zeroed. */
typedef struct rehearsal {
    batch *samples; /* for each source; their slots have no input */
    size_t source_count;
    size_t count; /* of the longest source; a shorter one repeats its own */

    /* These are written as jobs retire. */
    uint64_t *digests; /* of each sample's results */
    size_t recorded, failed;
    double work; /* of those that are recorded */
    bool differs;
} rehearsal;

void rehearsal_free(rehearsal *rehearsal);

/* start.c */
weir_status run_start(const weir_pipeline *pipeline, const weir_run_options *options,
                      rehearsal *rehearsal, weir_run **started, weir_error *error);

/* Of sinks, only those that write files take part, as far as their drafts. */
bool stage_sits_out(const weir_stage *stage);
/* Once the sources are open. The first run takes the samples from them. */
weir_status rehearsal_begin(weir_run *run, weir_error *error);
/* Takes over `item`. WEIR_END when there are enough. */
weir_status rehearsal_take(weir_run *run, const feed *feed, weir_item *item, weir_error *error);
/* In place of a source's `produce`. */
weir_status rehearsal_produce(weir_run *run, feed *feed, weir_error *error);
/* Before each step. */
weir_status rehearsal_note(job *job, const step *step, weir_error *error);
void rehearsal_retire(const job *job);

#endif
