/* A run.
 *
 * Sources fill bounded feeds. A worker cuts a job, some consecutive inputs, off the feeds and
 * carries it through every step of a plan, so that its pixels stay in one core's cache and joins
 * never wait. A job that comes too early to an ordered step is parked, and its worker takes
 * another. The number of jobs is bounded, and that is the back-pressure. */
#ifndef RUN_RUN_H
#define RUN_RUN_H

#include <stdio.h>

#include "host/item.h"
#include "run/route.h"

typedef struct journal journal;
typedef struct receipt receipt;
struct timing;

/* An item, a marker or a failure, waiting in a feed or an outbox. */
typedef struct parcel {
    struct parcel *next;
    weir_item *item;
    weir_marker marker; /* if its size is set */
    weir_status status; /* WEIR_FAILED or WEIR_DROPPED when an input is settled already */
    const weir_stage *stage;
    char *message;
    weir_reason reason;
    double arrived;
    receipt *receipt; /* NULL unless the input is journaled */
    bool alone;       /* nothing else may be in flight beside it */
} parcel;

static inline bool is_barrier(const parcel *parcel)
{
    return parcel->marker.size || parcel->alone;
}

typedef struct queue {
    parcel *first, *last;
    size_t count, bytes;
    size_t barriers; /* parcels that share no job: markers, and inputs that go alone */
} queue;

typedef struct feed {
    weir_stage *stage;
    pthread_mutex_t order; /* held from numbering an item until it is queued */
    uint64_t next_number;
    queue queue;
    uint64_t backlog; /* that the source has yet to emit */
    uint64_t dropped; /* since its last item */
    bool ended;
} feed;

/* Admits jobs to a step: in the order of their places, or so many at a time. */
typedef struct gate {
    uint64_t turn;
    size_t inside;
} gate;

/* A thread that waits for something without sleeping. */
typedef struct vigil {
    bool kept;
    atomic_bool called;
} vigil;

/* What a run keeps for each stage. */
typedef struct post {
    gate order, limit;
    uint64_t next_part;             /* of a reduce's own items */
    receipt *receipt;               /* of the input that it is committing */
    queue outbox, inbox;            /* for weir_run_pull, and for weir_stage_receive */
    double seconds, device_seconds; /* the second is part of the first */
    const device *device;
    bool fused; /* into the stage that it takes from */
} post;

typedef struct codec_tally {
    const char *name;
    uint64_t decodes, encodes; /* on a device */
} codec_tally;

typedef struct totals {
    weir_progress progress;
    double started, first_arrival, startup_seconds, finished;
    double cpu_before; /* seconds, when it started */
    double kernel_seconds, transfer_seconds;
    uint64_t batches, device_items[MAX_DEVICES];
    uint32_t devices, failed_devices, full_devices; /* sets; the last have run out of memory */
    char **reasons;                                 /* for changes of plan */
    size_t reason_count;
    atomic_uint_fast64_t launches, bytes_to_device, bytes_from_device, bytes_between_devices;
    atomic_uint_fast64_t bytes_to_ranks;
    codec_tally *codecs;
    size_t codec_count;
} totals;

struct weir_run {
    weir_engine *engine;
    graph *graph;
    weir_run_options options;
    weir_request request;
    uint64_t memory;
    bool timed;
    bool one_thread; /* a device asks for that */
    uint32_t manner; /* all that the stages have declared */
    int stop_event;
    int claim;                   /* the lock on the output, or -1 */
    journal *journal;            /* NULL if none is kept */
    struct rehearsal *rehearsal; /* NULL unless it is one */
    uint32_t rank;               /* a run on any but 0 is a helper; see cluster.h */
    bool has_started;            /* its threads */

    pthread_t *threads;
    size_t thread_count;
    atomic_bool stopping, aborted, warned_of_memory;
    atomic_bool interrupted; /* the sources have been told to stop */

    pthread_mutex_t constants_lock;
    struct constant *constants;

    /* Everything below is under the lock. */
    pthread_mutex_t lock;
    pthread_cond_t work, permit, room, news;
    vigil for_input, for_result;
    routing routing;
    size_t jobs, crew, window; /* at most: threads that compute, that carry a job, and jobs alive */
    feed *feeds;
    size_t feed_count;
    post *posts;

