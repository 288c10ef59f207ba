/* A checked pipeline: prepared stages, each after those that it takes from. */
#ifndef PIPELINE_GRAPH_H
#define PIPELINE_GRAPH_H

#include "base/hash.h"
#include "base/text.h"
#include "host/plugin.h"
#include "pipeline/keys.h"
#include "pipeline/lookup.h"

enum {
    LARGEST_BATCH = 32768
}; /* items; they lie along one dimension of a launch */
enum {
    MOST_JOBS = 1024,
    MOST_RANKS = 65536
};

/* What stands in for the section of a stage that checks another's `require` or `ensure`. */
typedef struct contract {
    struct contract *next;
    char *label;
    section section;
    entry entries[3]; /* the condition first; their text is the document's */
} contract;

struct weir_stage {
    struct graph *graph;
    size_t index;
    const section *section;
    const operator_info *op;
    keys keys;
    const contract *contract; /* NULL for a stage that the user wrote */
    operator_info adapted;    /* what `op` points to after weir_stage_set_payload */

    weir_stage *inputs[WEIR_MAX_PORTS]; /* op->port_count of them */
    size_t consumer_count;              /* of ports that take from this stage */
    uint32_t gives;                     /* the payloads that it may emit */
    bool behind_reduce;

    void *state;
    bool prepared;
    text source_text;
    const char *source; /* that text, if any; it replaces the descriptor's */
    float *table;
    size_t table_count;
    double operations; /* for each item, beyond what its pixels suggest */
    hash loaded;       /* of what it depends on besides its keys */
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
    plugin_list plugins;
    weir_stage **stages;
    size_t stage_count;
    contract *contracts;
    shared_object *shared;
    size_t shared_count;
    uint32_t highest_rank; /* that any stage names */
    struct teams *teams;   /* NULL in a single process */
    weir_run *run;         /* NULL if the graph is only looked at */
} graph;

weir_status graph_build(const weir_pipeline *pipeline, graph **graph, weir_error *error);
weir_status graph_build_for(weir_run *run, const weir_pipeline *pipeline, graph **graph,
                            weir_error *error);
void graph_free(graph *graph);
weir_stage *graph_find(const graph *graph, const char *name);

/* At the end, with its keys read and no edges. */
weir_status graph_add_stage(graph *graph, const section *section, weir_error *error);

/* edges.c. Resolves `from`, checks the edges, and sorts the stages. */
weir_status graph_connect(graph *graph, weir_error *error);
weir_status graph_sort(graph *graph, weir_error *error);

/* contracts.c. For a graph that is connected. */
weir_status graph_add_contracts(graph *graph, weir_error *error);
void contracts_free(contract *first);
/* Also of one that the user wrote as a stage. */
bool is_contract(const weir_stage *stage);

/* ranks.c. Whether its operator means something else by `rank`, such as that of a matrix. */
bool stage_owns_rank_key(const weir_stage *stage);
/* NULL for a stage that names no ranks. */
const char *stage_rank_key(const weir_stage *stage);
weir_status stage_check_ranks(const weir_stage *stage, weir_error *error);
/* Marks those that it names among `count` ranks, where a higher number goes round again, and raises
 * `highest` to the numbers as they are written. */
weir_status stage_ranks(const weir_stage *stage, uint32_t count, bool *members, uint32_t *highest,
                        weir_error *error);
/* Whether any of its work can be done on another rank than the first. */
bool stage_can_travel(const weir_stage *stage);

/* Tells a contract from the stage whose name it shares: "small.require". */
static inline const char *stage_label(const weir_stage *stage)
{
    return stage->contract ? stage->contract->label : stage->section->name;
}

static inline const weir_operator *operator_of(const weir_stage *stage)
{
    return &stage->op->descriptor;
}

#endif
