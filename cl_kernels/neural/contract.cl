/* Convolutions, and products with a constant matrix, which are convolutions of one tap.
 *
 * Inputs and outputs are dense, with channels last. The pixels of all images and instances are
 * numbered together along dimension 0 of the grid; dimension 1 has the panels, and 2 the groups. */

typedef struct {
    global const float *image; /* its input's first channel in this group */
    global float *out;         /* likewise */
    global const float *added;
    int y, x;
} spot;

INLINE uint count_pixels(uint instances, const layer *l)
{
    return instances * l->images * l->down.outputs * l->across.outputs;
}

INLINE spot find_pixel(global float *arena, global const float *weights, uint instances,
                       const layer *l, uint number)
{
    uint area = l->down.outputs * l->across.outputs, group = get_group_id(2);
    uint instance = number / (area * l->images), own = number % (area * l->images);
    uint before = own / area * l->down.inputs * l->across.inputs;
    uint offset = (own * l->groups + group) * l->width;
    spot found = {START_OF(l->a, instance) + (before * l->groups + group) * l->depth,
                  START_OF(l->out, instance) + offset, START_OF(l->b, instance) + offset,
                  own % area / l->across.outputs, own % l->across.outputs};
    return found;
}

/* Of the pixel under a tap from its image's start, or -1. */
INLINE int tap_offset(const layer *l, const spot *s, int j, int i)
{
    int row = find_tap(&l->down, s->y, j), column = find_tap(&l->across, s->x, i);
    return row < 0 || column < 0 ? -1 : (row * l->across.inputs + column) * l->groups * l->depth;
}

INLINE uint count_panels(const layer *l)
{
    return (l->width + PANEL - 1) / PANEL;
}

INLINE void conclude(global const float *weights, const layer *l, const spot *s, int channel,
                     vector sum)
{
    int count = min((int)l->width - channel, WIDE);
    if (count <= 0)
        return;
    sum += fetch(weights + l->bias + get_group_id(2) * l->width + channel, 1, count);
    if (l->adds_b)
        sum += fetch(s->added + channel, 1, count);
    deposit(s->out + channel, 1, count, activate(sum, l));
}

#if CPU

/* With two vectors each, their sums leave AVX2 just the registers for the weights and one input. */
#define AT_ONCE 6

/* Padding reads the zeros that the weights begin with. */
INLINE void add_taps(vector sums[AT_ONCE][2], const spot *spots, global const float *zeros,
                     global const float *panel, const layer *l)
{
    for (int j = 0; j < l->down.taps; j++) {
        for (int i = 0; i < l->across.taps; i++) {
            global const float *inputs[AT_ONCE];
#pragma unroll
            for (int p = 0; p < AT_ONCE; p++) {
                int offset = tap_offset(l, spots + p, j, i);
                inputs[p] = offset < 0 ? zeros : spots[p].image + offset;
            }
            for (size_t k = 0; k < l->depth; k++, panel += PANEL) {
                vector low = ((global const vector *)panel)[0];
                vector high = ((global const vector *)panel)[1];
#pragma unroll
                for (int p = 0; p < AT_ONCE; p++) {
                    vector input = inputs[p][k];
                    sums[p][0] = fma(input, low, sums[p][0]);
                    sums[p][1] = fma(input, high, sums[p][1]);
                }
            }
        }
    }
}

/* A work-item for each tile of pixels and each four panels. */
kernel void contract(BATCH, NETWORK)
{
    uint first = get_group_id(0) * CPU_TILE_PIXELS, panels = count_panels(&l);
    uint count = min(count_pixels(instances, &l) - first, (uint)CPU_TILE_PIXELS);
    ulong panel_size = (ulong)l.down.taps * l.across.taps * l.depth * PANEL;
    spot spots[CPU_TILE_PIXELS];
    for (uint p = 0; p < CPU_TILE_PIXELS; p++)
        spots[p] = p < count ? find_pixel(arena, weights, instances, &l, first + p) : spots[0];

    uint panel = get_group_id(1) * TILE_PANELS, end = min(panel + TILE_PANELS, panels);
    for (; panel < end; panel++) {
        global const float *own =
            weights + l.weights + (get_group_id(2) * panels + panel) * panel_size;
        for (uint start = 0; start < count; start += AT_ONCE) {
            vector sums[AT_ONCE][2], results[AT_ONCE][2];
#pragma unroll
            for (int p = 0; p < AT_ONCE; p++)
                sums[p][0] = sums[p][1] = 0.0f;
            add_taps(sums, spots + start, weights, own, &l);
#pragma unroll
            for (int i = 0; i < 2 * AT_ONCE;
                 i++) /* an index that varies would cost the registers */
                results[i / 2][i % 2] = sums[i / 2][i % 2];
            for (uint i = 0; i < 2 * min(count - start, (uint)AT_ONCE); i++)
                conclude(weights, &l, spots + start + i / 2, panel * PANEL + i % 2 * WIDE,
                         results[i / 2][i % 2]);
        }
    }
}

