/* A model made ready for one shape of input: launches, their weights, and a plan of their memory.
 */
#ifndef NEURAL_NETWORK_H
#define NEURAL_NETWORK_H

#include <sys/types.h> /* the kernels' names for unsigned types */

#include "../model/graph.h"

#include "layer.cl"

typedef struct step {
    const char *kernel;
    layer layer;
} step;

/* Where the input or the output lies in the arena of one instance, in floats. */
typedef struct terminal {
    sides sides;
    uint32_t base, size;
} terminal;

typedef struct network {
    step *steps;
    size_t step_count;
    float *weights; /* they begin with MOST_DEPTH zeros */
    size_t weight_count;
    size_t arena_size; /* floats for each instance */
    terminal input, output;
} network;

/* The input is dense, and if `channels_last`, has its second axis stored last. The output is dense.
 * `output` names one, or is NULL for the first. */
network lower_graph(workspace *space, const graph *graph, const sides *input, bool channels_last,
                    const char *output);
/* Refuses what no shape of input could mend. */
void check_graph(workspace *space, const graph *graph);
/* Their names, separated by commas; empty if there are none. */
const char *unsupported_operators(workspace *space, const graph *graph);

#endif
