/* Embedding Weir: load a pipeline, run it, push items in and pull results out.
 *
 * The library keeps no global state, prints nothing and installs no signal handler. An engine and
 * a run may be used from several threads; a pipeline too, once it is no longer being changed.
 * Structs that begin with `size` are passed zeroed, with that set to their sizeof. */
#ifndef WEIR_WEIR_H
#define WEIR_WEIR_H

#include <weir/item.h>

WEIR_API const char *weir_version(void);

typedef enum weir_level {
    WEIR_WARNING,
    WEIR_DETAIL,
} weir_level;

typedef struct weir_engine_options {
    size_t size;
    const char *plugin_path; /* folders, separated by colons, searched before WEIR_PLUGIN_PATH */
    void (*log)(void *user, weir_level level, const char *message); /* from any thread */
    void *user;
    /* The program's own operators, codecs and drivers, which come before any other plugin's. After
     * WEIR_PLUGIN(), this is &weir_plugin_entry. */
    const struct weir_plugin *plugin;
} weir_engine_options;

/* `options` may be NULL. Free an engine after every run, pipeline and item made from it. */
WEIR_API weir_status weir_engine_new(const weir_engine_options *options, weir_engine **engine,
                                     weir_error *error);
WEIR_API void weir_engine_free(weir_engine *engine);

/* Lists of records, as `weir devices --json` and `weir ops --json` print them. With a `name`,
 * just that operator. */
WEIR_API weir_status weir_engine_devices(weir_engine *engine, weir_value **devices,
                                         weir_error *error);
WEIR_API weir_status weir_engine_operators(weir_engine *engine, const char *name,
                                           weir_value **operators, weir_error *error);
/* The text of NAME.index, which beside NAME.so keeps that plugin unloaded until it is needed. */
WEIR_API weir_status weir_plugin_index(const char *path, char **index, weir_error *error);

typedef struct weir_pipeline weir_pipeline;

/* From a file or the name of an installed pipeline; from INI text, with `name` for messages; or
 * from an expression such as "sepia amount=0.5 ! negative". These check syntax alone, except that
 * an expression's operators are looked up. A pipeline may name a plugin's source or library, whose
 * code any function that takes the pipeline may then run: take one only from whom you trust. */
WEIR_API weir_status weir_pipeline_open(weir_engine *engine, const char *name,
                                        weir_pipeline **pipeline, weir_error *error);
WEIR_API weir_status weir_pipeline_parse(weir_engine *engine, const char *name, const char *text,
                                         weir_pipeline **pipeline, weir_error *error);
WEIR_API weir_status weir_pipeline_expression(weir_engine *engine, const char *expression,
                                              weir_pipeline **pipeline, weir_error *error);
/* "STAGE.KEY=VALUE" */
WEIR_API weir_status weir_pipeline_set(weir_pipeline *pipeline, const char *assignment,
                                       weir_error *error);
/* Takes a key away, if it is given. */
WEIR_API void weir_pipeline_unset(weir_pipeline *pipeline, const char *stage, const char *key);
/* Validates, and gives a list for the caller to free, with each stage after those that it takes
 * from: `name`, `op`, `role`, `from` (places in the list), `keys` (those given, as written),
 * `paths` (those of them that name files, from the current folder), `fields_only`, `travels` (to
 * ranks other than 0), `owns_rank` (that key is its operator's, and does not place it) and
 * `implied` (by another stage's `require` or `ensure`). Needs no device. */
WEIR_API weir_status weir_pipeline_stages(const weir_pipeline *pipeline, weir_value **stages,
                                          weir_error *error);
/* A run does not need its pipeline once it has started. */
WEIR_API void weir_pipeline_free(weir_pipeline *pipeline);

/* How to compute, which never changes the result. Zero leaves a choice to the pipeline's file. */
typedef struct weir_plan_options {
    size_t size;
    const char *device; /* as --device */
    uint32_t batch;     /* items */
    bool no_fuse;
    const char *const *tunables; /* "STAGE.KEY=VALUE", ending with NULL; these imply `untuned` */
    bool untuned;                /* pass over what weir_pipeline_tune has stored */
    bool no_replan;              /* keep the plan whatever its speed, unless a device fails */
    /* For weir_pipeline_describe: as run by so many ranks, or with zero by as many as the stages
     * name; over this transport, if it is installed. */
    uint64_t ranks;
    const char *transport;
} weir_plan_options;

