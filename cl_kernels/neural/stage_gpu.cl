/* Bringing a convolution's inputs and weights into a GPU's local memory, a step of the sum at a
 * time.
 *
 * Everything moves in chunks of 16 bytes, and a step is four chunks of each pixel. */
#if !CPU

#define TILE_CHANNELS (TILE_PANELS * PANEL)
#define CHUNK (PACKS ? 8 : 4) /* values */
#define STEP (4 * CHUNK)

typedef struct {
    uint4 inputs[GPU_TILE_PIXELS * 4];
    uint4 factors[STEP * TILE_CHANNELS / CHUNK];
} slab;

/* In both of these, one chunk of eight rows in a run lies in eight different sets of banks. */
INLINE uint input_place(uint pixel, uint chunk)
{
    return pixel * 4 + (chunk ^ (pixel >> 1 & 3));
}

INLINE uint factor_place(uint k, uint chunk)
{
    return k * (TILE_CHANNELS / CHUNK) + (PACKS ? chunk ^ (k & 7) : chunk);
}

/* `await_copies` leaves those of the last `end_copies` under way. */
#if NVIDIA_ARCHITECTURE >= 80
INLINE void copy_or_clear(local uint4 *to, global const uchar *from, bool exists)
{
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"((uint)(size_t)to), "l"(from),
                 "r"(exists ? 16 : 0)
                 : "memory");
}
#define end_copies() asm volatile("cp.async.commit_group;" ::: "memory")
#define await_copies() asm volatile("cp.async.wait_group 1;" ::: "memory")
#define await_all_copies() asm volatile("cp.async.wait_all;" ::: "memory")
#else
INLINE void copy_or_clear(local uint4 *to, global const uchar *from, bool exists)
{
    uint4 none = 0;
    *to = exists ? *(global const uint4 *)from : none;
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

/* NULL for padding, and beyond the end of the sum. */
INLINE global const uchar *find_input(const layer *l, local const spot *s, term at)
{
    int offset = at.j < l->down.taps ? tap_offset(l, s->y, s->x, at.j, at.i) : -1;
    return offset < 0 ? 0 : skip(s->image, &l->a, offset);
}

/* A work-item brings the same chunk of every step, for four pixels and two panels. */
typedef struct {
    uint k; /* where the next step begins in the sum */
    term first;
    global const uchar *inputs[4]; /* under that term's tap */
    global const uchar *factors[2];
} stager;

INLINE uint staged_pixel(int i)
{
    return (uint)get_local_id(0) / 4 + i * (GPU_TILE_PIXELS / 4);
}

INLINE void find_inputs(stager *at, const layer *l, local const spot *spots)
{
#pragma unroll
    for (int i = 0; i < 4; i++)
        at->inputs[i] = find_input(l, spots + staged_pixel(i), at->first);
}

/* A step of one panel is 64 chunks in a row. */
INLINE stager begin_staging(const layer *l, local const spot *spots, global const uchar *weights,
                            uint first_panel)
{
    uint own = get_local_id(0);
    stager at;
    at.k = at.first.j = at.first.i = at.first.channel = 0;
    advance(&at.first, l, own % 4 * CHUNK);
    find_inputs(&at, l, spots);
#pragma unroll
    for (int i = 0; i < 2; i++) {
        uint panel = min(first_panel + own / 64 + 2 * i, count_panels(l) - 1);
        at.factors[i] = weights + (panel_start(l, panel) / CHUNK + own % 64) * 16UL;
    }
    return at;
}

/* For inputs that do not lie in whole chunks. */
INLINE void gather_chunk(local uint4 *to, const layer *l, local const spot *s, term at)
{
    global const uchar *input = find_input(l, s, at);
#pragma unroll 1
    for (int i = 0; i < CHUNK; i++) {
        float value =
            input ? fetch(skip((global uchar *)input, &l->a, at.channel), &l->a, 1, 1) : 0;
        if (PACKS)
            vstore_half(value, i, (local half *)to);
        else
            ((local float *)to)[i] = value;
        if (advance(&at, l, 1))
            input = find_input(l, s, at);
    }
}

INLINE void stage_inputs(local slab *to, const stager *at, const layer *l, local const spot *spots)
{
    local uint4 *first = to->inputs + input_place(staged_pixel(0), get_local_id(0) % 4);
    if ((l->depth | l->a.offset) % CHUNK || is_packed(&l->a) != PACKS) {
#pragma unroll 1
        for (int i = 0; i < 4; i++)
            gather_chunk(first + i * GPU_TILE_PIXELS, l, spots + staged_pixel(i), at->first);
        return;
    }
#pragma unroll
    for (int i = 0; i < 4; i++)
        copy_or_clear(first + i * GPU_TILE_PIXELS,
                      at->inputs[i] ? at->inputs[i] + at->first.channel * (16 / CHUNK)
                                    : at->factors[0],
                      at->inputs[i] != 0);
}

INLINE void stage_factors(local slab *to, const stager *at, const layer *l)
{
    uint own = get_local_id(0), k = own % 64 / (PANEL / CHUNK);
    uint chunk = own / 64 * (PANEL / CHUNK) + own % (PANEL / CHUNK);
    bool exists = at->k + k < l->length;
#pragma unroll
    for (int i = 0; i < 2; i++)
        copy_or_clear(to->factors + factor_place(k, chunk + i * 2 * PANEL / CHUNK),
                      at->factors[i] + (exists ? at->k * (ulong)(PANEL * 16 / CHUNK) : 0), exists);
}

INLINE void stage_step(local slab *to, stager *at, const layer *l, local const spot *spots)
{
    if (at->k < l->length) {
        stage_inputs(to, at, l, spots);
        stage_factors(to, at, l);
        at->k += STEP;
        if (advance(&at->first, l, STEP))
            find_inputs(at, l, spots);
    }
    end_copies();
}

#endif
