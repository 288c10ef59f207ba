/* From a document to prepared stages. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "host/engine.h"
#include "pipeline/graph.h"

static const weir_param pipeline_params[] = {
    {.name = "description", .type = WEIR_TEXT},
    {.name = "plugin", .type = WEIR_TEXT},
    {.name = "device", .type = WEIR_TEXT, .fallback = "auto", .tunable = true},
    {.name = "jobs", .type = WEIR_INT, .min = 1, .max = MOST_JOBS, .tunable = true},
    {.name = "batch", .type = WEIR_INT, .min = 1, .max = LARGEST_BATCH, .tunable = true},
    /* Enough to hide the cost of a launch and a wait, yet small enough for a CPU's last cache and
     * quick to pin for a GPU. */
    {"batch_bytes", WEIR_SIZE, .fallback = "4M", .min = 1, .max = 0x1p30, .tunable = true},
    {.name = "work_group", .type = WEIR_INT, .min = 1, .max = 256, .tunable = true},
    {.name = "span", .type = WEIR_INT, .min = 4, .max = 0x1p20, .tunable = true},
    {.name = "memory", .type = WEIR_SIZE, .min = 1, .max = 0x1p50},
    {.name = "fuse", .type = WEIR_BOOL, .fallback = "yes", .tunable = true},
    {.name = "replan", .type = WEIR_BOOL, .fallback = "yes"},
    {.name = "linger", .type = WEIR_FLOAT, .min = 0, .max = 3600},
    {.name = "checkpoint", .type = WEIR_FLOAT, .fallback = "0.5", .min = 0, .max = 3600},
    {.name = "expire", .type = WEIR_FLOAT, .fallback = "86400", .min = 0, .max = 1e10},
};

static const weir_param stage_params[] = {
    {.name = "op", .type = WEIR_TEXT, .incidental = true},
    {.name = "plugin", .type = WEIR_PATH, .incidental = true},
    {.name = "from", .type = WEIR_TEXT, .incidental = true},
    {.name = "device", .type = WEIR_TEXT, .tunable = true, .incidental = true},
    {.name = "parallelism", .type = WEIR_INT, .min = 1, .max = MOST_JOBS, .incidental = true},
    {.name = "rank", .type = WEIR_TEXT, .incidental = true},
    {.name = "require", .type = WEIR_TEXT},
    {.name = "ensure", .type = WEIR_TEXT},
};

static weir_status read_settings(graph *graph, weir_error *error)
{
    const document *document = &graph->document;
    const section *section = document_find(document, "pipeline");
    TRY(keys_read(&graph->settings, pipeline_params, LENGTH(pipeline_params), document, section,
                  error));
    return section ? keys_check(&graph->settings, document, section, error) : WEIR_OK;
}

/* Whether it is the first stage, or one that another names in `from`. */
static bool is_taken_from(const graph *graph, const section *own)
{
    bool taken = !graph->stage_count;
    for (size_t i = 0; i < graph->document.section_count && !taken; i++) {
        const entry *from = section_find(&graph->document.sections[i], "from");
        char *names = from ? strdup(from->value) : NULL;
        for (char *rest = names; rest && !taken;)
            taken = same_name(trim(strsep(&rest, ",")), own->name);
        free(names);
    }
    return taken;
}

static weir_status find_operator(const graph *graph, const section *section, meaning *found,
                                 weir_error *error)
{
    TRY(lookup_stage(graph->engine, &graph->document, section, &graph->plugins, found, error));
    const char *sink_name = found->op->descriptor.sink_name;
    if (sink_name && !is_taken_from(graph, section) &&
        lookup_sibling(graph->engine, sink_name, found, error) != WEIR_OK)
        return document_blame(&graph->document, section->line, error);
    return WEIR_OK;
}

