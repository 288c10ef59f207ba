/* Crop, pad and flip: each row of the output comes from one row of the input.
 *
 * A work-group takes a tile. On a CPU it goes row by row; on a GPU each work-item takes groups of
 * pixels that fill whole words of the output. The host defines FILL, REVERSE_X and REVERSE_Y, and
 * BY_CHANCE if only some items are reversed. */

/* `fill` in move.h. */
#define FILL_NOTHING 0
#define FILL_COLOR 1
#define FILL_EDGE 2
#define FILL_MIRROR 3

typedef struct {
    image in, out;
    int left, top;     /* where the output's corner lies in the input, before any reversal */
    int width, height; /* of the input */
    bool reverse_x, reverse_y;
} motion;

/* Along one axis, where a position takes its pixel from. */
INLINE integers source(integers at, int size, bool reverse)
{
    if (FILL == FILL_MIRROR) {
        at = (at < 0 ? -1 - at : at) % (2 * size);
        at = at < size ? at : 2 * size - 1 - at;
    }
    return reverse ? size - 1 - at : at;
}

#if LANES == 1
#define FIRST(lanes) (lanes)
#else
#define FIRST(lanes) (lanes).s0

/* Lanes that fold back at an edge still lie within eight columns, so one load has them all. */
INLINE pixel load_mirrored(const motion *m, int x, int row)
{
    int8 columns = source(x + LANE_NUMBERS, m->width, false);
    int4 four = min(columns.lo, columns.hi);
    int least = min(min(four.x, four.y), min(four.z, four.w));
    pixel p = load(m->in, least, row);
    uint8 order = as_uint8(columns - least);
    p.r = shuffle(p.r, order), p.g = shuffle(p.g, order);
    p.b = shuffle(p.b, order), p.a = shuffle(p.a, order);
    return p;
}
#endif

INLINE pixel load_moved(const motion *m, int x, int row)
{
#if LANES == 1
    return load(m->in, source(x, m->width, m->reverse_x), row);
#else
    if (FILL == FILL_MIRROR && (x < 0 || x + LANES > m->width))
        return load_mirrored(m, x, row);
    pixel p = load(m->in, m->reverse_x ? m->width - LANES - x : x, row);
    if (m->reverse_x)
        p.r = p.r.s76543210, p.g = p.g.s76543210, p.b = p.b.s76543210, p.a = p.a.s76543210;
    return p;
#endif
}

/* The way that always works. It may store up to LANES - 1 pixels beyond `right`. */
INLINE void move_pixels(const motion *m, int left, int right, int y, int row)
{
#pragma unroll 1
    for (int x = left; x < right; x += LANES) {
        pixel p = load_moved(m, x + m->left, row);
        integers columns = x + m->left + LANE_NUMBERS, rows = row;
        if (FILL == FILL_COLOR)
            p = with_background(p, (columns < 0) | (columns >= m->width) | (rows < 0) |
                                       (rows >= m->height));
        store(m->out, x, y, p);
    }
}

/* The input's row for a row of the output. Only one to be filled with colour lies outside. */
INLINE int source_row(const motion *m, int y)
{
    int row = FIRST(source(y + m->top, m->height, m->reverse_y));
    return FILL == FILL_EDGE ? clamp(row, 0, m->height - 1) : row;
}

/* The leftmost of the input's pixels that `count` of the output's come from. */
INLINE int source_column(const motion *m, int x, int count)
{
    return m->reverse_x ? m->width - count - x - m->left : x + m->left;
}

/* Where byte `i` is before a group of pixels is reversed. */
#define REVERSED(i) ((GROUP - 1 - (i) / INPUT_SIZE) * INPUT_SIZE + (i) % INPUT_SIZE)

#if CPU

#define GROUP (16 / INPUT_SIZE)
#define SPARE (16 % INPUT_SIZE)
#define TAKE(i) ((i) < 16 - SPARE ? SPARE + REVERSED(i) : 0)
#define TAKE4(i) TAKE(i), TAKE(i + 1), TAKE(i + 2), TAKE(i + 3)
#define PICK_BYTES(bytes, indices) PICK(uchar16, bytes, bytes, indices)