#else

#define TILE_CHANNELS (TILE_PANELS * PANEL)
#define STEP 16 /* along the sum, for each round through local memory */

/* Eight steps of one pixel, from number `k`. */
INLINE void stage_inputs(local float *to, const layer *l, const spot *s, uint k, uint length)
{
    uint tap = k / l->depth, channel = k % l->depth;
    int offset = tap_offset(l, s, tap / l->across.taps, tap % l->across.taps);
    for (int i = 0; i < STEP / 2; i++) {
        to[i * GPU_TILE_PIXELS] = offset >= 0 && k + i < length ? s->image[offset + channel] : 0.0f;
        if (++channel == l->depth) {
            channel = 0;
            tap++;
            offset = tap_offset(l, s, tap / l->across.taps, tap % l->across.taps);
        }
    }
}

INLINE void stage_weights(local float *to, global const float *weights, const layer *l, uint k,
                          uint length)
{
    uint own = get_local_id(0), panels = count_panels(l);
    for (uint i = 0, panel = get_group_id(1) * TILE_PANELS; i < TILE_PANELS; i++, panel++) {
        ulong start = l->weights + ((ulong)(get_group_id(2) * panels + panel) * length + k) * PANEL;
        bool exists = panel < panels && k + own / PANEL < length;
        to[own / PANEL * TILE_CHANNELS + i * PANEL + own % PANEL] =
            exists ? weights[start + own] : 0.0f;
    }
}

/* A work-group for each tile of pixels and each four panels. A work-item has eight of those pixels,
 * and four of the channels. */
kernel IN_GROUPS_OF(GPU_WORKERS)
void contract(BATCH, NETWORK)
{
    local float inputs[STEP * GPU_TILE_PIXELS], factors[STEP * TILE_CHANNELS];
    uint own = get_local_id(0), first = get_group_id(0) * GPU_TILE_PIXELS;
    uint total = count_pixels(instances, &l), length = l.down.taps * l.across.taps * l.depth;
    uint staged = own % GPU_TILE_PIXELS, steps = own / GPU_TILE_PIXELS * (STEP / 2);
    uint pixels = own / PANEL * 8, channels = own % PANEL * 4;
    spot source = find_pixel(arena, weights, instances, &l, min(first + staged, total - 1));
    float sums[32];
#pragma unroll
    for (int i = 0; i < 32; i++)
        sums[i] = 0.0f;

    for (uint k = 0; k < length; k += STEP) {
        stage_inputs(inputs + steps * GPU_TILE_PIXELS + staged, &l, &source, k + steps, length);
        stage_weights(factors, weights, &l, k, length);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint step = 0; step < min(length - k, (uint)STEP) && first + pixels < total; step++)
#pragma unroll
            for (int i = 0; i < 32; i++)
                sums[i] = fma(inputs[step * GPU_TILE_PIXELS + pixels + i / 4],
                              factors[step * TILE_CHANNELS + channels + i % 4], sums[i]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll
    for (int p = 0; p < 8; p++) {
        spot s = find_pixel(arena, weights, instances, &l, first + pixels + p);
#pragma unroll
        for (int c = 0; c < 4; c++)
            if (first + pixels + p < total)
                conclude(weights, &l, &s, get_group_id(1) * TILE_CHANNELS + channels + c,
                         sums[4 * p + c]);
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* PoCL 3 mistranslates a branch after the last one */
}

#endif
