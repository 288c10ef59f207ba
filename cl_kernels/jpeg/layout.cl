/* What the host tells the encoder's kernels. It is C too, so that both sides have one definition.
 *
 * A picture is coded in slices of consecutive MCUs, each a string of bits of its own, with the
 * first bit at the top of the first word. Then the slices are joined and stuffed. */

enum {
    CODERS = 128,  /* for each slice: one for each block, and for each of the MCU before */
    JOINERS = 256, /* for each picture */
    STUFFERS = 32,
    DC_CODES = 256, /* where they begin among a table's codes */
    CODES = DC_CODES + 16,
    LENGTH_BITS = 5, /* below a code */
};

/* All zero for an item that is left to the host. */
typedef struct {
    uint first_slice, slice_count, slice_mcus;
    uint mcus_across, mcu_count;
    uint planes;     /* 1 or 3 */
    uint wide, tall; /* 1 where an MCU has two blocks of luma that way, or else 0 */
    uint slots;      /* blocks in an MCU */
    uint background[3];
    /* 2^32 over the divisor, rounded up, for luma and for chroma; row by row. */
    int reciprocals[2][64];
} picture;

typedef struct {
    uint used, room; /* words of the pool; the first goes on counting when the pool is full */
    uint codes[2][CODES];
} pool_head;

typedef struct {
    uint start;  /* words into the pool */
    uint length; /* bits */
    uint skip;   /* of those, how many end a byte that the slice before began */
    uint offset; /* bytes into the finished stream */
} slice;
