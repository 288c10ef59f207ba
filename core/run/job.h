/* A job: consecutive inputs, or one marker, on their way through a plan. One thread has it at a
 * time, so nothing in it needs a lock. */
#ifndef RUN_JOB_H
#define RUN_JOB_H

#include "run/run.h"

/* What one source emitted for an input, and what probing it found. */
typedef struct arrival {
    weir_item *item;
    const weir_codec *codec;
    weir_shape shape;
    uint64_t scratch; /* of its decoder */
    bool taken;       /* into a batch */
} arrival;

/* What becomes of an input. Every item made from it points here, so a failure drops them all. */
typedef struct input {
    uint64_t number;
    weir_item *label; /* for its key and path */
    bool failed, skipped, delivered, redone;
    const weir_stage *failed_in;
    char *cause;
    weir_reason reason;
    uint32_t devices; /* that worked on it */
    receipt *receipt; /* NULL unless it is journaled */
    uint64_t digest;  /* of its results, in a rehearsal */
    arrival arrivals[];
} input;

typedef struct slot {
    weir_item *item;
    input *input;
    void *draft;
} slot;

/* One of a plan's values. Its slots are in input order. */
typedef struct batch {
    slot *slots;
    size_t count;
} batch;

/* A device command whose time is wanted. */
typedef struct timing {
    weir_event *event;
    const char *what;
    char kernel[32];  /* its name, or empty */
    const step *step; /* NULL for a transfer */
    double enqueued;
} timing;

/* Of one stage, at a checkpoint. */
typedef struct snapshot {
    weir_value *state; /* NULL if it saves none */
    uint64_t next;     /* a reduce's next part, or a source's next input */
} snapshot;

/* stages.c. Fills in one stage's snapshot, in an array that it makes if that is NULL. */
weir_status save_stage(weir_stage *stage, snapshot **snapshots, weir_error *error);
void snapshots_free(snapshot *snapshots, size_t count);

/* A job's position is the number of a step, or one of these before the first. After the last step
 * it retires. */
enum {
    AT_INTAKE = -2,
    AT_ADMISSION = -1
};

struct job {
    job *next;
    uint64_t id; /* unique in the engine, since a pulled item may be pushed into another run */
    weir_run *run;
    route *route;
    plan *plan; /* that route's */
    long position;
    gate *gate;         /* that it is inside, if any */
    bool on_route;      /* it counts among the route's jobs */
    bool on_trial;      /* it is to show the pace of one route among several */
    bool admitted;      /* its memory is reserved */
    size_t batch_bytes; /* the route's, as the job was put on it */
    size_t most_bytes;  /* likewise */

    uint64_t place, end_place; /* in the stream, where an input and a marker each take one */
    uint64_t next_number;      /* of the input after it, if it is a marker */
    input **inputs;
    size_t input_count;
    input **extras; /* stand in for inputs behind items that a reduce made or held back */
    size_t extra_count;
    weir_marker marker; /* if its size is set */
    snapshot *saved;    /* for each stage, at a checkpoint */
    bool alone;

    batch *batches;
    uint64_t memory;        /* estimated, and reserved from admission on */
    uint64_t largest;       /* of its values, likewise in bytes */
    uint64_t sent, fetched; /* bytes to and from devices, even those that copy nothing */
    uint64_t launches;
    double waited; /* seconds, for devices */

    /* On several ranks; see cluster.h. */
    uint32_t *itinerary; /* a rank for each team; NULL until it is admitted */
    bool is_out;         /* it counts against those ranks */
    job *next_traveller;
    struct message *mail; /* the values that have come for it; under the run's lock */
    uint64_t *consigned;  /* the crossings that it has sent */
    size_t consigned_count;
    uint64_t consigned_bytes;

    /* For starting again; see recover.c. */
    batch *reduced; /* what each stage gave, if it is a reduce that the job has passed; or NULL */
    size_t last_reduce; /* the index of the latest such stage */
    bool committing;    /* a reduce or a sink has seen a part of the job */
    route *detour;
    size_t most_items; /* zero for no limit */
    bool needs_all;    /* of its route's memory */
    uint32_t shunned;  /* devices that lacked the memory even then */
    uint64_t largest_buffer;

