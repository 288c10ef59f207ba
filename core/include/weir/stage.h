/* What an operator's functions can ask of the stage that they run as. */
#ifndef WEIR_STAGE_H
#define WEIR_STAGE_H

#include <weir/work.h>

WEIR_API const char *weir_stage_name(const weir_stage *stage);
WEIR_API weir_engine *weir_stage_engine(const weir_stage *stage);
/* weir_operator.state_size bytes, zeroed at first. */
WEIR_API void *weir_stage_state(const weir_stage *stage);
/* Tells the user, after the stage's name. */
WEIR_API void weir_stage_warn(const weir_stage *stage, const char *format, ...) WEIR_PRINTF(2, 3);

/* Keys, already checked. One that is unset and has no fallback reads as zero or NULL. */
WEIR_API bool weir_key_given(const weir_stage *stage, const char *key);
WEIR_API int64_t weir_key_int(const weir_stage *stage, const char *key); /* a choice's index */
WEIR_API double weir_key_float(const weir_stage *stage, const char *key);
WEIR_API bool weir_key_bool(const weir_stage *stage, const char *key);
WEIR_API const char *weir_key_text(const weir_stage *stage, const char *key);
/* The same, but a path is not made relative to the pipeline's file. */
WEIR_API const char *weir_key_as_written(const weir_stage *stage, const char *key);
WEIR_API const double *weir_key_numbers(const weir_stage *stage, const char *key, size_t *count);
/* The file that a path names, with a zero byte after it, for the caller to free. On failure NULL,
 * and an error as from weir_key_error. */
WEIR_API char *weir_key_file(const weir_stage *stage, const char *key, size_t limit, size_t *size,
                             weir_error *error);
/* The whole names of the keys given in a family such as "param."; NULL past the last. */
WEIR_API const char *weir_key_in_family(const weir_stage *stage, const char *family, size_t index);
/* Returns WEIR_INVALID with a message that begins with the key's file and line. */
WEIR_API weir_status weir_key_error(const weir_stage *stage, const char *key, weir_error *error,
                                    const char *format, ...) WEIR_PRINTF(4, 5);
/* A #line directive that makes a compiler point into the key's value. The caller frees it. */
WEIR_API char *weir_key_line_directive(const weir_stage *stage, const char *key);

/* In `prepare`: OpenCL C to use instead of the descriptor's, and a table for a pointwise fragment,
 * which gets it as a last parameter `global const float *`, aligned for float4. Both are copied. */
WEIR_API bool weir_stage_set_source(weir_stage *stage, const char *source);
/* Appends to that source, which starts empty. */
WEIR_API bool weir_stage_add_source(weir_stage *stage, const char *format, ...) WEIR_PRINTF(2, 3);
WEIR_API bool weir_stage_set_table(weir_stage *stage, const float *values, size_t count);
/* In `prepare`, for a map with both forms and `process` whose keys decide what it looks at. With
 * WEIR_NOTHING it is `fields_only`, and only `process` runs. With any other payload only the forms
 * do, and false means that no such payload can arrive. Likewise for a sink with `encoding`, which
 * WEIR_NOTHING turns off. */
WEIR_API bool weir_stage_set_payload(weir_stage *stage, weir_payload payload);

/* In `prepare` or `open`, for kernels that cost far more than a pass over the pixels: the
 * arithmetic operations for each item. It helps to choose a device. */
WEIR_API void weir_stage_set_cost(weir_stage *stage, double operations);

/* The rest is for a running stage, from `open` on, unless it names `prepare`. */

/* In `prepare` or `open`: one object for all the stages of a run that ask for this name. It is
 * destroyed after they are released. NULL if it cannot be made. */
WEIR_API void *weir_stage_shared(weir_stage *stage, const char *name, void *(*create)(void),
                                 void (*destroy)(void *object));

/* What the user asked of this run. */
typedef struct weir_request {
    size_t size;
    const char *const *inputs;
    size_t input_count;
    const char *output; /* NULL if none was given */
    size_t source_count, sink_count;
    weir_existing existing; /* never WEIR_EXISTING_DEFAULT */
    bool dry_run;
    bool watch;
    /* These are final once every source is open; see stream.h. */
    bool resume; /* a journal is kept */
    bool live, endless;
    /* These are set before `begin`. */
    bool resumable;    /* the journal outlasts this run */
    bool recovering;   /* the last run with this journal did not end cleanly */
    uint32_t identity; /* the same in every run with this journal; 0 with none */
} weir_request;

/* In `prepare` it is NULL if no run will follow, as under weir check; otherwise its members are not
 * set until `open`. */
WEIR_API const weir_request *weir_stage_request(const weir_stage *stage);
WEIR_API bool weir_stage_stopping(const weir_stage *stage);
/* Whether an existing file or folder is an input of any source, under whatever name. */
WEIR_API bool weir_stage_is_input(const weir_stage *stage, const char *path);

typedef enum weir_tally {
    WEIR_TALLY_PASSED_OVER, /* something in the input that is not an item */
    WEIR_TALLY_REPLACED,    /* an output of an earlier run */
    WEIR_TALLY_LATE,        /* an item that came after its window had closed */
} weir_tally;

WEIR_API void weir_stage_tally(const weir_stage *stage, weir_tally what);
/* Tells the caller of the run where an item went or, in a dry run, would go. */
WEIR_API void weir_stage_announce(const weir_stage *stage, const weir_item *item, const char *path);
/* In a sink that `delivers`: hands a copy of an item, or news of an input with none, to
 * weir_run_pull. */
WEIR_API weir_status weir_stage_deliver(weir_stage *stage, const weir_item *item,
                                        weir_error *error);
WEIR_API weir_status weir_stage_deliver_marker(weir_stage *stage, const weir_marker *marker,
                                               weir_error *error);

/* For host code that talks to a stage with which it shares no edge, on whichever rank. Every copy
 * of the stage `to` gets a copy of the item, whose payload must no longer be written. Does not
 * wait, and so the run fails if more than its memory budget is left unreceived. Not before the
 * first input. */
WEIR_API weir_status weir_stage_send(const weir_stage *stage, const char *to, const weir_item *item,
                                     weir_error *error);
/* The next item that the stage `from` has sent to this one, for the caller to free. A negative
 * timeout, in seconds, never ends. WEIR_TIMEOUT if none came, and WEIR_END if the run ends first.
 */
WEIR_API weir_status weir_stage_receive(const weir_stage *stage, const char *from, double timeout,
                                        weir_item **item, weir_error *error);

/* Where a stage's results go. Valid during the call that receives it. */
typedef struct weir_emitter weir_emitter;

/* Takes over `item`, and treats NULL as out of memory. In a source it waits for room, and returns
 * WEIR_END once the run is stopping. Whatever else than WEIR_OK it returns, return it too. */
WEIR_API weir_status weir_emit(weir_emitter *out, weir_item *item, weir_error *error);
/* For an operator with `kernels`: calls `enqueue` with a work of no items on the stage's device,
 * and waits for it. Those kernels have no BATCH. After trouble with the device, `enqueue` is called
 * again on another, so it must not write over what it starts from. */
WEIR_API weir_status weir_compute(weir_emitter *out,
                                  weir_status (*enqueue)(weir_work *work, void *user), void *user,
                                  weir_error *error);
/* For sources. */
WEIR_API weir_status weir_emit_watermark(weir_emitter *out, double time, weir_error *error);
WEIR_API weir_status weir_emit_checkpoint(weir_emitter *out, uint64_t number, weir_error *error);

#endif
