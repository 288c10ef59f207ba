/* A model as its file has it: named tensors, and the nodes between them. */
#ifndef NEURAL_GRAPH_H
#define NEURAL_GRAPH_H

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <weir/value.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum {
    MOST_AXES = WEIR_MAX_RANK,
    MOST_VALUES = 1 << 30, /* in one tensor, so that a kernel's offsets fit in 32 bits */
    FREE = -1,             /* a side that the model leaves open */
};

typedef struct mapping {
    void *start;
    size_t size;
    const struct mapping *next;
} mapping;

/* Owns memory that is freed all at once. Whoever works in one sets `escape`; a fault in the model,
 * or a lack of memory, fills in `error` and jumps there. */
typedef struct workspace {
    struct allocation *allocations;
    const mapping *files; /* that map_file gave, the latest first */
    jmp_buf escape;
    weir_error *error;
} workspace;

/* Takes the control characters out of text that comes from a file. */
char *printable(char *text);
_Noreturn void refuse(workspace *space, const char *format, ...) WEIR_PRINTF(2, 3);
/* Zeroed. */
void *allocate(workspace *space, size_t count, size_t size);
/* Likewise, but only the pages that are written take memory. */
void *reserve(workspace *space, size_t size);
char *format_text(workspace *space, const char *format, ...) WEIR_PRINTF(2, 3);
/* Mapped, and so read only as far as it is used. NULL for a missing one that is `optional`. */
const uint8_t *map_file(workspace *space, const char *path, bool optional, size_t *size);
/* Takes over an object, to be released with the rest. */
void adopt(workspace *space, void *object, void (*release)(void *object));
const weir_value *parse_json(workspace *space, const uint8_t *text, size_t size, const char *path);
/* NULL for a missing file. */
const weir_value *read_json(workspace *space, const char *path);
void workspace_free(workspace *space);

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
