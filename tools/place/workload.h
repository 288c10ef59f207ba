/* A pipeline's stages, and what each takes and gives. Every amount is a mean over the inputs of the
 * pipeline, so a stage behind a filter that passes a tenth has a tenth of its own time. */
#ifndef PLACE_WORKLOAD_H
#define PLACE_WORKLOAD_H

#include <weir/work.h>

#include "../common/support.h"

typedef enum kind {
    ON_CPU,
    ON_GPU,
    KINDS
} kind;

static inline const char *kind_name(kind kind)
{
    return kind == ON_GPU ? "gpu" : "cpu";
}

typedef struct flow {
    double items;
    double bytes;       /* of their payloads */
    double field_bytes; /* of their keys and fields */
} flow;

typedef struct effort {
    bool possible;
    double core_seconds, gpu_seconds;
} effort;

typedef struct stage {
    const char *name, *op;
    const weir_value *outline; /* its record from weir_pipeline_stages */
    size_t from[WEIR_MAX_PORTS], from_count, consumer_count;
    bool sink;
    bool takes_payload; /* otherwise fields are all that it, and whatever follows it, needs */
    bool copies;        /* it writes the input's own bytes */

    /* The rest is measured. */
    bool fused; /* into the stage that it takes from */
    effort on[KINDS];
    flow gives;          /* to other stages, or as a sink's output */
    double loaded_bytes; /* by a source */
} stage;

typedef struct workload {
    weir_value *outline;
    stage *stages; /* each after those that it takes from */
    size_t count;

    char *devices[KINDS]; /* that were measured; NULL for none */
    double bus_bandwidth; /* bytes a second to a GPU, and as many from it; or infinite */
} workload;

static inline bool is_source(const stage *stage)
{
    return !stage->from_count;
}

/* As written; NULL unless it is given. */
const char *stage_key(const stage *stage, const char *key);

/* workload.c. With nothing measured yet. */
weir_status workload_outline(workload *workload, const weir_pipeline *pipeline, weir_error *error);
void workload_free(workload *workload);

/* times.c. The measurements as a JSON file. */
weir_status times_load(workload *workload, const char *path, weir_error *error);
/* Refuses a path at which there is some other file. */
weir_status times_may_replace(const char *path, weir_error *error);
weir_status times_save(const workload *workload, const char *path, weir_error *error);

#endif
