/* Which route a batch takes: the one that should finish it first, or one that would else be idle.
 */
#include <math.h>

#include "base/clock.h"
#include "base/memory.h"
#include "run/job.h"

enum {
    BUSY_ENOUGH = 2, /* jobs: one on the device, and one on its way there */
    GROWTH = 2,
    STALE = 20, /* intervals without a job */
};

static const double FADE = 0.9;

/* Seconds between its jobs. The one that is overdue counts already. */
static double interval_of(const route *route, double time)
{
    return (route->busy + (route->jobs ? time - route->since : 0)) / route->finished;
}

/* Until it would finish another job. One whose pace is unknown gets a single job to show it. */
static double wait_at(const route *route, double time)
{
    if (!route->samples)
        return route->jobs ? INFINITY : 0;
    return (double)(route->jobs + 1) * interval_of(route, time);
}

/* Its first job paid for opening the device, and one long ago may have met a passing trouble. */
static bool is_doubtful(const route *route, double time)
{
    return route->samples == 1 || (route->samples && !route->jobs &&
                                   time - route->since > STALE * interval_of(route, time));
}

/* Among several, batches grow by steps, so that the last one tells how long the next will take. */
size_t route_batch(const routing *routing, const route *route)
{
    if (route->plan->batch)
        return route->plan->batch;
    size_t most = is_alone(routing->current) ? SIZE_MAX : GROWTH * route->last_batch;
    return MAX(MIN(route->batch_guess, most), 1);
}

/* Whether the best route can go on until another has finished a job, at the end of the run or of
 * its window. A stall at the second is a fair price for settling a doubt. */
static bool can_wait_for(const weir_run *run, const route *best, const route *other, double time)
{
    const feed *feed = run->feeds;
    size_t jobs = best->jobs + feed->queue.count / route_batch(&run->routing, best);
    if (!best->samples || isinf(wait_at(other, time)))
        return false;
    if (!is_doubtful(other, time))
        jobs = MIN(jobs, run->window);
    else if (!feed->ended && !run->request.live)
        return !other->jobs;
    return GROWTH * wait_at(other, time) < (double)jobs * interval_of(best, time);
}

/* The route in use that should finish another job first, if any beats `best`. */
static route *soonest(const routing *routing, route *best, size_t least_samples, double time)
{
    for (size_t i = 0; i < routing->count; i++) {
        route *other = routing->routes[i];
        if (routing->current.routes & route_bit(i) && other->samples >= least_samples &&
            wait_at(other, time) < wait_at(best, time))
            best = other;
    }
    return best;
}

route *choose_route(const weir_run *run)
{
    const routing *routing = &run->routing;
    uint64_t in_use = routing->current.routes;
    route *best = lead_route(routing, routing->current);
    if (is_alone(routing->current) || routing->undecided)
        return best;
    double time = now();
    best = soonest(routing, best, 0, time);
    if (isinf(wait_at(best, time)))
        return NULL;
    for (size_t i = 0; i < routing->count && best->jobs >= BUSY_ENOUGH; i++) {
        route *other = routing->routes[i];
        if (in_use & route_bit(i) && other->jobs < BUSY_ENOUGH &&
            can_wait_for(run, best, other, time))
            return other;
    }
    return best;
}

/* Or one large input would leave a row of jobs on a slow device, each with a worker waiting. */
route *route_for_rest(const job *head)
{
    const routing *routing = &head->run->routing;
    return is_alone(routing->current) ? head->route : soonest(routing, head->route, 1, now());
}

static void keep_time(route *route)
{
    double time = now();
    route->busy += route->jobs ? time - route->since : 0;
    route->since = time;
}

void job_follow(job *job, route *route)
{
    route->references++;
    if (job->route) {
        job_leave_route(job, false);
        route_release(job->run, job->route);
    }
    job->route = route;
    job->plan = route->plan;
    job->batch_bytes =
        route->plan->batch_bytes * job->run->routing.current.batch_scale + route->growth;
    job->most_bytes = route->most_bytes;
    job->on_route = true;
    if (route->samples > 1 && is_doubtful(route, now())) {
        route->samples = 1;
        route->first_busy = route->busy;
    }
    job->on_trial = !is_alone(job->run->routing.current) && route->samples <= 1;
    keep_time(route);
    route->jobs++;
}

route *faster_route(const job *job)
{
    const weir_run *run = job->run;
    const routing *routing = &run->routing;
    for (size_t i = 0; i < routing->count; i++) {
        route *other = routing->routes[i];
        if (routing->current.routes & route_bit(i) && other != job->route && other->samples > 1 &&
            (run->drained || !other->jobs) &&
            job->waited > GROWTH * (double)run->crew * interval_of(other, now()))
            return other;
    }
    return NULL;
}

void job_leave_route(job *job, bool finished)
{
    route *route = job->route;
    if (!job->on_route)
        return;
    job->on_route = false;
    double before = route->samples == 1 ? route->first_busy : 0;
    keep_time(route);
    if (--route->jobs == 0 && route->leaving)
        fit_limits(job->run);
    if (!finished || !job->input_count)
        return;
    /* What was doubtful is replaced. */
    route->last_batch = job->input_count;
    route->busy = FADE * (route->busy - before);
    route->finished = FADE * (route->samples == 1 ? 1 : route->finished + 1);
    if (!route->samples++)
        route->first_busy = route->busy;
    if (job->inputs[0]->devices)
        route_relax(route, job->memory);
    if (!job->detour) /* or it counts once it is done there */
        meter_count(job);
}
