/* Convolutions, and products with a constant matrix, which are convolutions of one tap: what the
 * forms for a CPU and a GPU share.
 *
 * Inputs and outputs are dense, with channels last. The pixels of all images and instances are
 * numbered together. Dimension 2 of the grid has the groups. */

/* Each pointer is to the first channel of this group. */
typedef struct {
    global uchar *image;
    int y, x;
    global uchar *out, *added;
} __attribute__((aligned(16))) spot;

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
    spot found = {skip(START_OF(&l->a, instance), &l->a, (before * l->groups + group) * l->depth),
                  (int)(own % area / l->across.outputs), (int)(own % l->across.outputs),
                  skip(START_OF(&l->out, instance), &l->out, offset),
                  skip(START_OF(&l->b, instance), &l->b, offset)};
    return found;
}

/* Of the pixel under a tap from its image's start, or -1. */
INLINE int tap_offset(const layer *l, int y, int x, int j, int i)
{
    int row = find_tap(&l->down, y, j), column = find_tap(&l->across, x, i);
    return row < 0 || column < 0 ? -1 : (row * l->across.inputs + column) * l->groups * l->depth;
}

INLINE uint count_panels(const layer *l)
{
    return (l->width + PANEL - 1) / PANEL;
}

/* Among the weights. */
INLINE uint panel_start(const layer *l, uint panel)
{
    return l->weights + (get_group_id(2) * count_panels(l) + panel) * l->length * PANEL;
}

INLINE global const float *find_biases(global const float *weights, const layer *l)
{
    return weights + l->bias + get_group_id(2) * l->width;
}

/* Most layers do no more than this, and so can skip `conclude`. */
INLINE bool only_clips(const layer *l, float *low, float *high)
{
    *low = l->activation == CLIP ? l->alpha : -INFINITY;
    *high = l->activation == CLIP ? l->beta : INFINITY;
    return l->activation == CLIP || l->activation == IDENTITY;
}

INLINE void conclude(global const float *weights, const layer *l, const spot *s, int channel,
                     vector sum)
{
    int count = min((int)l->width - channel, WIDE);
    if (count <= 0)
        return;
    sum += fetch_floats(find_biases(weights, l) + channel, 1, count);
    if (l->adds_b)
        sum += fetch(skip(s->added, &l->b, channel), &l->b, 1, count);
    deposit(skip(s->out, &l->out, channel), &l->out, 1, count, activate(sum, l));
}
