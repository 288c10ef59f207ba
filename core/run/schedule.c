/* Which job a worker takes, and when a job must wait.
 *
 * There are a few more workers than permits to compute. One that waits for a device lends its
 * permit, so that the host's work on one batch overlaps the device's on another. */
#include <math.h>

#include "base/clock.h"
#include "run/cluster/cluster.h"
#include "run/journal/journal.h"
#include "run/transfer.h"

static const step *current_step(const job *job)
{
    bool at_step = job->position >= 0 && (size_t)job->position < job->plan->step_count;
    return at_step ? &job->plan->steps[job->position] : NULL;
}

/* The gate before the job's position, if any. `step` is the one there, or NULL. */
static gate *gate_before(const job *job, const step *step)
{
    if (!step)
        return job->position < 0 || job->run->rank ? NULL : &job->run->retirement;
    if (!step->gate || job_has_passed(job, step) || !job_takes(job, step))
        return NULL;
    post *post = &job->run->posts[step->gate->index];
    return step_is_ordered(step) ? &post->order : &post->limit;
}

/* Of a route's jobs that hold memory, those that will give it back without waiting for a turn. */
static size_t count_under_way(const weir_run *run, const route *route)
{
    size_t count = route->admitted;
    for (const job *parked = run->waiting; parked; parked = parked->next)
        count -= parked->admitted && parked->route == route;
    return count;
}

/* The oldest job must go on in the end, since all the others may be waiting for it. */
static bool try_admit(weir_run *run, job *job)
{
    route *route = job->route;
    size_t most = job->needs_all || route->alone ? 1 : route->most_admitted;
    bool fits = run->memory_used + job->memory <= run->memory && (!most || route->admitted < most);
    bool is_oldest = job->place == run->retirement.turn || run->rank; /* or it may be, elsewhere */
    /* Only an earlier job can show whether it is the input or the device that is at fault. */
    if (job->needs_all && !route->largest_done && !is_oldest)
        return false;
    if ((!fits && (!is_oldest || (most && count_under_way(run, route) >= most))) ||
        !itinerary_choose(job))
        return false;
    run->memory_used += job->memory;
    route->admitted++;
    route->alone = job->needs_all ? job : route->alone;
    return job->admitted = true;
}

static void give_back_memory(weir_run *run, job *job)
{
    if (!job->admitted)
        return;
    job->admitted = false;
    run->memory_used -= job->memory;
    job->route->admitted--;
    job->route->alone = job->route->alone == job ? NULL : job->route->alone;
}

static bool try_enter(weir_run *run, job *job)
{
    if (job->position == AT_ADMISSION)
        return try_admit(run, job);
    if (job->position == AT_INTAKE && job->route->barred)
        job_follow(job, lead_route(&run->routing, run->routing.current));
    const step *step = current_step(job);
    if (step && step->kind == STEP_RECEIVE)
        return run->aborted || !job_takes(job, step) || job_has_mail(job, step);
    gate *gate = gate_before(job, step);
    if (!gate)
        return true;
    if (!step || step_is_ordered(step)
            ? gate->turn != job->place
            : gate->inside >= (size_t)weir_key_int(step->gate, "parallelism"))
        return false;
    gate->inside++;
    job->gate = gate;
    return true;
}

static void leave_gate(job *job)
{
    if (job->gate)
        job->gate->inside--;
    job->gate = NULL;
}

/* Moves the job on by one position. */
static void move_on(weir_run *run, job *job)
{
    bool was_gated = job->gate;
    if (job->gate)
        job->gate->turn = job->end_place;
    leave_gate(job);
    bool lightened = ++job->position == (long)job->plan->light_from;
    if (lightened) {
        give_back_memory(run, job);
        job_drop_mail(job);
    }
    if (job->position == (long)job->plan->home_from)
        itinerary_end(job);
    if (job->position == (long)job->plan->waits_from) /* which says nothing of its route */
        job_leave_route(job, true);
    if ((was_gated || lightened) && run->waiting)
        pthread_cond_signal(&run->work);
}

static void turn_back(weir_run *run, job *job)
{
    leave_gate(job);
    give_back_memory(run, job);
    job->position = AT_INTAKE;
    job_follow(job, job->detour ? job->detour : job->route);
    if (job->detour)
        route_release(run, job->detour);
    job->detour = NULL;
    pthread_cond_signal(&run->work);
}

static void park(weir_run *run, job *parked)
{
    job **at = &run->waiting;
    while (*at && (*at)->place < parked->place)
        at = &(*at)->next;
    parked->next = *at;
    *at = parked;
}

void schedule_add(weir_run *run, job *job)
{
    park(run, job);
    pthread_cond_signal(&run->work);
}

/* While a job waits for memory, no later one may start: it would only load more files. */
static job *next_job(weir_run *run, double *deadline)
{
    bool short_of_memory = false;
    for (job **at = &run->waiting; *at; at = &(*at)->next) {
        job *job = *at;
        if (!(short_of_memory && job->position == AT_INTAKE) && try_enter(run, job)) {
            *at = job->next;
            return job;
        }
        short_of_memory |= job->position == AT_ADMISSION;
    }
    return short_of_memory || run->rank ? NULL : cut_job(run, deadline);
}

/* Takes the job, which has entered its position, as far as it can go. Called with the lock held. */
static void carry(weir_run *run, job *job)
{
    do {
        pthread_mutex_unlock(&run->lock);
        bool performed = job_perform(job);
        pthread_mutex_lock(&run->lock);
        (performed ? move_on : turn_back)(run, job);
        if (job->position > (long)job->plan->step_count) {
            job_free(job);
            return;
        }
    } while (try_enter(run, job));
    park(run, job);
}

static void release_permit(weir_run *run)
{
    run->active--;
    if (run->resuming)
        pthread_cond_signal(&run->permit);
}

void work_until_drained(weir_run *run)
{
    pthread_mutex_lock(&run->lock);
    while (!run->drained || run->jobs_alive) {
        double deadline = INFINITY;
        bool may_work = run->active + run->resuming < run->jobs && run->carrying < run->crew;
        job *job = may_work ? next_job(run, &deadline) : NULL;
        if (job) {
            run->active++;
            if (run->active < run->jobs && !run_is_awaited(run))
                pthread_cond_signal(&run->work); /* there may be more for another worker */
            run->carrying++;
            carry(run, job);
            run->carrying--;
            release_permit(run);
            if (!run->drained && !run->jobs_alive && !run->feeds->queue.count)
                vigil_keep(run, &run->for_input, INFINITY);
        } else if (!run->drained || run->jobs_alive) {
            condition_wait(&run->work, &run->lock, deadline);
        }
    }
    if (--run->workers == 0) {
        run->stopping = true; /* tells whoever is still counting inputs */
        run->totals.finished = now();
        journal_finish(run);
        pthread_cond_broadcast(&run->news);
        pthread_cond_broadcast(&run->routing.news);
        pthread_cond_broadcast(&run->room);
    }
    pthread_cond_broadcast(&run->work);
    pthread_mutex_unlock(&run->lock);
}

void lend_permit(weir_run *run)
{
    pthread_mutex_lock(&run->lock);
    release_permit(run);
    if (run->active + run->resuming < run->jobs && !run_is_awaited(run))
        pthread_cond_signal(&run->work);
    pthread_mutex_unlock(&run->lock);
}

void regain_permit(weir_run *run)
{
    pthread_mutex_lock(&run->lock);
    run->resuming++;
    while (run->active >= run->jobs)
        pthread_cond_wait(&run->permit, &run->lock);
    run->resuming--;
    run->active++;
    pthread_mutex_unlock(&run->lock);
}
