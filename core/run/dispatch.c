/* Which route a batch takes: the one that should finish it first, or one that would else be idle.
 */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "run/job.h"

enum {
    BUSY_ENOUGH = 2, /* jobs: one on the device, and one on its way there */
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

/* For how long the best route can go on without waiting for a job on another. */
static double leeway(const weir_run *run, const route *best, double time)
{
    size_t each = best->plan->batch ? best->plan->batch : best->batch_guess;
    size_t jobs = best->jobs + MIN(run->feeds->queue.count / each, run->window / 2);
    return best->samples ? (double)jobs * interval_of(best, time) : 0;
}

route *choose_route(const weir_run *run)
{
    const routing *routing = &run->routing;
    uint64_t in_use = routing->current.routes;
    route *best = lead_route(routing, routing->current);
    if (!(in_use & (in_use - 1)) || routing->undecided)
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
            wait_at(other, time) < leeway(run, best, time))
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
    keep_time(route);
    route->jobs++;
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
    /* The first job paid for opening the device, so the second replaces it. */
    route->busy = FADE * (route->busy - before);
    route->finished = FADE * (route->samples == 1 ? 1 : route->finished + 1);
    if (!route->samples++)
        route->first_busy = route->busy;
    route_relax(route);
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
            (routing->is_tuned || other->interval < LEAST_SHARE * best->interval))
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

bool foresee_routes(job *job)
{
    weir_run *run = job->run;
    routing *routing = &run->routing;
    const input *typical = NULL;
    for (size_t i = 0; i < job->input_count && !typical; i++)
        typical = job->inputs[i]->arrivals->taken ? job->inputs[i] : NULL;
    if (routing->foreseen || !typical)
        return true;
    routing->foreseen = true;
    for (size_t i = 0; i < routing->count; i++)
        if (!estimate_route(routing->routes[i], typical))
            return false;
    if (routing->undecided) {
        routing->undecided = false;
        arrange(run, (arrangement){decide(routing, count_inputs(run)), 1});
        job_follow(job, lead_route(routing, routing->current));
        pthread_cond_broadcast(&routing->news);
    }
    return true;
}
