/* When a device fails, dawdles or runs out of memory: doing a job again, smaller or elsewhere.
 *
 * A job keeps its inputs as they arrived until it commits, and what each reduce gave it, so it can
 * always start again from the top. */
#include "base/error.h"
#include "base/memory.h"
#include "host/engine.h"
#include "plan/variant.h"
#include "run/transfer.h"

enum {
    SMALLEST_STRIP = 4096, /* bytes */
    OUTSIZE = 4,      /* times any batch that a route has done, or one such part of its device */
    RELAX_EVERY = 64, /* jobs */
};

static uint32_t culprit_of(const weir_error *cause)
{
    return UINT32_C(1) << (cause->device - 1);
}

/* The first usable one that needs none of those devices, or MOST_PLANS. Those in use come first. */
static size_t find_route(const routing *routing, const route *unwanted, uint32_t shunned)
{
    size_t found = MOST_PLANS;
    for (size_t i = routing->count; i-- > 0;) {
        const route *route = routing->routes[i];
        bool found_in_use = found < MOST_PLANS && routing->current.routes & route_bit(found);
        if (!route->barred && route != unwanted && !(route->plan->devices & shunned) &&
            (!found_in_use || routing->current.routes & route_bit(i)))
            found = i;
    }
    return found;
}

/* With the lock held. Source that the first route cannot build is the user's mistake. Gives the
 * route that takes over, or NULL; and whether the user has yet to hear of it. */
static route *bar(weir_run *run, route *failed, const weir_error *cause, bool *is_news)
{
    routing *routing = &run->routing;
    bool is_lost = cause->status == WEIR_FATAL;
    uint32_t lost = is_lost ? culprit_of(cause) : 0;
    size_t heir = find_route(routing, failed, lost);
    *is_news = is_lost ? !(run->totals.failed_devices & lost) : !failed->barred;
    run->totals.failed_devices |= lost;
    if (heir == MOST_PLANS || (!is_lost && failed == routing->routes[0]))
        return NULL;
    failed->barred = true;
    for (size_t i = 0; i < routing->count; i++)
        routing->routes[i]->barred |= routing->routes[i]->plan->devices & lost;
    arrangement next = routing->current;
    next.routes |= route_bit(heir);
    arrange(run, next);
    return routing->routes[heir];
}

static bool hand_over(weir_run *run, route *failed, const weir_error *cause)
{
    bool is_news;
    pthread_mutex_lock(&run->lock);
    const route *heir = bar(run, failed, cause, &is_news);
    const device *device = heir ? heir->plan->device : NULL;
    /* Code that was written for a GPU need not build where nobody asked for it. */
    bool is_wanted = cause->status == WEIR_FATAL;
    for (size_t i = 0; i < run->routing.count; i++)
        is_wanted |= run->routing.routes[i] == failed && run->routing.sharing & route_bit(i);
    pthread_mutex_unlock(&run->lock);
    if (heir && is_news)
        engine_log(run->engine, is_wanted ? WEIR_WARNING : WEIR_DETAIL, "%s; its work goes to %s",
                   cause->message, device ? device->info.name : "the host");
    return heir;
}

weir_status route_warm_up(weir_run *run, route *route, weir_error *error)
{
    weir_status status = run->request.dry_run ? WEIR_OK : plan_warm_up(route->plan, error);
    return status != WEIR_OK && error->device && hand_over(run, route, error) ? WEIR_OK : status;
}

static size_t lower(size_t limit, size_t to)
{
    return limit && limit < to ? limit : MAX(to, 1);
}

/* With the lock held. Each remedy in turn asks less of the device; false when none is left. Smaller
 * batches, and fewer at once, hold for later jobs too. */
static bool shrink(job *job)
{
    route *route = job->route;
    if (job->input_count > 1 && !job->reduced) {
        job->most_items = job->input_count / 2;
        route->most_bytes = lower(route->most_bytes, job->largest / 2);
        return true;
    }
    if (!job->needs_all) {
        if (route->admitted > 1)
            route->most_admitted = lower(route->most_admitted, route->admitted - 1);
        return job->needs_all = true;
    }
    job->largest_buffer = MIN(job->largest_buffer, job->largest) / 2;
    return job->largest_buffer >= SMALLEST_STRIP;
}

void route_relax(route *route, uint64_t memory)
{
    route->largest_done = MAX(route->largest_done, memory);
    if (route->samples % RELAX_EVERY)
        return;
    route->most_admitted += route->most_admitted > 0;
    route->most_bytes += route->most_bytes < UINT32_MAX ? divide_up(route->most_bytes, 4) : 0;
}

