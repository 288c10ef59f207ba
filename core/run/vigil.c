/* Waiting awake, for a program that pushes one batch at a time and waits for it. To wake a worker,
 * and then the program, takes longer than a small batch does on a GPU. */
#include <math.h>
#include <sched.h>

#include "base/clock.h"
#include "run/run.h"

static const double LONGEST_VIGIL = 0.001; /* seconds */

static bool has_one_batch(const weir_run *run)
{
    return run->feed_count == 1 && !run->waiting && run->jobs_alive + run->feeds->queue.count <= 1;
}

bool run_is_awaited(const weir_run *run)
{
    return has_one_batch(run) && !operator_of(run->feeds->stage)->source.produce;
}

bool run_is_urgent(const weir_run *run)
{
    return run_is_awaited(run) || (has_one_batch(run) && run->request.watch);
}

/* A CPU device wants every core for itself. */
static bool has_spare_cores(const weir_run *run)
{
    const device *device = lead_route(&run->routing, run->routing.current)->plan->device;
    return device && device->info.type != WEIR_CPU && run->jobs > 2;
}

void vigil_keep(weir_run *run, vigil *vigil, double deadline)
{
    if (vigil->kept || !run_is_awaited(run) || !has_spare_cores(run))
        return;
    vigil->kept = true;
    vigil->called = false;
    pthread_mutex_unlock(&run->lock);
    deadline = fmin(deadline, now() + LONGEST_VIGIL);
    while (!vigil->called && now() < deadline)
        continue;
    while (pthread_mutex_trylock(&run->lock) != 0)
        if (now() > deadline)
            sched_yield();
    vigil->kept = false;
}

bool vigil_call(vigil *vigil)
{
    return vigil->kept && !atomic_exchange(&vigil->called, true);
}
