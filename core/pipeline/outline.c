/* A checked pipeline's stages and edges, as values. */
#include "base/error.h"
#include "base/value.h"
#include "pipeline/graph.h"

static weir_value *describe_inputs(const weir_stage *stage)
{
    weir_value *list = weir_list();
    bool built = true;
    for (size_t port = 0; port < stage->op->port_count && built; port++)
        built = weir_list_add(list, weir_int((int64_t)stage->inputs[port]->index));
    return value_unless_failed(list, built);
}

static weir_value *describe_keys(const keys *keys, bool paths)
{
    weir_value *record = weir_record();
    bool built = true;
    for (const setting *at = keys->settings; built && at < keys->settings + keys->count; at++)
        if (at->entry && (!paths || at->param->type == WEIR_PATH))
            built = weir_record_set(record, setting_key(at),
                                    weir_text(paths ? at->text : at->entry->value));
    return value_unless_failed(record, built);
}

static weir_value *describe_stage(const weir_stage *stage)
{
    const weir_operator *op = operator_of(stage);
    weir_value *record = weir_record();
    return value_unless_failed(
        record, weir_record_set(record, "name", weir_text(stage_label(stage))) &&
                    weir_record_set(record, "op", weir_text(op->name)) &&
                    weir_record_set(record, "role", weir_text(role_name(stage->op->role))) &&
                    weir_record_set(record, "from", describe_inputs(stage)) &&
                    weir_record_set(record, "keys", describe_keys(&stage->keys, false)) &&
                    weir_record_set(record, "paths", describe_keys(&stage->keys, true)) &&
                    weir_record_set(record, "fields_only", weir_bool(op->ports.fields_only)) &&
                    weir_record_set(record, "travels", weir_bool(stage_can_travel(stage))) &&
                    weir_record_set(record, "owns_rank", weir_bool(stage_owns_rank_key(stage))) &&
                    weir_record_set(record, "implied", weir_bool(stage->contract)));
}

weir_status weir_pipeline_stages(const weir_pipeline *pipeline, weir_value **stages,
                                 weir_error *error)
{
    graph *graph;
    *stages = NULL;
    TRY(graph_build(pipeline, &graph, error));
    weir_value *list = weir_list();
    bool built = true;
    for (size_t i = 0; i < graph->stage_count && built; i++)
        built = weir_list_add(list, describe_stage(graph->stages[i]));
    graph_free(graph);
    *stages = value_unless_failed(list, built);
    return *stages ? WEIR_OK : weir_no_memory(error);
}
