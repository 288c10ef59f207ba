/* A model made ready for one shape of input: launches, weights, and a plan of their memory. */
#ifndef NEURAL_NETWORK_H
#define NEURAL_NETWORK_H

#include <sys/types.h> /* the kernels' names for unsigned types */

#include "../model/graph.h"

#include "layer.cl"

typedef struct step {
    const char *kernel;
    layer layer;
} step;

static inline bool is_contraction(const layer *layer)
{
    return layer->groups;
}

/* Where the input or the output lies in the arena of one instance, in floats. */
typedef struct terminal {
    sides sides;
    uint32_t base, size;
} terminal;

typedef struct network {
    step *steps;
    size_t step_count;
    float *weights;   /* they begin with MOST_DEPTH zeros */
    uint16_t *halves; /* the same in fp16, or NULL */
    size_t weight_count;
    size_t arena_size; /* floats for each instance */
    terminal input, output;
} network;

/* The input and the output are dense floats. */
typedef struct purpose {
    sides input;
    bool channels_last; /* the input has its second axis stored last */
    bool halved;        /* convolutions take and give fp16 */
    const char *output; /* NULL for the first */
} purpose;

network lower_graph(workspace *space, const graph *graph, purpose purpose);
/* Roughly, for one instance. */
double count_operations(const network *network);
/* Refuses what no shape of input could mend. */
void check_graph(workspace *space, const graph *graph, const char *output);
/* The names of those that the output needs, separated by commas; empty if there are none. */
const char *unsupported_operators(workspace *space, const graph *graph, const char *output);

#endif
