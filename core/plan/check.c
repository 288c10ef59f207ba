/* Building a pipeline's programs with no run, or only writing out their sources. */
#include "base/error.h"
#include "host/prebuilt.h"
#include "plan/set.h"
#include "plan/variant.h"

weir_status weir_pipeline_check(const weir_pipeline *pipeline, const weir_plan_options *options,
                                weir_error *error)
{
    graph *graph;
    TRY(graph_build(pipeline, &graph, error));
    plan_set set;
    weir_status status = plans_make(graph, options, &set, error);
    for (size_t i = 0; i < set.sharing && status == WEIR_OK; i++) {
        status = plan_warm_up(set.plans[i], error);
        if (status == WEIR_OK)
            status = plan_build_codecs(set.plans[i], error);
    }
    plans_free(&set);
    graph_free(graph);
    return status;
}

weir_status weir_pipeline_export(const weir_pipeline *pipeline, const weir_plan_options *options,
                                 const char *folder, weir_error *error)
{
    prebuilt_export_to(folder);
    weir_status status = weir_pipeline_check(pipeline, options, error);
    prebuilt_export_to(NULL);
    return status;
}
