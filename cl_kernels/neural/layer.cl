/* One launch of a network. It is C too, so that both sides have one definition.
 *
 * A network is laid out for one instance of its input. A launch runs several instances along
 * dimension 1 of the grid, and each buffer has a copy for each, side by side. Sizes are in floats.
 */

enum {
    RANK = 7,
    PANEL = 16, /* output channels whose weights lie together, tap by tap and channel by channel */

    CPU_LANES = 8,
    GPU_LANES = 4,
    CPU_VECTORS = 256, /* for each work-item */
    CPU_TILE_PIXELS = 96,
    GPU_TILE_PIXELS = 128, /* and the work-items of its group */
    TILE_PANELS = 4,
};

/* How operands combine, or values along an axis. */
enum {
    COPY,
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    POWER,
    LEAST,
    GREATEST,
    EQUAL,
    LESS,
    GREATER,
    NOT_LESS,
    NOT_GREATER,
    REMAINDER, /* with the sign of a */
    CHOOSE,    /* b where a is not zero, or else c */
    SLOPE,     /* a, times b where it is negative */
    AVERAGE,
    AVERAGE_WITH_PADDING,
    WEIGH_TAPS,
};

/* What is done to every result. */
enum {
    IDENTITY,
    CLIP, /* to alpha and beta */
    LEAKY,
    ELU,
    HARD_SIGMOID,
    HARD_SWISH,
    SIGMOID,
    SWISH,
    SOFTPLUS,
    TANH,
    GELU,
    ERF,
    EXP,
    LOG,
    ROOT,
    RECIPROCAL,
    NEGATE,
    ABSOLUTE,
    IS_NAN,
    FLOOR,
    CEILING,
};

typedef struct {
    uint base; /* of its buffer, in the arena of one instance or among the weights */
    uint size; /* of that buffer; 0 among the weights */
    uint offset;
    uint halved; /* rounded to fp16, which a GPU then packs at the start of the buffer */
    int strides[RANK];
} operand;

/* Tap `k` of output `i` lies at `i * stride + k * dilation - before`, on a grid that has an input
 * at every `spread`. */
typedef struct {
    int inputs, outputs, taps, stride, dilation, before, after, spread;
} window;

typedef struct {
    operand out, a, b, c;
    uint sides[RANK]; /* of what a launch goes over; the last is the one to take in vectors */
    uint mode, activation;
    float alpha, beta;

    uint length; /* of a sum or a reduction */
    int step_a, step_b;

    window down, across;
    uint images, groups, depth, width; /* the last two are a group's channels, in and out */
    uint weights, bias;
    uint adds_b;
} layer;
