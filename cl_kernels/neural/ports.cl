/* Where items enter a network and leave it. It is C too. Sizes are in floats. */

/* Item `i` is number `i % packing` of instance `i / packing`. */
typedef struct {
    ulong start;       /* of the first instance, in the arena */
    uint size, length; /* of an instance, and of an item in it */
    uint packing;
    uint first, last; /* the batch's items that are there; any further place repeats the last */
    uint unused;      /* in place of padding, which rusticl 22 leaves out of the size */
} port;

/* An item of a port as a picture. */
typedef struct {
    uint width, height, channels;
    uint row_stride, column_stride, channel_stride;
} canvas;

typedef struct {
    canvas to;
    uint reverses; /* the order of the colours */
    float scale[3], shift[3];
} recipe;

typedef struct {
    canvas from;
    int wanted; /* a class, or -1 */
    int are_logits;
} scoring;

/* For each item of a batch. */
typedef struct {
    uint across, down; /* where its blocks of weights begin */
    uint top, rows;    /* of the picture, that those need */
    ulong scratch;
} placing;
