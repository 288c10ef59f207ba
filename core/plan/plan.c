/* Making plans from a graph and the user's options. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "host/engine.h"
#include "plan/plan.h"
#include "plan/variant.h"

/* Enough to hide the cost of a launch and a wait, yet small enough for a CPU's last cache and
 * quick to pin for a GPU. */
enum {
    BATCH_BYTES = 4 << 20
};

const setting *plan_setting(const plan *plan, const weir_stage *stage, const char *key)
{
    for (size_t i = plan->tuning_count; i-- > 0;)
        if (plan->tunings[i].stage == stage && same_name(plan->tunings[i].setting.param->name, key))
            return &plan->tunings[i].setting;
    return keys_find(&stage->keys, key);
}

static weir_status tune(plan *plan, char *assignment, weir_error *error)
{
    char *value = assignment;
    strsep(&value, "=");
    char *dot = strrchr(assignment, '.');
    if (dot)
        *dot = '\0';
    const weir_stage *stage = graph_find(plan->graph, assignment);
    const weir_param *param = stage && dot ? keys_find(&stage->keys, dot + 1)->param : NULL;
    if (!value || !param || !param->tunable)
        return weir_fail(error, WEIR_INVALID, "this is not STAGE.KEY=VALUE for a tunable key");
    tuning *added = APPEND(plan->tunings, plan->tuning_count);
    if (!added)
        return weir_no_memory(error);
    *added = (tuning){stage, {.param = param, .text = value}};
    weir_status status = setting_convert(&added->setting, error);
    added->setting.text = NULL;
    return status;
}

static weir_status build(plan *plan, const weir_plan_options *options, weir_error *error)
{
    const keys *settings = &plan->graph->settings;
    plan->fuses = !options->no_fuse && keys_find(settings, "fuse")->integer;
    plan->batch = options->batch ? options->batch : (uint32_t)keys_find(settings, "batch")->integer;
    plan->batch_bytes = BATCH_BYTES;
    if (plan->batch > LARGEST_BATCH)
        return weir_fail(error, WEIR_INVALID, "a batch holds at most %d items", LARGEST_BATCH);

    for (const char *const *given = options->tunables; given && *given; given++) {
        char *assignment = strdup(*given);
        weir_status status = assignment ? tune(plan, assignment, error) : weir_no_memory(error);
        free(assignment);
        if (status != WEIR_OK)
            return weir_error_prefix(error, "%s: ", *given);
    }
    TRY(plan_steps(plan, options->device != NULL, error));
    return plan_transfers(plan, error);
}

static weir_status add_plan(plan_set *set, graph *graph, device *device,
                            const weir_plan_options *options, weir_error *error)
{
    plan *plan = calloc(1, sizeof *plan);
    if (!plan)
        return weir_no_memory(error);
    set->plans[set->count++] = plan;
    plan->graph = graph;
    plan->device = device;
    pthread_mutex_init(&plan->lock, NULL);
    return build(plan, options, error);
}

static bool needs_device(const graph *graph)
{
    for (size_t i = 0; i < graph->stage_count; i++)
        if (stage_wants_device(graph->stages[i]))
            return true;
    return false;
}

weir_status plans_make(graph *graph, const weir_plan_options *given, plan_set *set,
                       weir_error *error)
{
    weir_plan_options options;
    *set = (plan_set){0};
    if (!ADOPT(&options, given))
        return fail_too_new(error, "an option of the plan");
    const char *spec =
        options.device ? options.device : keys_find(&graph->settings, "device")->text;
    uint32_t devices = 0;
    if (needs_device(graph) || !same_name(spec, "auto"))
        TRY(devices_select(graph->engine, spec, &devices, error));

    weir_status status = devices ? WEIR_OK : add_plan(set, graph, NULL, &options, error);
    for (size_t i = 0; i < MAX_DEVICES && status == WEIR_OK; i++)
        if (devices >> i & 1)
            status = add_plan(set, graph, &graph->engine->devices.devices[i], &options, error);
    if (status != WEIR_OK)
        plans_free(set);
    return status;
}

void plans_free(plan_set *set)
{
    while (set->count) {
        plan *plan = set->plans[--set->count];
        for (size_t i = 0; i < plan->step_count; i++) {
            variants_free(&plan->steps[i]);
            free(plan->steps[i].stages);
            free(plan->steps[i].tables);
        }
        pthread_mutex_destroy(&plan->lock);
        free(plan->steps);
        free(plan->tunings);
        free(plan);
    }
}

weir_status weir_pipeline_check(const weir_pipeline *pipeline, const weir_plan_options *options,
                                weir_error *error)
{
    graph *graph;
    TRY(graph_build(pipeline, &graph, error));
    plan_set set;
    weir_status status = plans_make(graph, options, &set, error);
    for (size_t i = 0; i < set.count && status == WEIR_OK; i++) {
        status = plan_warm_up(set.plans[i], error);
        if (status == WEIR_OK)
            status = plan_build_codecs(set.plans[i], error);
    }
    plans_free(&set);
    graph_free(graph);
    return status;
}
