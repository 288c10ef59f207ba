/* A checked pipeline: prepared stages, each after those that it takes from. */
#ifndef PIPELINE_GRAPH_H
#define PIPELINE_GRAPH_H

#include "host/plugin.h"
#include "pipeline/keys.h"

enum {
    LARGEST_BATCH = 32768
}; /* items; they lie along one dimension of a launch */
enum {
    MOST_JOBS = 1024
};

struct weir_stage {
    struct graph *graph;
    size_t index;
    const section *section;
    const operator_info *op;
    keys keys;

    weir_stage *inputs[WEIR_MAX_PORTS]; /* op->port_count of them */
    size_t consumer_count;              /* of ports that take from this stage */
    uint32_t gives;                     /* the payloads that it may emit */

    void *state;
    bool prepared;
    char *source; /* replaces the descriptor's */
    float *table;
    size_t table_count;
};

typedef struct shared_object {
    const char *name;
    void *object;
    void (*destroy)(void *object);
} shared_object;

/* One run's own: stages keep their state here. */
typedef struct graph {
    weir_engine *engine;
    document document;
    keys settings; /* of [pipeline] */
    weir_stage **stages;
    size_t stage_count;
    shared_object *shared;
    size_t shared_count;
    weir_run *run; /* NULL unless it is running */
} graph;

weir_status graph_build(const weir_pipeline *pipeline, graph **graph, weir_error *error);
void graph_free(graph *graph);
weir_stage *graph_find(const graph *graph, const char *name);

/* Resolves `from`, checks the edges, and sorts the stages. */
weir_status graph_connect(graph *graph, weir_error *error);

static inline const weir_operator *operator_of(const weir_stage *stage)
{
    return &stage->op->descriptor;
}

#endif