    /* Commands may be pending on one device at a time. */
    device *device;
    weir_queue *queue;
    bool pending;
    buffer **held; /* what those commands use */
    size_t held_count;
    timing *timings;
    size_t timing_count;
};

/* Either a source's, or a step's. */
struct weir_emitter {
    weir_run *run;
    feed *feed;
    bool samples; /* for a rehearsal, rather than for the feed */

    job *job;
    step *step;
    const weir_stage *stage;
    batch *batch;
    input *input;            /* being handled; NULL at a marker that is of no input */
    const weir_item *parent; /* being handled; NULL at any marker */
    uint64_t emitted;        /* for this parent */
    uint64_t next_part;      /* for this input */
};

/* job.c. With the run's lock held. */
job *job_new(weir_run *run, route *route);
/* With the lock held. */
void job_free(job *job);
input *input_new(uint64_t number, const weir_item *item, size_t arrival_count);
void input_free(input *input, size_t arrival_count);
bool input_list_add(input ***list, size_t *count, input *input);

/* Turns WEIR_FAILED into the failure of that input alone, and WEIR_DROPPED into nothing, and then
 * gives WEIR_OK. Any other error is passed on. `input` may be NULL. */
weir_status absorb(input *input, const weir_stage *stage, weir_status status, weir_error *error);
/* Notes that a sink had no need of the input. */
void input_decline(input *input, const weir_stage *sink);
weir_marker input_marker(const input *input, weir_marker_kind kind);

/* Takes over `item`, and treats NULL as out of memory. */
weir_status batch_add(batch *batch, weir_item *item, input *input, weir_error *error);
weir_status batch_copy(batch *to, const batch *from, weir_error *error);
void batch_clear(batch *batch);

static inline bool is_live(const slot *slot)
{
    return !slot->input->failed;
}

/* join.c. The items of one identity, one from each input of a step. */
typedef struct match {
    input *input;
    const weir_item *items[WEIR_MAX_PORTS];
} match;

/* The caller frees the array. Items of a type that a port does not take fail here. */
weir_status join_inputs(job *job, const step *step, match **matches, size_t *count,
                        weir_error *error);
/* False also for an input that has failed, or that an earlier run brought through this stage. */
bool port_takes(const weir_stage *stage, size_t port, const slot *slot);
/* A copy of the first item with no payload, and the fields of all. NULL when out of memory. */
weir_item *match_result(const match *match, size_t ports);

/* meter.c */
double input_work(const input *input, size_t arrival_count);

/* advance.c. Does what the job's position calls for. False if the job is to start again. */
bool job_perform(job *job);

static inline bool job_has_passed(const job *job, const step *step)
{
    return step->kind == STEP_REDUCE && job->reduced && step->stages[0]->index <= job->last_reduce;
}

/* The steps, each in the file of its name. */
weir_status intake(job *job, weir_error *error);
/* With the lock held, once a job is done. A batch whose pixels never leave a GPU is sized by the
 * bytes that do. */
void intake_learn(const job *job);
/* Makes a file that another rank has loaded the input's arrival from that source. */
weir_status arrive_loaded(job *job, size_t source, input *input, const weir_item *file,
                          weir_error *error);
weir_status decode(job *job, step *step, weir_error *error);
weir_status run_kernel(job *job, step *step, weir_error *error);
weir_status encode(job *job, step *step, weir_error *error);
/* Gives `file` the bytes that the input came as. */
weir_status reuse_original(const job *job, const weir_stage *sink, const input *input,
                           weir_item *file, weir_error *error);
void retire(job *job);
/* host.c */
weir_status run_host(job *job, step *step, weir_error *error);
weir_status run_draft(job *job, step *step, weir_error *error);
/* ordered.c */
weir_status run_reduce(job *job, step *step, weir_error *error);
/* A plan's first commit step does them all. */
weir_status run_commits(job *job, step *first, weir_error *error);
void discard_drafts(const step *step, batch *batch);

#endif