/* Otherwise it is the device that has failed, and with it every later input would. */
static bool is_outsize(const job *job, const weir_error *cause)
{
    uint64_t usual = job->route->largest_done;
    const device *device = &job->run->engine->devices.devices[cause->device - 1];
    return job->input_count == 1 && !job->reduced &&
           (job->memory > device->info.memory / OUTSIZE ||
            (usual && job->memory > OUTSIZE * usual));
}

/* With the lock held. */
static void set_detour(job *job, route *route)
{
    job->detour = route;
    route->references++;
    job->run->totals.devices |= route->plan->devices;
}

/* With the lock held. */
static bool find_detour(job *job, const weir_error *cause)
{
    const routing *routing = &job->run->routing;
    job->shunned |= culprit_of(cause);
    size_t other = find_route(routing, job->route, job->shunned);
    if (other != MOST_PLANS)
        set_detour(job, routing->routes[other]);
    return other != MOST_PLANS;
}

weir_status job_keep_pace(job *job, weir_error *error)
{
    if (!job->on_trial || !job->launches || job->committing || !job->input_count ||
        job->inputs[0]->redone)
        return WEIR_OK;
    TRY(job_wait(job, error));
    pthread_mutex_lock(&job->run->lock);
    route *faster = faster_route(job);
    if (faster) {
        set_detour(job, faster);
        job_leave_route(job, true); /* its pace is at best what it has shown */
    }
    pthread_mutex_unlock(&job->run->lock);
    return faster ? weir_fail(error, WEIR_FATAL, "%s is too slow", job->device->info.name)
                  : WEIR_OK;
}

device *job_stand_in(job *job, const weir_error *cause, uint32_t *shunned)
{
    weir_run *run = job->run;
    if (!cause->device || run->aborted ||
        (cause->reason != WEIR_REASON_NO_MEMORY && !hand_over(run, job->route, cause)))
        return NULL;
    *shunned |= culprit_of(cause);
    pthread_mutex_lock(&run->lock);
    size_t other = find_route(&run->routing, NULL, *shunned);
    device *found = other < MOST_PLANS ? run->routing.routes[other]->plan->device : NULL;
    run->totals.devices |= found ? device_bit(found) : 0;
    pthread_mutex_unlock(&run->lock);
    return found;
}

static bool make_room(job *job, const weir_error *cause)
{
    weir_run *run = job->run;
    pthread_mutex_lock(&run->lock);
    bool is_news = !(run->totals.full_devices & culprit_of(cause));
    run->totals.full_devices |= culprit_of(cause);
    bool shrunk = shrink(job), outsize = !shrunk && is_outsize(job, cause);
    bool is_stuck = outsize && !find_detour(job, cause);
    pthread_mutex_unlock(&run->lock);
    if (is_news)
        engine_log(run->engine, WEIR_WARNING, "%s; such batches are redone smaller or elsewhere",
                   cause->message);
    if (shrunk)
        return true;
    job->largest_buffer = UINT64_MAX;
    weir_error error = *cause;
    if (is_stuck)
        absorb(job->inputs[0], step_stage(&job->plan->steps[job->position]), WEIR_FAILED, &error);
    return outsize || hand_over(run, job->route, cause);
}

static bool find_remedy(job *job, const weir_error *cause)
{
    bool is_moving = job->detour;
    if (!is_moving && !cause->device)
        return false;
    /* Whatever is still enqueued may show that the trouble is worse than it seemed. */
    weir_error later;
    if (job_finish(job, &later) != WEIR_OK && cause->reason == WEIR_REASON_NO_MEMORY &&
        later.device)
        cause = &later;
    if (is_moving)
        return true;
    return cause->reason == WEIR_REASON_NO_MEMORY ? make_room(job, cause)
                                                  : hand_over(job->run, job->route, cause);
}

bool job_recover(job *job, const weir_error *cause)
{
    if (job->committing || job->run->aborted || !find_remedy(job, cause))
        return false;
    for (const step *step = job->plan->steps; step < job->plan->steps + job->plan->step_count;
         step++)
        if (step->kind == STEP_DRAFT)
            discard_drafts(step, &job->batches[step->output]);
    for (size_t i = 0; i < job->plan->value_count; i++)
        batch_clear(&job->batches[i]);
    for (size_t i = 0; i < job->input_count; i++) {
        job->inputs[i]->devices = 0;
        job->inputs[i]->digest = 0;
        job->inputs[i]->redone = true;
    }
    job->id = ++job->run->engine->last_job; /* what the reduces gave is now another's to move */
    job->sent = job->fetched = job->launches = 0;
    return true;
}
