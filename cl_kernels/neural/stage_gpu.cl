/* Bringing a convolution's inputs and weights into a GPU's local memory, a step of the sum at a
 * time.
 *
 * Everything moves in chunks of 16 bytes, and a step is four chunks of each pixel. */
#if !CPU

#define TILE_CHANNELS (TILE_PANELS * PANEL)
#define CHUNK (PACKS ? 8 : 4) /* values */
#define STEP (4 * CHUNK)
#define PANEL_CHUNKS 64 /* in a step, where they lie in a row */

typedef struct {
    uint4 inputs[GPU_TILE_PIXELS * 4];
    uint4 factors[TILE_PANELS * PANEL_CHUNKS];
} slab;

/* In both of these, the eight chunks that are read together lie in different sets of banks. */
INLINE uint input_place(uint pixel, uint chunk)
{
    return pixel * 4 + (chunk ^ (pixel >> 1 & 3));
}

INLINE uint factor_place(uint k, uint chunk)
{
    uint panel = chunk / (PANEL / CHUNK), plain = k * (PANEL / CHUNK) + chunk % (PANEL / CHUNK);
    return panel * PANEL_CHUNKS + (plain ^ (PACKS ? k / 4 % 2 : panel % 2 * 4));
}

/* `await_copies` leaves those of the last `end_copies` under way. The copies go through the first
 * cache: past it, ResNet-50 takes up to 40% longer. */
#if NVIDIA_ARCHITECTURE >= 80
INLINE void copy_or_clear(local uint4 *to, global const uchar *from, uint offset, bool exists)
{
    asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2;" ::"r"((uint)(size_t)to),
                 "l"(from + offset), "r"(exists ? 16 : 0)
                 : "memory");
}
#define end_copies() asm volatile("cp.async.commit_group;" ::: "memory")
#define await_copies() asm volatile("cp.async.wait_group 1;" ::: "memory")
#define await_all_copies() asm volatile("cp.async.wait_all;" ::: "memory")
#else
INLINE void copy_or_clear(local uint4 *to, global const uchar *from, uint offset, bool exists)
{
    uint4 none = 0;
    *to = exists ? *(global const uint4 *)(from + offset) : none;
}
#define end_copies()
#define await_copies()
#define await_all_copies()
#endif

/* A term of the sum. */
typedef struct {
    int j, i; /* the tap's row and column */
    uint channel;
} term;

/* True if that comes to another tap. */
INLINE bool advance(term *at, const layer *l, uint terms)
{
    bool moves = (at->channel += terms) >= l->depth;
    for (; at->channel >= l->depth; at->channel -= l->depth) {
        at->i = at->i + 1 < l->across.taps ? at->i + 1 : 0;
        at->j += !at->i;
    }
    return moves;
}

/* Where a tap's channels begin. NULL for padding, and beyond the end of the sum. */
INLINE global uchar *find_input(const layer *l, local const spot *s, term at)
{
    int offset = tap_offset(l, s->y, s->x, at.j, at.i);
    global uchar *input = skip(s->image, &l->a, offset);
    return offset >= 0 && at.j < l->down.taps ? input : 0;
}

/* A work-item brings the same chunk of every step, for four pixels and two panels. All that can be
 * is worked out beforehand: a step on tensor cores leaves time for little else. */
typedef struct {
    term first;
    global const uchar *inputs[4]; /* under that term's tap */
    global const uchar *factors[2];
    int rows_left; /* of the weights, from its own on */
    uint input_place, factor_place;
} stager;

INLINE local const spot *staged_spot(local const spot *spots, int i)
{
    return spots + (uint)get_local_id(0) / 4 + i * (GPU_TILE_PIXELS / 4);
}

INLINE void find_inputs(stager *at, const layer *l, local const spot *spots)
{
#pragma unroll
    for (int i = 0; i < 4; i++)
        at->inputs[i] = find_input(l, staged_spot(spots, i), at->first);
}

INLINE stager begin_staging(const layer *l, local const spot *spots, global const uchar *weights,
                            uint first_panel)
{
    uint own = get_local_id(0), row = own % PANEL_CHUNKS / (PANEL / CHUNK);
    stager at;
    at.first.j = at.first.i = at.first.channel = 0;
    advance(&at.first, l, own % 4 * CHUNK);
    find_inputs(&at, l, spots);
#pragma unroll
    for (int i = 0; i < 2; i++) {
        uint panel = min(first_panel + own / PANEL_CHUNKS + 2 * i, count_panels(l) - 1);
        at.factors[i] = weights + (panel_start(l, panel) / CHUNK + own % PANEL_CHUNKS) * 16UL;
    }
    at.rows_left = l->length - row;
    at.input_place = input_place(own / 4, own % 4);
    at.factor_place =
        factor_place(row, own / PANEL_CHUNKS * (PANEL / CHUNK) + own % (PANEL / CHUNK));
    return at;
}

INLINE bool lies_in_chunks(const layer *l)
{
    return (l->depth | l->a.offset) % CHUNK == 0 && is_packed(&l->a) == PACKS;
}

INLINE void copy_inputs(local uint4 *to, stager *at, const layer *l, local const spot *spots)
{
#pragma unroll
    for (int i = 0; i < 4; i++)
        copy_or_clear(to + i * GPU_TILE_PIXELS, at->inputs[i], at->first.channel * (16 / CHUNK),
                      at->inputs[i] != 0);
    if (advance(&at->first, l, STEP))
        find_inputs(at, l, spots);
}

INLINE float input_value(const layer *l, local const spot *s, term at)
{
    global const uchar *input = find_input(l, s, at);
    return !input             ? 0.0f
           : is_packed(&l->a) ? vload_half(at.channel, (global const half *)input)
                              : ((global const float *)input)[at.channel];
}

/* Value by value, as for the three channels of a picture. */
INLINE void gather_inputs(local uint4 *to, term *at, const layer *l, local const spot *spots)
{
#pragma unroll 1
    for (int k = 0; k < CHUNK; k++, advance(at, l, 1)) {
        float values[4];
#pragma unroll
        for (int i = 0; i < 4; i++)
            values[i] = input_value(l, staged_spot(spots, i), *at);
#pragma unroll
        for (int i = 0; i < 4; i++) {
            if (PACKS)
                vstore_half(values[i], k, (local half *)(to + i * GPU_TILE_PIXELS));
            else
                ((local float *)(to + i * GPU_TILE_PIXELS))[k] = values[i];
        }
    }
    advance(at, l, STEP - CHUNK);
}

INLINE void stage_step(local slab *to, stager *at, const layer *l, local const spot *spots)
{
#pragma unroll
    for (int i = 0; i < 2; i++) {
        copy_or_clear(to->factors + at->factor_place + 2 * i * PANEL_CHUNKS, at->factors[i], 0,
                      at->rows_left > 0);
        at->factors[i] += 16 * PANEL_CHUNKS;
    }
    at->rows_left -= STEP;
    if (lies_in_chunks(l))
        copy_inputs(to->inputs + at->input_place, at, l, spots);
    else
        gather_inputs(to->inputs + at->input_place, &at->first, l, spots);
}

#endif
