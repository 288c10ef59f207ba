/* Sums over an image, in one pass. A work-group sums a tile in integers, and adds that to its
 * item's totals with atomics, so the order makes no difference. On a CPU the group is one work-item
 * that goes along rows, eight pixels at a time; on a GPU each work-item goes down a column. */

#define CHANNELS LOADED_CHANNELS
#define DEEP (LOADED_SAMPLE != U8)

/* What is summed, after the four channels. */
#define LUMA 4
#define LAPLACIAN 5
#define QUANTITIES 6

/* An item's totals, in words: the least and the greatest of each channel, then counters of three
 * words for the sums, the sums of squares and the bins. */
#define COUNTER(totals, index) ((totals) + 8 + 3 * (index))
#define FIRST_BIN (2 * QUANTITIES)

#if CPU
#define VECTOR(type) type##8
#else
#define VECTOR(type) type
#endif
typedef VECTOR(int) whole;

/* In 8 bits, a lane holds the squares of 2,048 Laplacians, which limits the size of a tile. */
#if DEEP
typedef VECTOR(long) sum;
#define TO_SUM VECTOR(convert_long)
#else
typedef whole sum;
#define TO_SUM
#endif

typedef struct {
    real least[4], greatest[4];
    sum plain[QUANTITIES], squared[QUANTITIES];
} tally;

INLINE void start_tally(tally *t)
{
#pragma unroll
    for (int i = 0; i < QUANTITIES; i++)
        t->plain[i] = t->squared[i] = 0;
#pragma unroll
    for (int c = 0; c < 4; c++) {
        t->least[c] = INFINITY;
        t->greatest[c] = -INFINITY;
    }
}

/* Float goes to the scale of 16 bits, within bounds that keep every sum from overflowing. */
INLINE real scaled(real value)
{
    real low = -16.0f, high = 16.0f;
    if (LOADED_SAMPLE != F32)
        return value;
    value = value > low ? value : low;
    return (value < high ? value : high) * 65535.0f;
}

/* As ROUNDER does it, but for either sign. */
INLINE whole nearest(real value)
{
    return VECTOR(as_int)(value + 1.5f * ROUNDER) - as_int(1.5f * ROUNDER);
}

INLINE whole luma_of(pixel p)
{
    p.r = scaled(p.r);
    p.g = scaled(p.g);
    p.b = scaled(p.b);
    return nearest(CHANNELS < 3 ? p.r : WEIGH(&p, 0.299f, 0.587f, 0.114f));
}

INLINE int level_of(int luma)
{
    return DEEP ? clamp(luma, 0, 65535) >> 8 : luma;
}

INLINE void add_value(tally *t, int quantity, whole value)
{
    t->plain[quantity] += TO_SUM(value);
    t->squared[quantity] += TO_SUM(value) * TO_SUM(value);
}

/* `inside` is all ones in the lanes that count. The others repeat one that does. */
INLINE void add_pixel(tally *t, const pixel *p, whole inside, bool full)
{
#pragma unroll
    for (int c = 0; c < CHANNELS; c++) {
        real value = channel_of(p, c, CHANNELS);
        t->least[c] = value < t->least[c] ? value : t->least[c];
        t->greatest[c] = value > t->greatest[c] ? value : t->greatest[c];
        whole steps = LOADED_SAMPLE == F32 ? nearest(scaled(value)) : VECTOR(convert_int)(value);
        if (full)
            add_value(t, c, steps & inside);
        else
            t->plain[c] += TO_SUM(steps & inside);
    }
}

/* The neighbour of an edge is the pixel on its other side. */
INLINE int mirror(int at, int size)
{
    return at < 0 ? min(1, size - 1) : at < size ? at : max(size - 2, 0);
}

/* An integer in the same order as the floats. The least is kept inverted, so that both extremes
 * start at zero and only grow. */
INLINE uint encode(float value)
{
    return as_uint(value) ^ (value < 0 ? 0xffffffffu : 0x80000000u);
}

/* Whoever makes a word overflow carries that to the next. */
INLINE void add_to_counter(global uint *words, long value)
{
    if (!value)
        return;
    ulong low = (uint)value, middle = (ulong)value >> 32;
    middle += (atomic_add(words, (uint)low) + low) >> 32;
    if (!middle)
        return;
    uint high = ((atomic_add(words + 1, (uint)middle) + middle) >> 32) - (value < 0);
    if (high)
        atomic_add(words + 2, high);
}

/* The part of an image that a work-group sums. */
typedef struct {
    int left, top, width, height;
} tile;

INLINE bool find_own_tile(global const frame *f, int width, int height, tile *own)
{
    int x, y;
    if (!find_tile(f, width, height, &x, &y))
        return false;
    own->left = x;
    own->top = f->y + y;
    own->width = min(width, (int)f->width - x);
    own->height = min(height, (int)f->height - y);
    return true;
}

