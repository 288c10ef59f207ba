/* Which plans to make: one for each device that is asked for, and some to fall back on. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "host/engine.h"
#include "plan/profile.h"

static bool needs_device(const graph *graph)
{
    for (size_t i = 0; i < graph->stage_count; i++)
        if (stage_wants_device(graph->stages[i]) && team_is_here(graph, team_of(graph->stages[i])))
            return true;
    return false;
}

/* Every GPU, and one CPU: a second would only be another driver for the same cores. */
static uint32_t worth_a_thought(device_list *list)
{
    uint32_t gpus = 0, cpus = 0;
    for (size_t i = 0; i < list->count; i++) {
        const device *device = &list->devices[i];
        if (device->info.compiles && !device->info.one_thread) {
            gpus |= device->info.type == WEIR_GPU ? device_bit(device) : 0;
            cpus |= device->info.type == WEIR_CPU ? device_bit(device) : 0;
        }
    }
    return devices_each_once(list, gpus) | (cpus ? device_bit(devices_best(list, cpus)) : 0);
}

weir_status select_devices(const graph *graph, const char *spec, selection *selected,
                           weir_error *error)
{
    const setting *own = keys_find(&graph->settings, "device");
    const entry *written = spec ? NULL : own->entry;
    spec = spec ? spec : own->text;
    *selected = (selection){.is_auto = same_name(spec, "auto"), .is_all = same_name(spec, "all")};
    if (selected->is_auto && !needs_device(graph))
        return WEIR_OK;
    if (devices_select(graph->engine, spec, &selected->devices, error) != WEIR_OK)
        return written ? document_blame(&graph->document, written->line, error) : error->status;
    device_list *list = &graph->engine->devices;
    bool may_roam = selected->is_auto && !devices_best(list, selected->devices)->info.one_thread;
    selected->candidates = selected->devices | (may_roam ? worth_a_thought(list) : 0);
    return WEIR_OK;
}

/* NULL once the set is empty. */
static device *take_best(const graph *graph, uint32_t *set)
{
    device *best = devices_best(&graph->engine->devices, *set);
    *set &= best ? ~device_bit(best) : 0;
    return best;
}

/* A tunable may name other devices, which then overrides no stage's own. */
static weir_status add_sharing(plan_set *set, graph *graph, uint32_t devices,
                               const weir_plan_options *options, weir_error *error)
{
    static const char key[] = "pipeline.device=";
    for (const char *const *given = options->tunables; given && *given; given++)
        if (starts_with(*given, key) && !options->device)
            TRY(devices_select(graph->engine, *given + strlen(key), &devices, error));
    do {
        TRY(plan_make(graph, take_best(graph, &devices), PLAN_ORDINARY, options,
                      &set->plans[set->count], error));
        set->sharing = ++set->count;
    } while (devices);
    return WEIR_OK;
}

static weir_status add_tuned(plan_set *set, graph *graph, uint32_t devices,
                             weir_plan_options options, weir_error *error)
{
    const char **choices = profile_choices(set->profile);
    options.tunables = choices;
    weir_status status =
        choices ? add_sharing(set, graph, devices, &options, error) : weir_no_memory(error);
    free(choices);
    return status;
}

/* A run does without one that cannot be made. */
static void add_standby(plan_set *set, graph *graph, device *device, plan_role role,
                        weir_plan_options options)
{
    weir_error ignored;
    options.tunables = NULL;
    if (set->count < MOST_PLANS &&
        plan_make(graph, device, role, &options, &set->plans[set->count], &ignored) == WEIR_OK)
        set->count++;
}

static bool may_use_device_codecs(const plan *plan)
{
    for (const step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        if ((step->kind == STEP_DECODE || step->kind == STEP_ENCODE) &&
            step->side == WEIR_SIDE_AUTO && step->place.device &&
            step->place.device->info.type != WEIR_CPU)
            return true;
    return false;
}

static void add_standbys(plan_set *set, graph *graph, uint32_t candidates,
                         const weir_plan_options *options)
{
    uint32_t others = candidates, used = 0;
    bool is_split = false;
    for (size_t i = 0; i < set->sharing; i++) {
        const plan *plan = set->plans[i];
        uint32_t own = plan->device ? device_bit(plan->device) : 0;
        others &= ~own;
        used |= plan->devices;
        is_split |= !plan->forced && (plan->devices & ~own);
    }
    for (device *device; (device = take_best(graph, &others));)
        add_standby(set, graph, device, PLAN_ORDINARY, *options);
    if (may_use_device_codecs(set->plans[0]))
        add_standby(set, graph, set->plans[0]->device, PLAN_HOST_CODECS, *options);

    for (size_t i = 0; i < graph->stage_count; i++)
        is_split |= !options->device && weir_key_given(graph->stages[i], "device");
    used |= candidates;
    for (device *device; is_split && (device = take_best(graph, &used));)
        add_standby(set, graph, device, PLAN_RESCUE, *options);
}

weir_status plans_make(graph *graph, const weir_plan_options *given, plan_set *set,
                       weir_error *error)
{
    weir_plan_options options;
    selection selected;
    *set = (plan_set){0};
    if (!ADOPT(&options, given))
        return fail_too_new(error, "an option of the plan");
    TRY(select_devices(graph, options.device, &selected, error));
    if (!options.untuned && !options.tunables && !graph->teams) /* it is for a whole machine */
        set->profile = profile_load(graph, &selected, &options);
    if (set->profile && add_tuned(set, graph, selected.devices, options, error) != WEIR_OK) {
        engine_log(graph->engine, WEIR_WARNING, "the tuned plan no longer fits (%s); tune again",
                   error->message);
        plans_free(set);
    }
    if (!set->count && add_sharing(set, graph, selected.devices, &options, error) != WEIR_OK) {
        plans_free(set);
        return error->status;
    }
    set->is_tuned = weir_count_of(weir_record_get(set->profile, "choices")) || options.tunables;
    set->is_free = selected.is_auto || selected.is_all;
    add_standbys(set, graph, selected.candidates, &options);
    return WEIR_OK;
}

void plans_free(plan_set *set)
{
    while (set->count)
        plan_free(set->plans[--set->count]);
    weir_value_free(set->profile);
    *set = (plan_set){0};
}
