/* What operators need for streams that never end, and for runs that keep a journal. */
#ifndef WEIR_STREAM_H
#define WEIR_STREAM_H

#include <weir/stage.h>

/* Bits. All but the last are for sources. */
typedef enum weir_manner {
    WEIR_STAMPS = 1,      /* gives every input again in each run, with a WEIR_STAMP if `resume` */
    WEIR_CONSUMES = 2,    /* disposes of its inputs in `settled`, which implies `resume` */
    WEIR_LIVE = 4,        /* somebody may be waiting for each result */
    WEIR_ENDLESS = 8,     /* ends only when it is stopped; implies WEIR_LIVE */
    WEIR_WATCHES = 16,    /* does as `watch` asks */
    WEIR_OUT_IS_FILE = 32 /* this sink takes OUT for the name of a file */
} weir_manner;

/* In `open`. */
WEIR_API void weir_stage_declare(weir_stage *stage, uint32_t manner);

/* Sources */

/* A descriptor that becomes readable once the run is stopping, for poll(). */
WEIR_API int weir_stage_stop_descriptor(const weir_stage *stage);
/* Inputs that the source knows of and has yet to emit. */
WEIR_API void weir_stage_set_backlog(const weir_stage *stage, uint64_t count);
/* Like weir_emit, but where enough items are waiting already, counts this one as dropped and
 * returns WEIR_DROPPED. */
WEIR_API weir_status weir_emit_or_drop(weir_emitter *out, weir_item *item, weir_error *error);
/* Like weir_emit, for an input that has failed for the cause in `error`. */
WEIR_API weir_status weir_emit_failure(weir_emitter *out, weir_item *item, weir_error *error);

/* Reduces */

/* Asks for a WEIR_TICK once the clock of weir_item_arrival reaches `time`. Every tick cancels all
 * that was asked for, by any stage, so ask again at each. */
WEIR_API void weir_stage_wake_at(const weir_stage *stage, double time);

/* The journal. Without one, these do nothing and give false or NULL. */

/* An attachment, with which an input's key tells one version of it from another. */
#define WEIR_STAMP "stamp"
typedef struct weir_stamp {
    uint64_t size;
    int64_t modified; /* nanoseconds since 1970 */
} weir_stamp;

/* An attachment of text, with its terminator, for a source that has no stamps: where it would go on
 * after this item. `restore` gets the last one that is done. */
#define WEIR_POSITION "position"

/* In `prepare` or `open`: results depend on these bytes, besides the keys and what weir_key_file
 * has read. */
WEIR_API void weir_stage_depends_on(const weir_stage *stage, const void *data, size_t size);
/* In a watch: whether this version of an input is done, on its way, or has failed in this run. */
WEIR_API bool weir_stage_knows(const weir_stage *stage, const char *key, weir_stamp stamp);

/* From `open` on: whether a sink meets every input of earlier runs again, in `recall` and `replay`.
 * Otherwise it has to build on what it saved. */
WEIR_API bool weir_stage_recalls(const weir_stage *stage);
/* In `commit`: adds to the sink's notes on this input. False when out of memory. */
WEIR_API bool weir_stage_remember(weir_stage *stage, const void *notes, size_t size);

/* Before a sink does what must not happen twice. If the process is killed before the next
 * checkpoint, a later run gets the text back for the same item, and frees it. What is intended for
 * an item that belongs to no input outlasts checkpoints. */
WEIR_API weir_status weir_stage_intend(const weir_stage *stage, const weir_item *item,
                                       const char *intent, weir_error *error);
WEIR_API char *weir_stage_intended(const weir_stage *stage, const weir_item *item);

#endif