#if CPU

#define TILE_WIDTH 512
#define TILE_HEIGHT 32
#define ROW_LENGTH (TILE_WIDTH + 2 * LANES)
#define EIGHT(address) (*(unaligned_int8 *)(address))
#define INSIDE(x, width) ((int8)(0, 1, 2, 3, 4, 5, 6, 7) < (int8)((width) - (x)))
#define SHARED
#define SHARED_ARGUMENTS

/* Fills a row with luma, from one before the tile to one after it. */
INLINE void read_row(image in, tile own, int y, int *row, tally *t, bool counts, bool full)
{
    global const uchar *from = in.data + (ulong)(y - in.frame->y) * in.frame->stride;
    int x = 0;
    for (; counts && x + LANES <= own.width; x += LANES) {
        pixel p = read_lanes(from + (long)(own.left + x) * INPUT_SIZE, CHANNELS, LOADED_SAMPLE);
        add_pixel(t, &p, -1, full);
        if (full)
            EIGHT(row + x) = luma_of(p);
    }
    for (; x < own.width; x += LANES) {
        pixel p = load(in, own.left + x, y);
        if (counts)
            add_pixel(t, &p, INSIDE(x, own.width), full);
        if (full)
            EIGHT(row + x) = luma_of(p);
    }
    int width = in.frame->full_width, end = own.left + own.width;
    if (full) {
        row[-1] = own.left ? luma_of(load(in, own.left - 1, y)).s0 : row[mirror(-1, width)];
        EIGHT(row + own.width) = end < width ? luma_of(load(in, end, y)).s0 : row[own.width - 2];
    }
}

/* Four histograms, so that equal neighbours need not wait for each other. */
INLINE void add_row(const int *above, const int *row, const int *below, int width, tally *t,
                    uint histograms[4][256], uint bins)
{
    for (int x = 0; x < width; x += LANES) {
        int8 luma = EIGHT(row + x), inside = INSIDE(x, width);
        int8 around = EIGHT(above + x) + EIGHT(below + x) + EIGHT(row + x - 1) + EIGHT(row + x + 1);
        add_value(t, LUMA, luma & inside);
        add_value(t, LAPLACIAN, (around - 4 * luma) & inside);
    }
    int x = 0;
    for (; bins && x + 4 <= width; x += 4) {
#pragma unroll
        for (int i = 0; i < 4; i++)
            histograms[i][level_of(row[x + i])]++;
    }
    for (; bins && x < width; x++)
        histograms[0][level_of(row[x])]++;
}

INLINE long add_lanes(sum s)
{
    return (long)s.s0 + s.s1 + s.s2 + s.s3 + s.s4 + s.s5 + s.s6 + s.s7;
}

INLINE void publish(const tally *t, global uint *totals)
{
#pragma unroll
    for (int c = 0; c < CHANNELS; c++) {
        float least[LANES], greatest[LANES];
        TO_ARRAY(t->least[c], least);
        TO_ARRAY(t->greatest[c], greatest);
        uint low = 0, high = 0;
        for (int lane = 0; lane < LANES; lane++) {
            low = max(low, ~encode(least[lane]));
            high = max(high, encode(greatest[lane]));
        }
        atomic_max(totals + 2 * c, low);
        atomic_max(totals + 2 * c + 1, high);
    }
#pragma unroll
    for (int i = 0; i < QUANTITIES; i++) {
        add_to_counter(COUNTER(totals, i), add_lanes(t->plain[i]));
        add_to_counter(COUNTER(totals, QUANTITIES + i), add_lanes(t->squared[i]));
    }
}

INLINE void sum_tile(image in, tile own, global uint *totals, uint bins, bool full)
{
    int rows[3][ROW_LENGTH], height = in.frame->full_height;
    int *above = rows[0] + LANES, *row = rows[1] + LANES, *below = rows[2] + LANES;
    uint histograms[4][256] = {{0}};
    tally t;
    start_tally(&t);
    for (int y = -full; y < own.height + full; y++) {
        int *oldest = above;
        above = row;
        row = below;
        below = oldest;
        read_row(in, own, mirror(own.top + y, height), below, &t, y >= 0 && y < own.height, full);
        if (full && y > 0)
            add_row(above, row, below, own.width, &t, histograms, bins);
    }
    publish(&t, totals);
    for (uint level = 0, count = 0; bins && level < 256; level++) {
        for (int i = 0; i < 4; i++)
            count += histograms[i][level];
        if ((level + 1) * bins >> 8 != level * bins >> 8) {
            add_to_counter(COUNTER(totals, FIRST_BIN + (level * bins >> 8)), count);
            count = 0;
        }
    }
}

