/* Conditions, parsed and then tested on an image with fields of every type. */
#include <stdio.h>

#include "../../plugins/operators/measure/condition.h"
#include "fuzz.h"
#include "pipeline/graph.h"

static const char fields[] = "{\"sharpness\": 12.5, \"count\": 9007199254740993, \"ok\": true, "
                             "\"name\": \"caf\\u00e9\", \"none\": null, \"box\": {\"x\": -1}, "
                             "\"labels\": [{\"label\": \"cat\", \"score\": 0.9}]}";

static weir_status test(const condition *where, weir_error *error)
{
    weir_item *image = new_item();
    weir_shape shape = weir_image_shape(3, 2, 3, WEIR_U8);
    EXPECT(weir_item_allocate(image, &shape, error));
    EXPECT(weir_item_set_fields(image, weir_from_json(fields, strlen(fields))));
    bool holds;
    weir_status status = condition_test(where, image, NULL, &holds, error);
    if (status == WEIR_OK && !holds)
        condition_blame(where, image, NULL, "it is false", error);
    weir_item_free(image);
    return status;
}

weir_status fuzz(const char *data, size_t size, weir_error *error)
{
    char *assignment;
    weir_pipeline *pipeline;
    EXPECT(asprintf(&assignment, "filter.where=%.*s", (int)size, data) > 0);
    EXPECT(weir_pipeline_expression(fuzz_engine(), "filter", &pipeline, error) == WEIR_OK);
    EXPECT(weir_pipeline_set(pipeline, assignment, error) == WEIR_OK);
    graph *graph;
    weir_status status = graph_build(pipeline, &graph, error);
    if (status == WEIR_OK) {
        status = test(weir_stage_state(graph->stages[1]), error);
        graph_free(graph);
    }
    weir_pipeline_free(pipeline);
    free(assignment);
    return status;
}
