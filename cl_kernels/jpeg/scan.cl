/* What the host tells the decoder's kernels. It is C too, so that both sides have one definition.
 *
 * A stream is a scan's bits, without stuffing and markers. Restart markers divide it into
 * intervals, each of which starts afresh, and those are cut into pieces of one length. Positions
 * are in bits. */

enum {
    PIECES_IN_GROUP = 128,
    REPAIRERS = 256, /* for each scan */
    BLOCKS_IN_GROUP = 128,
    PAINTERS = 256, /* for each tile, with eight pixels each */
    TILE_WIDTH = 64,
    TILE_HEIGHT = 32,
    STREAM_SLACK = 16, /* bytes that may be read beyond the end */
};

/* A Huffman table is looked up by the next ROOT_BITS of the stream. An entry holds the number of
 * bits of code and value together, those of the value alone, and how many coefficients it moves on.
 * One with no length instead says how many more bits to look up, and at which pair of entries. */
enum {
    ROOT_BITS = 9,
    TABLE_ENTRIES = 1024,
    SIZE_SHIFT = 5,
    ADVANCE_SHIFT = 9,
    MORE_BITS_SHIFT = 5,
    PAIR_SHIFT = 8,
    END_OF_BLOCK = 64, /* as an advance */
    NO_SUCH_CODE = 127,
};

/* After the last one comes another that holds only the totals. */
typedef struct {
    uint start, first_piece;
} interval;

/* One component. */
typedef struct {
    ulong offset; /* of its samples among the batch's */
    uint pitch, width, height;
    uint blocks_across;   /* to fill the pitch, which is a multiple of 8 */
    uint side;            /* of a block once it is decoded: 8, 4, 2 or 1 */
    uint across, down;    /* blocks in an MCU */
    uint first_slot;      /* where those begin among the MCU's blocks */
    uint first_group;     /* of the kernel that decodes blocks */
    uint tables[2];       /* for DC and AC: bytes into the index */
    ushort quantizer[64]; /* row by row */
} plane;

/* For an item that is left to the host, all is zero but `broken`. */
typedef struct {
    ulong stream;   /* bytes into the batch's streams */
    uint intervals; /* bytes into the index */
    uint interval_count, interval_blocks;
    uint first_piece, piece_count, piece_length;
    uint run_up; /* how far before its piece a guess begins */
    uint most_rounds;
    uint first_block, block_count, group_count;
    uint mcus_across, mcus_down;
    uint slots;         /* blocks in an MCU */
    uint evident_slots; /* 1 if the planes have the same tables, so that no stream shows a slot */
    uint owners;        /* two bits for each slot: its plane */
    uint broken;        /* kernels set this too */

    uint halved_across, halved_down; /* the planes of colour, beside the first */
    uint blends;                     /* neighbours in doubling those, or else repeats them */
    uint transposes, leftward, upward;
    plane planes[3];
} scan;

/* Where a decoder stands between two symbols. `phase` is 64 times the slot plus the coefficient. */
typedef struct {
    uint position, phase;
} state;

typedef struct {
    state entry, exit;
    /* Each plane's DC differences, and the blocks ended: in this piece, and later in all before. */
    uint sums[4];
} piece;

typedef struct {
    uint position; /* of its first AC symbol */
    int dc;
} block;
