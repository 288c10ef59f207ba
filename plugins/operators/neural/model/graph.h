/* A model as its file has it: named tensors, and the nodes between them. */
#ifndef NEURAL_GRAPH_H
#define NEURAL_GRAPH_H

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "workspace.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum {
    MOST_AXES = WEIR_MAX_RANK,
    MOST_VALUES = 1 << 30, /* in one tensor, so that a kernel's offsets fit in 32 bits */
    FREE = -1,             /* a side that the model leaves open */
};

typedef struct sides {
    int rank;
    int64_t of[MOST_AXES];
} sides;

/* Refuses what is negative or too large. */
int64_t count_values(workspace *space, const sides *sides);
/* Such as "1x3x?x?". */
const char *describe_sides(workspace *space, const sides *sides);

/* Floats of every width become float, and integers and truth values int64_t. `data` may be
 * unaligned, and is NULL for an input or an output. */
typedef struct tensor {
    const char *name;
    sides sides; /* of rank FREE where the model does not say */
    bool whole;
    const void *data;
} tensor;

/* A single number is a list of one. */
typedef struct attribute {
    const char *name, *text;
    tensor numbers;
} attribute;

typedef struct node {
    const char *op, *name;
    const char *const *inputs, *const *outputs; /* "" for one that is left out */
    size_t input_count, output_count;
    const attribute *attributes;
    size_t attribute_count;
} node;

typedef struct graph {
    int64_t opset;
    tensor *inputs, *outputs, *constants;
    node *nodes; /* each after those that it takes from */
    size_t input_count, output_count, constant_count, node_count;
} graph;

/* onnx.c */
graph read_onnx(workspace *space, const char *path);
/* safetensors.c. A graph that has only constants. */
graph read_safetensors(workspace *space, const char *path);
/* resnet.c. Adds the nodes that go with those. */
void build_resnet(workspace *space, graph *graph, const weir_value *config);
/* graph.c. Of a file, or of the one in a folder. */
graph read_model(workspace *space, const char *path);
/* Where its settings are. */
const char *model_folder(workspace *space, const char *path);
/* Whether an output, or the first if that is NULL, has not been through softmax or a sigmoid. */
bool gives_logits(const graph *graph, const char *output);

#endif
