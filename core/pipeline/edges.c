/* Connecting stages, and checking that the result is a graph that can run. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/shape.h"
#include "base/text.h"
#include "pipeline/graph.h"

static weir_status connect_named(weir_stage *stage, const char *name, size_t port,
                                 weir_error *error)
{
    const graph *graph = stage->graph;
    weir_stage *from = graph_find(graph, name);
    if (!from) {
        suggestion near = {.typo = name};
        for (size_t i = 0; i < graph->stage_count; i++) {
            const char *known = weir_stage_name(graph->stages[i]);
            suggest(&near, known, strlen(known));
        }
        return weir_key_error(stage, "from", error,
                              "takes from \"%s\", but there is no such stage%s", name,
                              suggestion_hint(&near));
    }
    if (from->op->role == ROLE_SINK)
        return weir_key_error(stage, "from", error,
                              "takes from [%s], which is a sink and gives nothing", name);
    if (port < WEIR_MAX_PORTS)
        stage->inputs[port] = from;
    return WEIR_OK;
}

static weir_status connect_listed(weir_stage *stage, const char *list, size_t *count,
                                  weir_error *error)
{
    char *names = strdup(list);
    weir_status status = names ? WEIR_OK : weir_no_memory(error);
    for (char *rest = names; rest && status == WEIR_OK;)
        status = connect_named(stage, trim(strsep(&rest, ",")), (*count)++, error);
    free(names);
    return status;
}

static weir_status connect_stage(weir_stage *stage, weir_stage *above, weir_error *error)
{
    const char *list = weir_key_text(stage, "from");
    size_t wanted = stage->op->port_count, count = 0;
    if (!wanted)
        return list ? weir_key_error(stage, "from", error, "is a source and takes no input")
                    : WEIR_OK;
    if (list)
        TRY(connect_listed(stage, list, &count, error));
    else if (above)
        stage->inputs[count++] = above;
    else
        return weir_key_error(stage, "from", error, "has no input; put [read] above it");
    if (count != wanted)
        return weir_key_error(stage, "from", error, "takes %zu input%s, but \"from\" gives it %zu",
                              wanted, wanted == 1 ? "" : "s", count);
    for (size_t port = 0; port < count; port++)
        stage->inputs[port]->consumer_count++;
    return WEIR_OK;
}

/* While sorting, a stage's index is one of these until it has its place. */
static const size_t unvisited = SIZE_MAX, visiting = SIZE_MAX - 1;

static weir_status visit(weir_stage *stage, weir_stage **sorted, size_t *count, weir_error *error)
{
    if (stage->index != unvisited)
        return WEIR_OK;
    stage->index = visiting;
    for (size_t port = 0; port < stage->op->port_count; port++) {
        weir_stage *from = stage->inputs[port];
        if (from->index == visiting)
            return weir_key_error(stage, "from", error,
                                  "takes from [%s], which depends on it; that is a cycle",
                                  weir_stage_name(from));
        TRY(visit(from, sorted, count, error));
    }
    stage->index = (*count)++;
    sorted[stage->index] = stage;
    return WEIR_OK;
}

/* As near to the file's order as the edges allow. */
weir_status graph_sort(graph *graph, weir_error *error)
{
    weir_stage **sorted = calloc(graph->stage_count + 1, sizeof(weir_stage *));
    weir_status status = sorted ? WEIR_OK : weir_no_memory(error);
    for (size_t i = 0; i < graph->stage_count; i++)
        graph->stages[i]->index = unvisited;
    for (size_t i = 0, count = 0; i < graph->stage_count && status == WEIR_OK; i++)
        status = visit(graph->stages[i], sorted, &count, error);
    if (status == WEIR_OK)
        memcpy(graph->stages, sorted, graph->stage_count * sizeof(weir_stage *));
    free(sorted);
    return status;
}

static weir_status check_types(weir_stage *stage, weir_error *error)
{
    const weir_ports *ports = &operator_of(stage)->ports;
    stage->gives = ports->gives;
    for (size_t port = 0; port < stage->op->port_count; port++) {
        const weir_stage *from = stage->inputs[port];
        uint32_t arriving = from->gives & ports->takes[port];
        if (!arriving)
            return weir_key_error(stage, "from", error, "takes %s, but [%s] gives %s",
                                  payload_name(ports->takes[port]), weir_stage_name(from),
                                  payload_name(from->gives));
        if (!stage->gives)
            stage->gives = arriving;
    }
    return WEIR_OK;
}

weir_status graph_connect(graph *graph, weir_error *error)
{
    weir_stage *above = NULL;
    for (size_t i = 0; i < graph->stage_count; i++) {
        TRY(connect_stage(graph->stages[i], above, error));
        if (graph->stages[i]->op->role != ROLE_SINK)
            above = graph->stages[i];
    }
    TRY(graph_sort(graph, error));
    for (size_t i = 0; i < graph->stage_count; i++)
        TRY(check_types(graph->stages[i], error));
    for (size_t i = 0; i < graph->stage_count; i++) {
        const weir_stage *stage = graph->stages[i];
        if (stage->op->role != ROLE_SINK && !stage->consumer_count)
            return weir_key_error(stage, "", error,
                                  "leads nowhere; put a sink such as [write] below it");
    }
    return WEIR_OK;
}
