/* A pipeline's stages and edges. */
#include <math.h>
#include <stdlib.h>

#include "workload.h"

const char *stage_key(const stage *stage, const char *key)
{
    return weir_as_text(weir_record_get(weir_record_get(stage->outline, "keys"), key));
}

static void read_stage(stage *stage, const weir_value *outline)
{
    const weir_value *from = weir_record_get(outline, "from");
    stage->outline = outline;
    stage->name = text_at(outline, "name");
    stage->op = text_at(outline, "op");
    stage->sink = is_word(text_at(outline, "role"), "sink");
    stage->copies = is_word(stage->op, "write") && is_word(stage_key(stage, "format"), "copy");
    stage->takes_payload = !stage->copies && !weir_as_bool(weir_record_get(outline, "fields_only"));
    stage->from_count = weir_count_of(from);
    for (size_t port = 0; port < stage->from_count; port++)
        stage->from[port] = (size_t)weir_as_int(weir_list_get(from, port));
}

weir_status workload_outline(workload *workload, const weir_pipeline *pipeline, weir_error *error)
{
    TRY(weir_pipeline_stages(pipeline, &workload->outline, error));
    workload->count = weir_count_of(workload->outline);
    workload->stages = allocate(workload->count, sizeof *workload->stages);
    workload->bus_bandwidth = INFINITY;
    for (size_t i = 0; i < workload->count; i++)
        read_stage(&workload->stages[i], weir_list_get(workload->outline, i));

    /* A map that looks only at fields still has to hand on the payload that a later stage needs. */
    for (size_t i = workload->count; i-- > 0;) {
        const stage *taker = &workload->stages[i];
        for (size_t port = 0; port < taker->from_count; port++) {
            stage *giver = &workload->stages[taker->from[port]];
            giver->consumer_count++;
            if (is_word(text_at(giver->outline, "role"), "map"))
                giver->takes_payload |= taker->takes_payload;
        }
    }
    return WEIR_OK;
}

void workload_free(workload *workload)
{
    weir_value_free(workload->outline);
    free(workload->stages);
    for (kind kind = 0; kind < KINDS; kind++)
        free(workload->devices[kind]);
}
