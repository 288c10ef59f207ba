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

/* A work-item brings the same chunk of every step, for four pixels and four panels. */
typedef struct {
    uint k; /* where the next step begins in the sum */
    uint tap, channel;
    int offsets[4]; /* of that tap, for each pixel */
} stager;

INLINE uint staged_pixel(int i)
{
    return get_local_id(0) / 4 + i * (GPU_TILE_PIXELS / 4);
}

INLINE int offset_of_tap(const layer *l, local const spot *s, uint tap)
{
    uint j = tap / l->across.taps;
    return j < l->down.taps ? tap_offset(l, s->y, s->x, j, tap % l->across.taps) : -1;
}

INLINE void find_chunk(stager *at, const layer *l, local const spot *spots)
{
    uint k = at->k + get_local_id(0) % 4 * CHUNK;
    at->tap = k / l->depth;
    at->channel = k % l->depth;
#pragma unroll
    for (int i = 0; i < 4; i++)
        at->offsets[i] = offset_of_tap(l, spots + staged_pixel(i), at->tap);
}

/* For inputs that do not lie in whole chunks. */
INLINE void gather_chunk(local uint4 *to, const layer *l, local const spot *s, uint tap,
                         uint channel)
{
    int offset = offset_of_tap(l, s, tap);
#pragma unroll 1
    for (int i = 0; i < CHUNK; i++) {
        float value =
            offset < 0 ? 0.0f : fetch(skip(s->image, &l->a, offset + channel), &l->a, 1, 1);
        if (PACKS)
            vstore_half(value, i, (local half *)to);
        else
            ((local float *)to)[i] = value;
        if (++channel == l->depth) {
            channel = 0;
            offset = offset_of_tap(l, s, ++tap);
        }
    }
}

INLINE void stage_inputs(local slab *to, const stager *at, const layer *l, local const spot *spots)
{
    uint chunk = get_local_id(0) % 4;
    if ((l->depth | l->a.offset) % CHUNK || is_packed(&l->a) != PACKS) {
#pragma unroll 1
        for (int i = 0; i < 4; i++)
            gather_chunk(to->inputs + input_place(staged_pixel(i), chunk), l,
                         spots + staged_pixel(i), at->tap, at->channel);
        return;
    }
#pragma unroll
    for (int i = 0; i < 4; i++) {
        uint offset = max(at->offsets[i], 0) + at->channel;
        copy_or_clear(to->inputs + input_place(staged_pixel(i), chunk),
                      spots[staged_pixel(i)].image + offset * (16 / CHUNK), at->offsets[i] >= 0);
    }
}

/* A step of one panel is 64 chunks in a row. */
INLINE void stage_factors(local slab *to, uint step, const layer *l, global const uchar *all,
                          uint first_panel)
{
    uint own = get_local_id(0), k = own % 64 / (PANEL / CHUNK), chunk = own % (PANEL / CHUNK);
#pragma unroll
    for (int i = 0; i < 2; i++) {
        uint panel = own / 64 + 2 * i;
        bool exists = first_panel + panel < count_panels(l) && step + k < l->length;
        uint start = panel_start(l, first_panel + panel) + (step + k) * PANEL + chunk * CHUNK;
        copy_or_clear(to->factors + factor_place(k, panel * (PANEL / CHUNK) + chunk),
                      all + (exists ? start : 0) * (ulong)(16 / CHUNK), exists);
    }
}

INLINE void stage_step(local slab *to, stager *at, const layer *l, local const spot *spots,
                       global const uchar *factors, uint first_panel)
{
    if (at->k < l->length) {
        stage_inputs(to, at, l, spots);
        stage_factors(to, at->k, l, factors, first_panel);
        at->k += STEP;
        at->channel += STEP;
        if (at->channel >= l->depth)
            find_chunk(at, l, spots);
    }
    end_copies();
}

#endif
