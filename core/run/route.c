/* A run's routes: making them, choosing those in use, and replacing them all. */
#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "host/engine.h"
#include "plan/variant.h"
#include "run/cluster/cluster.h"

enum {
    /* Jobs for each worker. The more there are, the longer one slow item can last before the
     * others, which wait for it with their files already written, stop the sources. */
    WINDOW = 8,
    SHARED_WINDOW = 32, /* where that item may be on a slow device */
    SPARE_WORKERS = 2,  /* to wait for a device */
};

static uint32_t devices_where(const weir_run *run, uint32_t set, bool (*holds)(const device *))
{
    for (size_t i = 0; i < MAX_DEVICES; i++)
        if (set >> i & 1 && !holds(&run->engine->devices.devices[i]))
            set &= ~(UINT32_C(1) << i);
    return set;
}

static bool is_cpu(const device *device)
{
    return device->info.type == WEIR_CPU;
}

static bool takes_one_thread(const device *device)
{
    return device->info.one_thread;
}

/* A CPU device's threads compete with ours, and whoever waits for them leaves a core idle that
 * only a surplus of busy threads fills. */
static size_t permits_for(const weir_run *run, const plan *plan)
{
    size_t given =
        run->options.jobs ? run->options.jobs : (size_t)plan_setting(plan, NULL, "jobs")->integer;
    size_t cores = engine_cores(run->engine);
    size_t usual = devices_where(run, plan->devices, is_cpu) ? 2 * cores - 1 : cores;
    return (given ? given : usual) + clerks_for(run);
}

static size_t crew_for(const weir_run *run, const plan *lead, size_t routes)
{
    uint32_t others = lead->devices & ~devices_where(run, lead->devices, is_cpu);
    return permits_for(run, lead) +
           SPARE_WORKERS * ((size_t)__builtin_popcount(others) + routes - 1);
}

size_t most_crew(const weir_run *run)
{
    const routing *routing = &run->routing;
    size_t most = 1, sharing = (size_t)__builtin_popcountll(routing->sharing);
    for (size_t i = 0; i < routing->count && !run->one_thread; i++)
        most = MAX(most, crew_for(run, routing->routes[i]->plan, sharing));
    return most;
}

uint64_t routes_usable(const routing *routing)
{
    uint64_t usable = 0;
    for (size_t i = 0; i < routing->count; i++)
        usable |= routing->routes[i]->barred ? 0 : route_bit(i);
    return usable;
}

