/* Convolutions on a CPU. The sums of six pixels stay in registers: for four panels with AVX-512,
 * and for one without. */
#if CPU

#define AT_ONCE 6
#ifdef __AVX512F__
#define MOST_PANELS 4
#else
#define MOST_PANELS 1
#endif

typedef float16 __attribute__((aligned(4))) loose_panel;

/* Padding reads the zeros that the weights begin with. */
INLINE void add_taps(float16 sums[AT_ONCE][MOST_PANELS], const spot *spots,
                     global const float *weights, const layer *l, uint first, int panels)
{
    global const float16 *factors = (global const float16 *)(weights + panel_start(l, first));
    for (int j = 0; j < l->down.taps; j++) {
        for (int i = 0; i < l->across.taps; i++) {
            global const float *inputs[AT_ONCE];
#pragma unroll
            for (int p = 0; p < AT_ONCE; p++) {
                int offset = tap_offset(l, spots[p].y, spots[p].x, j, i);
                inputs[p] = offset < 0 ? weights : (global const float *)spots[p].image + offset;
            }
            for (size_t k = 0; k < l->depth; k++, factors++) {
#pragma unroll
                for (int n = 0; n < AT_ONCE * MOST_PANELS; n++) {
                    int p = n / MOST_PANELS, panel = n % MOST_PANELS;
                    if (panel < panels)
                        sums[p][panel] = fma((float16)inputs[p][k],
                                             factors[(size_t)panel * l->length], sums[p][panel]);
                }
            }
        }
    }
}

static void conclude_panels(global const float *weights, const layer *l, const spot *s,
                            const float16 *sums, uint first, int panels)
{
    float low, high;
    if (!only_clips(l, &low, &high) || KEY_PRECISION || (first + panels) * PANEL > l->width) {
        for (int i = 0; i < panels * PANEL / WIDE; i++)
            conclude(weights, l, s, first * PANEL + i * WIDE, ((const vector *)sums)[i]);
        return;
    }
    for (uint panel = first; panel < first + panels; panel++) {
        float16 sum = *sums++ + ((global const loose_panel *)find_biases(weights, l))[panel];
        if (l->adds_b)
            sum += ((global const loose_panel *)s->added)[panel];
        sum = sum < low ? (float16)low : sum;
        ((global loose_panel *)s->out)[panel] = sum > high ? (float16)high : sum;
    }
}

/* `panels` is a constant wherever this is called. */
INLINE void contract_panels(global const float *weights, const layer *l, const spot *spots,
                            uint count, uint first, int panels)
{
    for (uint start = 0; start < count; start += AT_ONCE) {
        float16 sums[AT_ONCE][MOST_PANELS], results[AT_ONCE][MOST_PANELS];
#pragma unroll
        for (int n = 0; n < AT_ONCE * MOST_PANELS; n++)
            sums[n / MOST_PANELS][n % MOST_PANELS] = 0.0f;
        for (int n = 0; n < AT_ONCE * panels && l->adds_b; n++)
            FETCH_AHEAD((global float16 *)spots[start + n / panels].added + first + n % panels);
        add_taps(sums, spots + start, weights, l, first, panels);
        /* An index that varies would cost the sums their registers. */
#pragma unroll
        for (int n = 0; n < AT_ONCE * MOST_PANELS; n++)
            results[n / MOST_PANELS][n % MOST_PANELS] = sums[n / MOST_PANELS][n % MOST_PANELS];
        for (uint p = 0; p < min(count - start, (uint)AT_ONCE); p++)
            conclude_panels(weights, l, spots + start + p, results[p], first, panels);
    }
}

/* A work-item for each tile of pixels along dimension 0, and each four panels along dimension 1. */
kernel void contract(BATCH, NETWORK)
{
    uint first = get_group_id(0) * CPU_TILE_PIXELS;
    uint count = min(count_pixels(instances, &l) - first, (uint)CPU_TILE_PIXELS);
    spot spots[CPU_TILE_PIXELS];
    for (uint p = 0; p < CPU_TILE_PIXELS; p++)
        spots[p] = p < count ? find_pixel(arena, weights, instances, &l, first + p) : spots[0];

    uint panel = get_group_id(1) * TILE_PANELS, end = min(panel + TILE_PANELS, count_panels(&l));
    for (; MOST_PANELS > 1 && panel + MOST_PANELS <= end; panel += MOST_PANELS)
        contract_panels(weights, &l, spots, count, panel, MOST_PANELS);
    for (; panel < end; panel++)
        contract_panels(weights, &l, spots, count, panel, 1);
}

#endif