/* Validates and compiles. `options` may be NULL. */
WEIR_API weir_status weir_pipeline_check(const weir_pipeline *pipeline,
                                         const weir_plan_options *options, weir_error *error);
/* Validates, and writes into `folder` the OpenCL C that it would compile. */
WEIR_API weir_status weir_pipeline_export(const weir_pipeline *pipeline,
                                          const weir_plan_options *options, const char *folder,
                                          weir_error *error);
/* The plan as text, or for Graphviz. The caller frees it. */
WEIR_API weir_status weir_pipeline_describe(const weir_pipeline *pipeline,
                                            const weir_plan_options *options, bool dot,
                                            char **description, weir_error *error);

/* Processes that make one run together. Each joins, starts the same pipeline with the cluster in
 * its options, waits for that run, frees it, and leaves. Rank 0 has the inputs, the outputs, the
 * callbacks and the counts; the others only compute. */
typedef struct weir_cluster weir_cluster;

/* Waits for all the others. From then on the engine leaves them their part of the host's GPUs and
 * cores. `transport` is such as "mpi". */
WEIR_API weir_status weir_cluster_join(weir_engine *engine, const char *transport,
                                       weir_cluster **cluster, weir_error *error);
WEIR_API const weir_seat *weir_cluster_seat(const weir_cluster *cluster);
/* Waits for all the others. `cause` says why this rank started no run, or is NULL; it becomes the
 * error of rank 0's. False if the link has failed, so that nobody may have heard. */
WEIR_API bool weir_cluster_leave(weir_cluster *cluster, const weir_error *cause);

typedef struct weir_run weir_run;

/* What these point to must last as long as the run. */
typedef struct weir_run_options {
    size_t size;
    const weir_plan_options *plan;
    const char *const *inputs;
    size_t input_count;
    const char *output;
    weir_existing existing;
    uint32_t jobs;     /* host threads at work at once */
    uint64_t memory;   /* bytes, for the batches in flight */
    bool dry_run;      /* only name the outputs */
    bool standalone;   /* nobody will push or pull, so refuse a pipeline that needs it */
    bool count_inputs; /* for weir_progress.expected */
    bool time_devices; /* measure kernels and transfers for weir_run_stats */
    const char *trace; /* a file for Chrome trace JSON */

    /* These are called on the run's threads. Failures come in input order. */
    void *user;
    void (*on_failure)(void *user, const weir_marker *failure);
    void (*on_output)(void *user, const char *input, const char *output);
    /* `state` is a record with a member for each stage that saves any. */
    void (*on_checkpoint)(void *user, uint64_t number, const weir_value *state);
    const weir_value *restore; /* such a state, to go on from */

    bool resume; /* keep a journal with the output, and do only what it lacks */
    bool watch;  /* go on taking new files until stopped; implies `resume` */
    /* Within weir_run_start: the drivers are loaded, and no input has been touched. Anything but
     * WEIR_OK ends the run there. */
    weir_status (*on_start)(void *user, weir_run *run, weir_error *error);
    /* From many threads at once: each item that a source has `loaded`, and each that a stage has
     * decoded, computed or encoded, but for those inside a fused kernel. `stage` is a place in
     * weir_pipeline_stages. Look only at the item's key, fields and shape. An input that is redone
     * comes again. */
    void (*on_item)(void *user, size_t stage, bool loaded, const weir_item *item);
    weir_cluster *cluster; /* that has had no run yet; NULL for a run in this process alone */
} weir_run_options;

