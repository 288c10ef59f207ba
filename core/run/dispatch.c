/* Which route a batch takes: the one that should finish it first, or one that would else be idle.
 */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "run/job.h"

enum {
    BUSY_ENOUGH = 2, /* jobs: one on the device, and one on its way there */
    GROWTH = 2,
    STALE = 20,      /* intervals without a job */
    MUCH_LARGER = 4, /* an input that calls for new estimates */
    LEAST_SHARE = 8, /* `all` leaves out a device that promises less than one part in so many */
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

static bool is_shared(const routing *routing)
{
    return routing->current.routes & (routing->current.routes - 1);
}

/* Among several, batches grow by steps, so that the last one tells how long the next will take. */
size_t route_batch(const routing *routing, const route *route)
{
    if (route->plan->batch)
        return route->plan->batch;
    size_t most = is_shared(routing) ? GROWTH * route->last_batch : SIZE_MAX;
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

route *choose_route(const weir_run *run)
{
    const routing *routing = &run->routing;
    uint64_t in_use = routing->current.routes;
    route *best = lead_route(routing, routing->current);
    if (!is_shared(routing) || routing->undecided)
        return best;
    double time = now();
    for (size_t i = 0; i < routing->count; i++)
        if (in_use & route_bit(i) && wait_at(routing->routes[i], time) < wait_at(best, time))
            best = routing->routes[i];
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
    job->on_trial = is_shared(&job->run->routing) && route->samples <= 1;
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
    route->jobs--;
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

/* The inputs that there are to do, if the sources have found them all; or else SIZE_MAX. */
static size_t count_inputs(const weir_run *run)
{
    size_t most = 0;
    for (const feed *feed = run->feeds; feed < run->feeds + run->feed_count; feed++) {
        if (!feed->ended)
            return SIZE_MAX;
        most = MAX(most, feed->queue.count);
    }
    return most + run->inputs_alive;
}

/* Greedily: the route that would finish first alone, and then each other that was asked for, if it
 * could start before that and add enough. */
static uint64_t decide(const routing *routing, size_t inputs)
{
    const estimate *best = &routing->routes[0]->estimate;
    uint64_t chosen = route_bit(0);
    for (size_t i = 1; i < routing->count && inputs != SIZE_MAX; i++) {
        const route *other = routing->routes[i];
        if (other->plan->role == PLAN_ORDINARY && other->estimate.startup < best->startup &&
            estimated_finish(&other->estimate, inputs) < estimated_finish(best, inputs)) {
            best = &other->estimate;
            chosen = route_bit(i);
        }
    }
    for (size_t i = 0; i < routing->count; i++) {
        const estimate *other = &routing->routes[i]->estimate;
        if (routing->sharing & route_bit(i) &&
            estimated_finish(other, 1) < estimated_finish(best, inputs) &&
            (routing->is_tuned ||
             other->interval <
                 LEAST_SHARE * best->interval * estimated_room(routing->routes[i]->plan, best)))
            chosen |= route_bit(i);
    }
    return chosen;
}

static bool estimate_route(route *route, const input *input)
{
    const plan *plan = route->plan;
    weir_shape *shapes = calloc(plan->value_count, sizeof *shapes);
    if (!shapes)
        return false;
    for (size_t source = 0; source < plan->source_count; source++)
        shapes[source] = input->arrivals[source].shape;
    route->estimate = plan_estimate(plan, input->label, input->arrivals->codec, shapes);
    route->expected_rate = input_work(input, plan->source_count) / route->estimate.interval;
    free(shapes);
    return true;
}

static const input *largest_input(const job *job)
{
    size_t sources = job->run->feed_count;
    const input *largest = NULL;
    for (size_t i = 0; i < job->input_count; i++) {
        const input *next = job->inputs[i];
        if (next->arrivals->taken &&
            (!largest || input_work(next, sources) > input_work(largest, sources)))
            largest = next;
    }
    return largest;
}

bool foresee_routes(job *job)
{
    weir_run *run = job->run;
    routing *routing = &run->routing;
    const input *typical = routing->count > 1 ? largest_input(job) : NULL;
    if (!typical || input_work(typical, run->feed_count) <= MUCH_LARGER * routing->foreseen)
        return true;
    routing->foreseen = input_work(typical, run->feed_count);
    for (size_t i = 0; i < routing->count; i++)
        if (!estimate_route(routing->routes[i], typical))
            return false;
    if (routing->undecided || routing->provisional) {
        routing->undecided = false;
        arrange(run, (arrangement){decide(routing, count_inputs(run)), 1});
        routing->provisional = !(routing->current.routes & route_bit(0));
        job_follow(job, lead_route(routing, routing->current));
        pthread_cond_broadcast(&routing->news);
    }
    return true;
}
