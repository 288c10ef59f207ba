/* Turning nodes into launches.
 *
 * A value is a view of a constant or of a buffer, with a stride for each axis. So transposing,
 * slicing and broadcasting cost nothing, and a picture keeps its channels last whatever the model
 * calls its layout. What depends only on constants and shapes is worked out here. */
#ifndef NEURAL_LOWER_H
#define NEURAL_LOWER_H

#include <math.h>

#include "network.h"

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define BUDGET(values) ((values) >> 12) /* a fuzzer has no seconds to spend on one input */
#else
#define BUDGET(values) (values)
#endif

enum {
    MOST_WEIGHTS = BUDGET(1 << 30),
    /* Values that may be worked out on the host: for any model, and more for each that it holds. */
    SPARE_WORK = BUDGET(1 << 28),
    WORK_FOR_EACH = 16,
    MOST_DEPTH = 1 << 16, /* channels that a padded convolution sums over */
    INPUT_BUFFER = 1,
};

typedef struct value {
    sides sides;
    int64_t strides[MOST_AXES], offset;
    bool whole;
    const void *data; /* of a constant, as in `tensor` */
    size_t buffer;    /* otherwise; numbered from 1 */
    bool fresh;       /* all of what one step wrote, and wanted only by this node */
} value;

typedef struct buffer {
    size_t size, base;
    size_t first_step, last_write, last_step;
    bool halved;
} buffer;

typedef struct lowering {
    workspace *space;
    const graph *graph;
    const node *node;
    const value **inputs; /* of that node; NULL where one is left out */
    value *outputs;
    network network; /* until the arena is planned, an operand's base is its buffer's number */
    buffer *buffers;
    size_t buffer_count, buffer_room, step_room;
    int64_t *work_left;
} lowering;

typedef struct operation {
    const char *name;
    value (*lower)(lowering *self, const struct operation *operation); /* gives the first output */
    uint32_t code; /* a mode, or an activation */
} operation;

#define LOWER(name) value name(lowering *self, __attribute__((unused)) const operation *operation)
#define REQUIRE(condition, ...) ((condition) ? (void)0 : refuse(self->space, __VA_ARGS__))

/* Each ends with {0}. */
extern const operation arithmetic_operations[], matrix_operations[], sampling_operations[],
    shape_operations[], window_operations[];

/* node.c: what the node is given */

const value *optional_input(const lowering *self, size_t index);
value input_of(const lowering *self, size_t index);
const attribute *find_attribute(const lowering *self, const char *name);
double number_of(const lowering *self, const char *name, double fallback);
int64_t integer_of(const lowering *self, const char *name, int64_t fallback);
const char *text_of(const lowering *self, const char *name, const char *fallback);

typedef struct list {
    int count; /* -1 if it is not given */
    double of[2 * MOST_AXES];
} list;

/* A constant that old opsets give as an attribute, and new ones as that input. */
list list_of(const lowering *self, const char *name, size_t input);
enum {
    NO_INPUT = 99
};
/* Within the range where a double is exact. */
int64_t to_integer(double number);
/* Counts a negative one from the end. */
int axis_of(const lowering *self, double axis, int rank);

/* views.c */

value view_of(const tensor *tensor);
int64_t size_of(const lowering *self, const value *value);
/* Of a constant, by its place in row-major order. */
double element(const value *value, int64_t index);
/* Ahead of working out that many values, since a few bytes of a model can ask for billions. */
void spend(const lowering *self, int64_t count);
/* Zeroed, for set_element. */
value new_constant(const lowering *self, sides sides, bool whole);
void set_element(const value *constant, int64_t index, double number);
value scalar(const lowering *self, double number);
/* Axis `i` of the result is axis `order[i]`. */
value permute(value from, const int *order);
value move_axis(value from, int axis, int to);
value insert_axis(const lowering *self, value from, int axis);
value remove_axis(value from, int axis);
value slice(value from, int axis, int64_t start, int64_t count, int64_t step);
value broadcast(const lowering *self, value from, const sides *to);
sides common_sides(const lowering *self, const sides *a, const sides *b);
bool is_dense(const value *value);
/* Copies it unless it is in row-major order already. */
value dense(lowering *self, value from);
value reshape(lowering *self, value from, sides to);

/* steps.c */

/* In a buffer of its own, with its axes in the order in which `like` has them, or row-major. */
value new_value(lowering *self, sides sides, const value *like);
/* Zeroed. Gives their place. */
uint32_t add_weights(lowering *self, size_t count);
operand operand_of(lowering *self, const value *value);
/* Adds a step, whose layer the caller goes on to fill in. `out` gives the sides. Others may be
 * NULL. */
layer *add_step(lowering *self, const char *kernel, const value *out, const value *a,
                const value *b, const value *c);
/* Orders and merges a layer's sides, for kernels that need no index. */
void simplify(layer *layer, bool keeps_b_out_of_lanes);
void copy_into(lowering *self, value to, value from);
/* Copies a constant into a buffer, for kernels that go beyond an operand's own sides. */
value in_buffer(lowering *self, value from);
/* The step that a fresh value came from, if nothing is done to its results yet; or NULL. */
step *open_step(const lowering *self, const value *value);

/* spelling.c. A copy in which an activation that an exporter spelt out is one node again. */
const graph *join_activations(workspace *space, const graph *graph);

/* halve.c. Once the steps are complete. */
void halve(lowering *self, const value *input, const value *output);

/* arena.c */
void plan_arena(lowering *self, const value *input, const value *output);

/* fold.c */
/* Of the same sides. */
value fold_combination(const lowering *self, uint32_t mode, value a, value b);
/* False for one that is left to the device. */
bool fold_activation(const lowering *self, value *constant, uint32_t activation, double alpha,
                     double beta);
/* Along an axis that is not empty, which it keeps with a side of 1. */
value fold_reduction(const lowering *self, value from, int axis, uint32_t mode);

/* arithmetic.c */
value combine(lowering *self, uint32_t mode, value a, value b);
value activate(lowering *self, value from, uint32_t activation, double alpha, double beta);
/* Keeps the axes, which are a bit each, with a side of 1. */
value reduce(lowering *self, value from, unsigned axes, uint32_t mode);

/* filters.c. Pictures have channels last, and `filters` the axes out, rows, columns, in. */

value slide(lowering *self, value from, uint32_t mode, window down, window across);
value convolve(lowering *self, value from, value filters, int64_t groups, window down,
               window across);
/* Takes a constant for each channel, or another result of the same layout, into the step that made
 * `from`. False if it cannot. */
bool fuse(lowering *self, uint32_t mode, const value *from, const value *other);

#endif