    job *waiting; /* in order */
    size_t jobs_alive, carrying, active, resuming, workers, running;
    uint64_t next_place, next_number, memory_used;
    size_t inputs_alive;
    double wake_time;       /* of the next tick, on the wall clock */
    double next_checkpoint; /* the earliest time for one */
    bool unsaved;           /* a job has been cut since the last */
    bool isolating;         /* an input that goes alone is in flight */
    gate retirement;
    bool drained;   /* the last job has been cut */
    bool abandoned; /* nobody wants what is still in the feeds */

    job *travellers;                /* those in which another rank has a part */
    size_t jobs_out, helpers_depth; /* jobs that count against ranks; and those that helpers need */
    bool has_reported, has_reports; /* to rank 0; and from all the helpers */

    totals totals;
    FILE *trace;
    weir_error error; /* what aborted the run, or will once it has wound down */
    bool doomed;
};

/* end.c */
/* Ends the run with an error; the first one stands. */
void run_abort(weir_run *run, const weir_error *error);
/* Stops as for a signal, so that what is finished gets committed, and only then fails. */
void run_wind_down(weir_run *run, const weir_error *error);
void run_thread_ended(weir_run *run);

/* stages.c */
weir_status stages_open(weir_run *run, weir_error *error);
/* Restores them too. */
weir_status stages_begin(weir_run *run, weir_error *error);

/* queue.c */
void queue_add(queue *queue, parcel *parcel);
parcel *queue_take(queue *queue);
void queue_clear(queue *queue);
/* Takes out the items that have no payload. */
void queue_clear_unloaded(queue *queue);
void parcel_free(parcel *parcel);

/* feed.c */
weir_status feed_item(weir_run *run, feed *feed, weir_item *item, double deadline,
                      weir_error *error);
void feed_produce(weir_run *run, feed *feed);
bool feed_is_full(const weir_run *run, const feed *feed);
bool feed_has_room(const feed *feed);

/* screen.c. Decides whether an input is needed, and notes in the parcel if it is not. */
weir_status screen(weir_run *run, const feed *feed, parcel *parcel, weir_error *error);
void parcel_fail(parcel *parcel, const weir_stage *stage, const weir_error *cause);

/* timers.c. With the lock held: a tick or a checkpoint that is due, or else a time to ask again. */
bool timer_marker(weir_run *run, weir_marker *marker, double *deadline);

/* outbox.c */
bool outboxes_are_full(const weir_run *run);

/* cut.c. With the lock held. Gives NULL, and perhaps a time to try again, if it is too soon.
 * Lets go of the lock only to abort the run. */
job *cut_job(weir_run *run, double *deadline);

/* schedule.c */
void work_until_drained(weir_run *run);
/* With the lock held: hands another job, not yet started, to the workers. */
void schedule_add(weir_run *run, job *job);
/* Around a wait for a device: lets another thread have the core. */
void lend_permit(weir_run *run);
void regain_permit(weir_run *run);

/* vigil.c. With the lock held. */
/* A program pushes, and has no more than one batch under way. */
bool run_is_awaited(const weir_run *run);
/* That, or a watch with no more than one. */
bool run_is_urgent(const weir_run *run);
/* Lets go of the lock for a short while, or until it is called, if that is worth a core.
 */
void vigil_keep(weir_run *run, vigil *vigil, double deadline);
/* False if there is nobody to answer. */
bool vigil_call(vigil *vigil);

/* constant.c. Forgets what was uploaded from `data`, or everything if that is NULL. */
void constants_forget(weir_run *run, const void *data);

/* stats.c */
void tally_seconds(weir_run *run, const step *step, double seconds);
/* Of a kernel, or of a transfer if `step` is NULL. */
void tally_device_seconds(weir_run *run, const step *step, const device *device, double seconds);
/* Start-up has lasted until now, at least. */
void tally_startup(weir_run *run);
void tally_codec(weir_run *run, const weir_codec *codec, step_kind kind);

/* trace.c */
weir_status trace_open(weir_run *run, weir_error *error);
/* A span on the calling thread's track, and one on a device's. */
void trace_span(weir_run *run, const char *what, const weir_stage *stage, double start, double end,
                size_t items);
void trace_command(weir_run *run, const struct timing *command, const device *device, double start,
                   double end, size_t items);
weir_status trace_close(weir_run *run, weir_error *error);

#endif
