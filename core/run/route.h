/* The ways that a run has to do its work, which of them are in use, and how fast they go.
 *
 * All of this is under the run's lock, and so are the functions unless they say otherwise. */
#ifndef RUN_ROUTE_H
#define RUN_ROUTE_H

#include "plan/estimate.h"
#include "plan/set.h"

typedef struct job job;

/* A plan, and what the run has learnt of it. It lasts until its jobs are over. */
typedef struct route {
    plan *plan;
    size_t references;
    bool barred;  /* a device of it has failed, or cannot build it */
    bool leaving; /* it is no longer in use, but still has jobs */

    size_t batch_guess; /* items */
    size_t growth;      /* bytes that its batches may have beyond the plan's */
    size_t admitted;    /* jobs that hold memory */
    /* What it had to come down to for want of memory; zero for no limit. */
    size_t most_admitted, most_bytes;
    uint64_t largest_done; /* the memory of any job that went well */
    const job *alone;      /* the one that has its memory to itself, if any */

    /* Its pace: for how long it had jobs, and how many it finished. Both fade. */
    size_t jobs, samples, last_batch;
    double busy, finished, since, first_busy;

    estimate estimate;
    double expected_rate; /* work a second: by that estimate, or as last measured */
    double work;          /* in the meter's span */
} route;

/* Which routes get new jobs. */
typedef struct arrangement {
    uint64_t routes;
    size_t batch_scale;
} arrangement;

/* Counts the jobs that are through with their devices. Work is about a decoded byte. */
typedef struct meter {
    double start, due, work;
    size_t jobs, items;
    bool starved; /* the run waited for its source, or for its results to be pulled */
} meter;

typedef struct routing {
    route *routes[MOST_PLANS];
    size_t count;
    uint64_t sharing; /* those that were asked for */
    bool is_tuned;    /* as in plan_set */
    arrangement current;

    double foreseen;  /* the work of the input that gave the routes their estimates */
    bool undecided;   /* until the first one has, no device is opened */
    bool dormant;     /* a resumed run may have nothing to do, so none is until an input needs it */
    bool provisional; /* the job seemed small, which a larger input may correct */
    bool fixed;       /* nobody is to look for a better arrangement */
    meter meter;
    pthread_cond_t news; /* of the decision, the meter, or the end of the run */
} routing;

static inline uint64_t route_bit(size_t index)
{
    return UINT64_C(1) << index;
}

static inline bool is_alone(arrangement arrangement)
{
    return !(arrangement.routes & (arrangement.routes - 1));
}

/* The best of an arrangement's. */
static inline route *lead_route(const routing *routing, arrangement arrangement)
{
    return routing->routes[__builtin_ctzll(arrangement.routes)];
}

/* route.c */

/* Without the lock, and before the run's threads start. */
weir_status routes_make(weir_run *run, weir_error *error);
void routes_free(weir_run *run);
void route_release(weir_run *run, route *route);
/* Those that are not barred. */
uint64_t routes_usable(const routing *routing);
/* Some of its routes must be usable. */
void arrange(weir_run *run, arrangement arrangement);
/* Sets how many threads and jobs the run may have. */
void fit_limits(weir_run *run);
/* Threads that any arrangement needs. */
size_t most_crew(const weir_run *run);

/* dispatch.c */

/* For the next batch, or NULL if it had better wait. */
route *choose_route(const weir_run *run);
/* The items that it wants in that batch. */
size_t route_batch(const routing *routing, const route *route);
/* For the inputs that did not fit in a job. */
route *route_for_rest(const job *head);
/* Puts a job that has not started on a route, perhaps off another. */
void job_follow(job *job, route *route);
/* One that is running out of work, and could have done the job while it waited; or NULL. */
route *faster_route(const job *job);
/* The job no longer counts against its route. If it `finished` there, it tells the pace. */
void job_leave_route(job *job, bool finished);

/* decide.c. Once a job has loaded its inputs. It may move that job. False when out of memory. */
bool foresee_routes(job *job);

/* meter.c */

typedef struct reading {
    double rate;      /* work a second */
    double item_size; /* work */
    bool starved;
    size_t busiest; /* among the routes */
} reading;

void meter_count(const job *job);
/* Waits for a span of at least that many seconds, and with that much `patience` for enough jobs.
 * False once the run is ending. */
bool meter_read(weir_run *run, double seconds, double patience, reading *reading);

/* recover.c. Without the lock. */

/* Compiles a route's programs. One that fails is barred, if there is another. */
weir_status route_warm_up(weir_run *run, route *route, weir_error *error);
/* With the lock, after each job that went well: what was short may be free again. */
void route_relax(route *route, uint64_t memory);
/* Before a launch. A job on trial goes a launch at a time, so that a slow device cannot hold up the
 * run for a whole batch: it fails here, for job_recover to move it. */
weir_status job_keep_pace(job *job, weir_error *error);
/* After an error in a step: true if the job has been made ready to start again. */
bool job_recover(job *job, const weir_error *cause);
/* For work that moves without its job: another device, or NULL. Adds the culprit to `shunned`. */
device *job_stand_in(job *job, const weir_error *cause, uint32_t *shunned);

/* adapt.c. Watches the run's speed until the end, and tries other arrangements when it drifts. */
void adapt(weir_run *run);

#endif
