/* Making one plan from a graph and the user's options. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "plan/variant.h"

const setting *plan_setting(const plan *plan, const weir_stage *stage, const char *key)
{
    for (size_t i = plan->tuning_count; i-- > 0;)
        if (plan->tunings[i].stage == stage && same_name(plan->tunings[i].setting.param->name, key))
            return &plan->tunings[i].setting;
    return keys_find(stage ? &stage->keys : &plan->graph->settings, key);
}

static weir_status tune(plan *plan, const char *assignment, weir_error *error)
{
    tuning *added = APPEND(plan->tunings, plan->tuning_count);
    if (!added || !(added->assignment = strdup(assignment)))
        return weir_no_memory(error);
    char *value = added->assignment, *name = strsep(&value, "="), *dot = strrchr(name, '.');
    const keys *keys = NULL;
    if (dot) {
        *dot = '\0';
        added->stage = graph_find(plan->graph, name);
        keys = added->stage                  ? &added->stage->keys
               : same_name(name, "pipeline") ? &plan->graph->settings
                                             : NULL;
    }
    added->setting = (setting){keys ? keys_find(keys, dot + 1)->param : NULL, .text = value};
    if (!value || !added->setting.param || !added->setting.param->tunable)
        return weir_fail(error, WEIR_INVALID, "this is not STAGE.KEY=VALUE for a tunable key");
    return setting_convert(&added->setting, error);
}

static weir_status build(plan *plan, const weir_plan_options *options, weir_error *error)
{
    for (const char *const *given = options->tunables; given && *given; given++)
        if (tune(plan, *given, error) != WEIR_OK)
            return weir_error_prefix(error, "%s: ", *given);
    plan->forced = options->device || plan->role == PLAN_RESCUE;
    plan->fuses = !options->no_fuse && plan_setting(plan, NULL, "fuse")->integer;
    plan->batch =
        options->batch ? options->batch : (uint32_t)plan_setting(plan, NULL, "batch")->integer;
    plan->batch_bytes = (size_t)plan_setting(plan, NULL, "batch_bytes")->integer;
    if (plan->batch > LARGEST_BATCH)
        return weir_fail(error, WEIR_INVALID, "a batch holds at most %d items", LARGEST_BATCH);

    TRY(plan_steps(plan, error));
    TRY(plan_crossings(plan, error));
    TRY(plan_transfers(plan, error));
    plan->waits_from = plan->step_count;
    for (size_t i = plan->step_count; i-- > 0;) {
        const step *step = &plan->steps[i];
        plan->devices |= step->place.device ? device_bit(step->place.device) : 0;
        if (step_is_ordered(step) && !plan->devices)
            plan->waits_from = i;
        if (step->kind == STEP_RECEIVE)
            plan->home_from = MAX(plan->home_from, i + 1);
    }
    return WEIR_OK;
}

weir_status plan_make(graph *graph, device *device, plan_role role,
                      const weir_plan_options *options, plan **made, weir_error *error)
{
    plan *plan = *made = calloc(1, sizeof *plan);
    if (!plan)
        return weir_no_memory(error);
    plan->graph = graph;
    plan->role = role;
    plan->device = device;
    pthread_mutex_init(&plan->lock, NULL);
    weir_status status = build(plan, options, error);
    if (status != WEIR_OK) {
        plan_free(plan);
        *made = NULL;
    }
    return status;
}

void steps_free(step *steps, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        variants_free(&steps[i]);
        free(steps[i].stages);
        free(steps[i].tables);
    }
}

void plan_free(plan *plan)
{
    if (!plan)
        return;
    steps_free(plan->steps, plan->step_count);
    for (size_t i = 0; i < plan->tuning_count; i++) {
        free(plan->tunings[i].assignment);
        free(plan->tunings[i].setting.path);
        free(plan->tunings[i].setting.numbers);
    }
    pthread_mutex_destroy(&plan->lock);
    free(plan->steps);
    free(plan->tunings);
    free(plan);
}