weir_status graph_add_stage(graph *graph, const section *section, weir_error *error)
{
    const document *document = &graph->document;
    meaning found;
    TRY(find_operator(graph, section, &found, error));
    const operator_info *op = found.op;

    weir_stage *stage = calloc(1, sizeof *stage);
    weir_stage **slot = stage ? APPEND(graph->stages, graph->stage_count) : NULL;
    if (!slot) {
        free(stage);
        return weir_no_memory(error);
    }
    *slot = stage;
    *stage = (weir_stage){.graph = graph, .section = section, .op = op};
    if (found.plugin)
        stage->loaded = found.plugin->contents;
    TRY(keys_read(&stage->keys, op->params, op->param_count, document, section, error));
    TRY(keys_read(&stage->keys, stage_params, LENGTH(stage_params), document, section, error));
    return keys_check(&stage->keys, document, section, error);
}

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    const weir_operator *op = operator_of(stage);
    for (size_t port = 0; port < stage->op->port_count; port++)
        stage->behind_reduce |=
            stage->inputs[port]->op->role == ROLE_REDUCE || stage->inputs[port]->behind_reduce;
    if (op->state_size && !(stage->state = calloc(1, op->state_size)))
        return weir_no_memory(error);
    stage->prepared = true;
    weir_status status = op->prepare ? op->prepare(stage, error) : WEIR_OK;
    return status == WEIR_FAILED ? (error->status = WEIR_INVALID) : status;
}

static weir_status build(graph *graph, const document *original, weir_error *error)
{
    if (!document_copy(&graph->document, original))
        return weir_no_memory(error);
    TRY(read_settings(graph, error));
    TRY(lookup_shared_plugins(graph->engine, &graph->document, &graph->plugins, error));
    for (size_t i = 0; i < graph->document.section_count; i++)
        if (!same_name(graph->document.sections[i].name, "pipeline"))
            TRY(graph_add_stage(graph, &graph->document.sections[i], error));
    if (!graph->stage_count)
        return document_error(original, 1, error,
                              "there are no stages; start with [read] and end with [write]");
    TRY(graph_connect(graph, error));
    TRY(graph_add_contracts(graph, error));
    for (size_t i = 0; i < graph->stage_count; i++) {
        TRY(prepare(graph->stages[i], error));
        TRY(stage_check_ranks(graph->stages[i], error));
    }
    return WEIR_OK;
}

weir_status graph_build_for(weir_run *run, const weir_pipeline *pipeline, graph **built,
                            weir_error *error)
{
    *built = calloc(1, sizeof **built);
    if (!*built)
        return weir_no_memory(error);
    (*built)->engine = pipeline->engine;
    (*built)->run = run;
    weir_status status = build(*built, &pipeline->document, error);
    if (status != WEIR_OK) {
        graph_free(*built);
        *built = NULL;
    }
    return status;
}

weir_status graph_build(const weir_pipeline *pipeline, graph **built, weir_error *error)
{
    return graph_build_for(NULL, pipeline, built, error);
}

void graph_free(graph *graph)
{
    if (!graph)
        return;
    for (size_t i = 0; i < graph->stage_count; i++) {
        weir_stage *stage = graph->stages[i];
        if (stage->prepared && operator_of(stage)->release)
            operator_of(stage)->release(stage);
        keys_free(&stage->keys);
        free(stage->state);
        free(stage->source_text.data);
        free(stage->table);
        free(stage);
    }
    for (size_t i = 0; i < graph->shared_count; i++)
        graph->shared[i].destroy(graph->shared[i].object);
    contracts_free(graph->contracts);
    free(graph->teams);
    free(graph->shared);
    free(graph->plugins.plugins);
    free(graph->stages);
    keys_free(&graph->settings);
    document_free(&graph->document);
    free(graph);
}

weir_stage *graph_find(const graph *graph, const char *name)
{
    for (size_t i = 0; i < graph->stage_count; i++)
        if (same_name(stage_label(graph->stages[i]), name))
            return graph->stages[i];
    return NULL;
}
