/* Measuring a run's speed over a span of time. */
#include <math.h>

#include "base/clock.h"
#include "base/memory.h"
#include "run/job.h"

enum {
    ITEM_WORK = 32 << 10, /* what an input costs besides its bytes */
    LEAST_JOBS = 4,
};

double input_work(const input *input, size_t arrival_count)
{
    double work = ITEM_WORK;
    for (const arrival *at = input->arrivals; at < input->arrivals + arrival_count; at++)
        work += at->shape.payload ? (double)weir_shape_size(&at->shape) : 0;
    return work;
}

/* Jobs that run side by side finish in bunches, so fewer than a round of them say little. */
static bool is_full(const weir_run *run)
{
    const meter *meter = &run->routing.meter;
    return meter->jobs >= MAX(run->crew, LEAST_JOBS) && now() >= meter->due;
}

void meter_count(const job *job)
{
    weir_run *run = job->run;
    meter *meter = &run->routing.meter;
    double work = 0;
    for (size_t i = 0; i < job->input_count; i++)
        work += input_work(job->inputs[i], run->feed_count);
    job->route->work += work;
    meter->work += work;
    meter->items += job->input_count;
    meter->jobs++;
    if (meter->due && is_full(run))
        pthread_cond_broadcast(&run->routing.news);
}

bool meter_read(weir_run *run, double seconds, double patience, reading *taken)
{
    routing *routing = &run->routing;
    meter *span = &routing->meter;
    *span = (meter){.start = now(), .due = now() + seconds};
    for (size_t i = 0; i < routing->count; i++)
        routing->routes[i]->work = 0;
    while (!run->stopping && !run->drained && !is_full(run) &&
           condition_wait(&routing->news, &run->lock, span->due + patience))
        continue;
    span->due = 0;
    if (run->stopping || run->drained)
        return false;
    *taken = (reading){span->work / (now() - span->start), span->work / (double)MAX(span->items, 1),
                       span->starved, 0};
    for (size_t i = 0; i < routing->count; i++)
        if (routing->routes[i]->work > routing->routes[taken->busiest]->work)
            taken->busiest = i;
    return true;
}