/* Returns how many pixels it has moved, and may have damaged the next of the `count`. */
INLINE int move_bytes(const motion *m, global uchar *to, global const uchar *from, int count)
{
    int size = count * INPUT_SIZE, done = 0;
    if (m->reverse_x) {
        for (; done + 16 <= size; done += 16 - SPARE) {
            uchar16 bytes = AT(uchar16, from + size - 16 - done);
            AT(uchar16, to + done) = PICK_BYTES(bytes, (TAKE4(0), TAKE4(4), TAKE4(8), TAKE4(12)));
        }
    } else {
        for (; done + 32 <= size; done += 32)
            AT(int8, to + done) = AT(int8, from + done);
    }
    return done / INPUT_SIZE;
}

INLINE void move_tile(const motion *m, tile t)
{
    for (int y = t.top; y < t.bottom; y++) {
        int row = source_row(m, y);
        int first = max(t.left, -m->left), count = min(t.right, m->width - m->left) - first;
        bool copies = PLAIN && count > 0 && row >= 0 && row < m->height;
        /* What comes before the copy, and then what it leaves. */
#pragma unroll 1
        for (int x = t.left, end = copies ? first : t.right; x < t.right; end = t.right) {
            move_pixels(m, x, end, y, row);
            x = end;
            if (x < t.right)
                x += move_bytes(m, m->out.data + byte_offset(m->out, x, y),
                                m->in.data + byte_offset(m->in, source_column(m, x, count), row),
                                count);
        }
    }
}

#else

#define WORDS (INPUT_SIZE % 3 ? 4 : 3)
#define GROUP (4 * WORDS / INPUT_SIZE)
#define BYTE(words, i) (words[(i) / 4] >> (i) % 4 * 8 & 255)

/* Reads the aligned words around the group, of which there is one more than it fills. */
INLINE void move_words(global uchar *to, global const uchar *data, long from, bool reverse)
{
    global const uint *around = (global const uint *)data + from / 4;
    uint words[WORDS], moved[4] = {0};
#pragma unroll
    for (int i = 0; i < WORDS; i++)
        words[i] = upsample(around[i + 1], around[i]) >> 8 * (from & 3);
#pragma unroll
    for (int i = 0; i < 4 * WORDS; i++) {
        uint byte = reverse ? BYTE(words, REVERSED(i)) : BYTE(words, i);
        moved[i / 4] |= byte << i % 4 * 8;
    }
    global uint *at = (global uint *)to;
    if (WORDS == 4)
        *(global uint4 *)at = (uint4)(moved[0], moved[1], moved[2], moved[3]);
    else
        at[0] = moved[0], at[1] = moved[1], at[2] = moved[2];
}

INLINE void move_tile(const motion *m, tile t)
{
    global const frame *f = m->out.frame;
    int step = PLAIN ? GROUP : 1;
    for (int y = t.top; y < t.bottom; y++) {
        /* Groups count from the start of the image, so a row may begin and end with part of one. */
        int row = source_row(m, y), first = t.left - (y - f->y) * f->width % step;
        for (int x = first + get_local_id(0) * step; x < t.right; x += get_local_size(0) * step) {
            int column = source_column(m, x, step);
            long from = byte_offset(m->in, column, row);
            if (PLAIN && x >= t.left && x + step <= t.right && column >= 0 &&
                column + step <= m->width && row >= 0 && row < m->height &&
                from + 4 * WORDS + 4 <= m->in.frame->length)
                move_words(m->out.data + byte_offset(m->out, x, y), m->in.data, from, m->reverse_x);
            else
                move_pixels(m, max(x, t.left), min(x + step, t.right), y, row);
        }
    }
}

#endif

/* `course` in move.c. */
typedef struct {
    int left, top, reversed;
} course;

kernel void move(BATCH, global const course *courses)
{
    size_t item = get_global_id(1);
    global const frame *f = INPUT_FRAME(0, item);
    course own = courses[item];
    bool reversed = !BY_CHANCE || own.reversed;
    motion m = {INPUT(0, item),
                OUTPUT(item),
                own.left,
                own.top,
                f->full_width,
                f->full_height,
                REVERSE_X ? reversed : false,
                REVERSE_Y ? reversed : false};
    tile t;
    if (take_tile(m.out.frame, &t))
        move_tile(&m, t);
}