#else

#define TILE_WIDTH 128
#define TILE_HEIGHT 64
#define BAND 16 /* rows of luma that are shared at a time */
#define RESULTS (8 + 2 * QUANTITIES)

typedef struct {
    long results[RESULTS][TILE_WIDTH + 1]; /* the odd length spreads them over the banks */
    int luma[BAND + 2][TILE_WIDTH + 2];
    uint histogram[256];
} shared;

#define SHARED local shared memory;
#define SHARED_ARGUMENTS , &memory

/* Sums the band's pixels, and shares their luma with a border of one. */
INLINE void read_band(image in, tile band, tally *t, local shared *s, bool full)
{
    int x = get_local_id(0), width = in.frame->full_width, height = in.frame->full_height;
    for (int y = -full; x < band.width && y < band.height + full; y++) {
        pixel p = load(in, band.left + x, mirror(band.top + y, height));
        if (y >= 0 && y < band.height)
            add_pixel(t, &p, -1, full);
        if (full)
            s->luma[y + 1][x + 1] = luma_of(p);
    }
    if (full && x < 2 * band.height) {
        int y = x / 2, side = x % 2 ? band.width : -1;
        s->luma[y + 1][side + 1] = luma_of(load(in, mirror(band.left + side, width), band.top + y));
    }
}

/* A run of pixels in one bin costs one atomic, which spares them in flat parts of a picture. */
INLINE void add_band(tile band, tally *t, local shared *s, uint bins)
{
    int x = get_local_id(0) + 1;
    uint bin = 0, run = 0;
    for (int y = 1; x <= band.width && y <= band.height; y++) {
        int luma = s->luma[y][x];
        int around = s->luma[y - 1][x] + s->luma[y + 1][x] + s->luma[y][x - 1] + s->luma[y][x + 1];
        add_value(t, LUMA, luma);
        add_value(t, LAPLACIAN, around - 4 * luma);
        uint next = level_of(luma) * bins >> 8;
        if (next != bin && run) {
            atomic_add(s->histogram + bin, run);
            run = 0;
        }
        bin = next;
        run++;
    }
    if (run && bins)
        atomic_add(s->histogram + bin, run);
}

/* Each of the first work-items gathers one result from all. */
INLINE void publish(const tally *t, local shared *s, global uint *totals, uint bins)
{
    int id = get_local_id(0);
#pragma unroll
    for (int c = 0; c < 4; c++) {
        s->results[2 * c][id] = ~encode(t->least[c]);
        s->results[2 * c + 1][id] = encode(t->greatest[c]);
    }
#pragma unroll
    for (int i = 0; i < QUANTITIES; i++) {
        s->results[8 + i][id] = t->plain[i];
        s->results[8 + QUANTITIES + i][id] = t->squared[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    long all = 0;
    for (int i = 0; id < RESULTS && i < TILE_WIDTH; i++)
        all = id < 8 ? max(all, s->results[id][i]) : all + s->results[id][i];
    if (id < 8)
        atomic_max(totals + id, (uint)all);
    else if (id < RESULTS)
        add_to_counter(COUNTER(totals, id - 8), all);
    for (uint bin = id; bin < bins; bin += TILE_WIDTH)
        add_to_counter(COUNTER(totals, FIRST_BIN + bin), s->histogram[bin]);
}

INLINE void sum_tile(image in, tile own, global uint *totals, uint bins, bool full, local shared *s)
{
    tally t;
    start_tally(&t);
    for (uint bin = get_local_id(0); bin < bins; bin += TILE_WIDTH)
        s->histogram[bin] = 0;
    for (int y = 0; y < own.height; y += BAND) {
        tile band = {own.left, own.top + y, own.width, min(BAND, own.height - y)};
        read_band(in, band, &t, s, full);
        if (full) {
            barrier(CLK_LOCAL_MEM_FENCE);
            add_band(band, &t, s, bins);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    publish(&t, s, totals, bins);
}

#endif

/* Without `full`, only the extremes and the plain sums of the channels. */
#define SUMMING_KERNEL(name, full) \
    kernel void name(BATCH, global uint *totals, uint bins) \
    { \
        SHARED \
        size_t item = get_group_id(1); \
        totals += item * (8 + 3 * (FIRST_BIN + bins)); \
        tile own; \
        if (find_own_tile(OUTPUT_FRAME(item), TILE_WIDTH, TILE_HEIGHT, &own)) \
            sum_tile(INPUT(0, item), own, totals, bins, full SHARED_ARGUMENTS); \
    }

SUMMING_KERNEL(statistics, true)
SUMMING_KERNEL(ranges, false)
