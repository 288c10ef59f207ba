/* The first arrangement: which routes are worth starting, by their estimates for the first inputs.
 */
#include <stdlib.h>

#include "base/memory.h"
#include "run/job.h"

enum {
    MUCH_LARGER = 4, /* an input that calls for new estimates */
    LEAST_SHARE = 8, /* `all` leaves out a device that promises less than one part in so many */
};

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
    const input *typical = largest_input(job);
    if (typical && routing->dormant) {
        routing->dormant = false;
        pthread_cond_broadcast(&routing->news);
    }
    if (!typical || routing->count == 1 ||
        input_work(typical, run->feed_count) <= MUCH_LARGER * routing->foreseen)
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