static void note_devices(weir_run *run, const plan *plan)
{
    for (const step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        for (size_t i = 0;
             i < step->stage_count && (step->kind == STEP_KERNEL || step_computes(step)); i++)
            run->posts[step->stages[i]->index].device = step->place.device;
}

/* A route that is out of use counts until its jobs are over, or they would hold up the others. */
void fit_limits(weir_run *run)
{
    routing *routing = &run->routing;
    size_t count = 0;
    for (size_t i = 0; i < routing->count; i++) {
        route *route = routing->routes[i];
        bool in_use = routing->current.routes & route_bit(i);
        route->leaving = !in_use && route->jobs;
        count += in_use || route->leaving;
    }
    const plan *lead = lead_route(routing, routing->current)->plan;
    run->jobs = run->one_thread ? 1 : permits_for(run, lead);
    run->crew = run->one_thread ? 1 : crew_for(run, lead, count);
    run->window = (count > 1 ? SHARED_WINDOW : WINDOW) * run->crew + WINDOW * run->helpers_depth;
}

void arrange(weir_run *run, arrangement arrangement)
{
    routing *routing = &run->routing;
    arrangement.routes &= routes_usable(routing);
    routing->current = arrangement;
    routing->provisional = false;
    fit_limits(run);
    note_devices(run, lead_route(routing, arrangement)->plan);
    for (size_t i = 0; i < routing->count && !routing->undecided; i++)
        if (arrangement.routes & route_bit(i))
            run->totals.devices |= routing->routes[i]->plan->devices;
    pthread_cond_broadcast(&run->work);
    pthread_cond_broadcast(&run->permit);
    pthread_cond_broadcast(&run->room);
}

void route_release(weir_run *run, route *route)
{
    if (--route->references)
        return;
    const plan *plan = route->plan;
    for (const step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        if (step->tables)
            constants_forget(run, step->tables);
    plan_free(route->plan);
    free(route);
}

void routes_free(weir_run *run)
{
    while (run->routing.count)
        route_release(run, run->routing.routes[--run->routing.count]);
}

/* Takes the plans out of the set, in place of the run's routes. */
static weir_status install(weir_run *run, plan_set *set, weir_error *error)
{
    route *made[MOST_PLANS];
    size_t count = set->count;
    for (size_t i = 0; i < count; i++) {
        if (!(made[i] = calloc(1, sizeof(route)))) {
            while (i)
                free(made[--i]);
            return weir_no_memory(error);
        }
    }
    routing *routing = &run->routing;
    routes_free(run);
    for (size_t i = 0; i < count; i++) {
        *made[i] = (route){set->plans[i], .references = 1, .batch_guess = 1};
        routing->routes[i] = made[i];
    }
    routing->count = count;
    set->count = 0;
    routing->sharing = route_bit(set->sharing) - 1;
    arrange(run, (arrangement){routing->sharing, 1});
    return WEIR_OK;
}

static uint32_t sharing_devices(const plan_set *set)
{
    uint32_t devices = 0;
    for (size_t i = 0; i < set->sharing; i++)
        devices |= set->plans[i]->devices;
    return devices;
}

/* A device that is slow to start waits until the size of the job is known, if that has a size. */
static bool is_worth_deciding(const weir_run *run, const plan_set *set)
{
    uint32_t devices = sharing_devices(set);
    return set->is_free && set->count > 1 && devices != devices_where(run, devices, is_cpu) &&
           !run->one_thread && !run->request.live && !run->request.resume &&
           !run->options.cluster && operator_of(run->feeds->stage)->source.produce;
}

weir_status routes_make(weir_run *run, weir_error *error)
{
    routing *routing = &run->routing;
    weir_plan_options options;
    plan_set set;
    TRY(plans_make(run->graph, run->options.plan, &set, error));
    ADOPT(&options, run->options.plan);
    run->one_thread = devices_where(run, sharing_devices(&set), takes_one_thread);
    routing->is_tuned = set.is_tuned;
    routing->undecided = is_worth_deciding(run, &set);
    /* The speed of a cluster says little about one rank's plan. */
    routing->fixed = options.no_replan || run->one_thread || run->options.cluster ||
                     !keys_find(&run->graph->settings, "replan")->integer;
    if (set.profile)
        engine_log(run->engine, WEIR_DETAIL, "following the tuned plan in %s",
                   weir_as_text(weir_record_get(set.profile, "file")));
    run->totals.devices = set.sharing > 1 ? sharing_devices(&set) : 0;
    weir_status status = install(run, &set, error);
    plans_free(&set);
    return status;
}

weir_status weir_run_replan(weir_run *run, const weir_plan_options *options, weir_error *error)
{
    plan_set set;
    TRY(plans_make(run->graph, options, &set, error));
    weir_status status = WEIR_OK;
    if (run->one_thread || devices_where(run, sharing_devices(&set), takes_one_thread))
        status = weir_fail(error, WEIR_INVALID, "a plan for a one-thread device cannot be swapped");
    for (size_t i = 0; i < set.sharing && status == WEIR_OK; i++)
        status = plan_warm_up(set.plans[i], error);
    if (status == WEIR_OK) {
        pthread_mutex_lock(&run->lock);
        run->routing.fixed = true;
        run->routing.undecided = false;
        status = install(run, &set, error);
        pthread_cond_broadcast(&run->routing.news);
        pthread_mutex_unlock(&run->lock);
    }
    plans_free(&set);
    return status;
}
