/* The plans that a run follows, and replacing them between batches. */
#include <stdlib.h>

#include "base/error.h"
#include "plan/variant.h"
#include "run/run.h"

weir_status generation_make(weir_run *run, const weir_plan_options *options, generation **made,
                            weir_error *error)
{
    generation *generation = *made = calloc(1, sizeof *generation);
    if (!generation)
        return weir_no_memory(error);
    generation->references = 1;
    weir_status status = plans_make(run->graph, options, &generation->set, error);
    if (status != WEIR_OK) {
        free(generation);
        *made = NULL;
    }
    return status;
}

bool needs_one_thread(const generation *generation)
{
    for (size_t i = 0; i < generation->set.count; i++) {
        const plan *plan = generation->set.plans[i];
        for (const step *step = plan->steps; step < plan->steps + plan->step_count; step++)
            if (step->place.device && step->place.device->info.one_thread)
                return true;
    }
    return false;
}

static void note_devices(weir_run *run, const plan *plan)
{
    for (const step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (step->place.device)
            run->totals.devices |= device_bit(step->place.device);
        for (size_t i = 0; i < step->stage_count && step->kind == STEP_KERNEL; i++)
            run->posts[step->stages[i]->index].device = step->place.device;
    }
}

void generation_install(weir_run *run, generation *generation)
{
    pthread_mutex_lock(&run->lock);
    for (size_t i = generation->set.count; i-- > 0;)
        note_devices(run, generation->set.plans[i]);
    if (run->plans)
        generation_release(run, run->plans);
    run->plans = generation;
    pthread_cond_signal(&run->work);
    pthread_cond_broadcast(&run->room);
    pthread_mutex_unlock(&run->lock);
}

void generation_release(weir_run *run, generation *generation)
{
    if (--generation->references)
        return;
    for (size_t i = 0; i < generation->set.count; i++) {
        const plan *plan = generation->set.plans[i];
        for (const step *step = plan->steps; step < plan->steps + plan->step_count; step++)
            if (step->tables)
                constants_forget(run, step->tables);
    }
    plans_free(&generation->set);
    free(generation);
}

weir_status weir_run_replan(weir_run *run, const weir_plan_options *options, weir_error *error)
{
    generation *generation;
    TRY(generation_make(run, options, &generation, error));
    weir_status status = WEIR_OK;
    if (run->one_thread || needs_one_thread(generation))
        status = weir_fail(error, WEIR_INVALID, "a plan for a one-thread device cannot be swapped");
    for (size_t i = 0; i < generation->set.count && status == WEIR_OK; i++)
        status = plan_warm_up(generation->set.plans[i], error);
    if (status == WEIR_OK)
        generation_install(run, generation);
    else
        generation_release(run, generation);
    return status;
}