typedef struct weir_progress {
    size_t size;
    uint64_t done, failed, filtered, skipped; /* inputs; each ends as one of these */
    uint64_t passed_over, replaced;
    uint64_t expected; /* inputs in all; zero until known */
    double seconds;
    uint64_t dropped;    /* frames, by a live source that was allowed to */
    uint64_t late;       /* items that came after their window had closed */
    uint64_t backlog;    /* inputs that have been found and are not finished */
    double latency;      /* seconds from arrival to outputs, summed over the inputs that are done */
    double last_success; /* when the last of those was, in seconds since 1970 */
    bool endless;        /* the run ends only when it is stopped */
    uint64_t redone; /* inputs that started again: a device failed, lagged or ran out of memory */
    uint64_t failed_devices;
    uint64_t replans;       /* changes of plan that measured better */
    bool stopped_elsewhere; /* by weir_run_stop on another rank */
} weir_progress;

#define WEIR_FOREVER (-1.0) /* where a timeout in seconds is asked for */

/* `options` may be NULL. */
WEIR_API weir_status weir_run_start(const weir_pipeline *pipeline, const weir_run_options *options,
                                    weir_run **run, weir_error *error);

/* Like weir_item_new, but a payload that is allocated for it lies in memory that the run's device
 * reads at full speed. A table or a tensor that fills a batch then gets there with no copy. */
WEIR_API weir_item *weir_run_new_item(weir_run *run, const char *key);
/* `stage` names a `push` stage, or is NULL for the only one. The item stays the caller's, but its
 * payload must no longer be written. Waits for room: WEIR_TIMEOUT means that results have to be
 * pulled first, and WEIR_END that the run takes no more. In a cluster, only rank 0 may push. */
WEIR_API weir_status weir_run_push(weir_run *run, const char *stage, const weir_item *item,
                                   double timeout, weir_error *error);
/* Says that nothing more will be pushed, to any stage. */
WEIR_API void weir_run_end_input(weir_run *run);
/* The next result of a `pull` stage, in input order, for the caller to free. An input with none
 * takes its turn as WEIR_FAILED or WEIR_DROPPED. WEIR_END follows the last. */
WEIR_API weir_status weir_run_pull(weir_run *run, const char *stage, weir_item **item,
                                   double timeout, weir_error *error);

/* Batches formed from now on follow a new plan, and the run no longer looks for a better one. On
 * failure the old one stays. */
WEIR_API weir_status weir_run_replan(weir_run *run, const weir_plan_options *options,
                                     weir_error *error);
/* Takes no more input. The batches in flight finish, and so does all that was pushed. Does not
 * wait. */
WEIR_API void weir_run_stop(weir_run *run);
/* For a handler of SIGSEGV and the like, and safe to call there. Tells the next run with this
 * journal that the inputs in flight are to blame, rather than whoever killed the process. */
WEIR_API void weir_run_note_crash(weir_run *run);
/* WEIR_TIMEOUT, or how the run ended: WEIR_FAILED if any input did. */
WEIR_API weir_status weir_run_wait(weir_run *run, double timeout, weir_error *error);
WEIR_API void weir_run_progress(weir_run *run, weir_progress *progress);
/* The record that --stats writes, for the caller to free; NULL when out of memory. */
WEIR_API weir_value *weir_run_stats(weir_run *run);
/* Waits only for the batches in flight, if the run has not ended. */
WEIR_API void weir_run_free(weir_run *run);

typedef struct weir_tune_options {
    size_t size;
    /* As for the runs that are to come, with samples for inputs, and for output an empty folder
     * on the same disk, for drafts. Only `plan` counts besides. */
    const weir_run_options *run;
    double budget; /* seconds */
    void *user;
    /* After each trial: `choices`, and either `rate` or why it was `rejected`. Returning false ends
     * the search with WEIR_END, and nothing is stored. */
    bool (*on_trial)(void *user, const weir_value *trial);
} weir_tune_options;

/* Searches for the fastest plan, and stores it for later runs. It delivers no result and consumes
 * no input. The caller frees the report, which is what `weir tune --json` prints. */
WEIR_API weir_status weir_pipeline_tune(const weir_pipeline *pipeline,
                                        const weir_tune_options *options, weir_value **report,
                                        weir_error *error);

/* "512M" and the like, as keys of the type size are read. */
WEIR_API bool weir_parse_size(const char *text, uint64_t *bytes);

#endif
