/* A convolution's step and its weights, and what can be folded into them. */
#include "lower.h"

/* Where the weights of an output channel begin, and how far apart they are. */
static float *weights_of(const lowering *self, const layer *layer, size_t channel, size_t *step)
{
    float *weights = self->network.weights + layer->weights;
    *step = is_contraction(layer) ? PANEL : layer->width;
    if (!is_contraction(layer))
        return weights + channel;
    size_t own = channel % layer->width;
    size_t panel = channel / layer->width * howmany(layer->width, PANEL) + own / PANEL;
    return weights + panel * layer->length * PANEL + own % PANEL;
}

static void pack(lowering *self, layer *layer, const value *filters)
{
    const int64_t *sides = filters->sides.of, *strides = filters->strides;
    size_t channels =
        is_contraction(layer) ? (size_t)layer->groups * roundup(layer->width, PANEL) : layer->width;
    layer->length = (uint32_t)(sides[1] * sides[2] * sides[3]);
    layer->weights = add_weights(self, channels * layer->length);
    layer->bias = add_weights(self, (size_t)sides[0]);
    for (int64_t channel = 0; channel < sides[0]; channel++) {
        size_t step;
        float *to = weights_of(self, layer, (size_t)channel, &step);
        for (int64_t tap = 0; tap < sides[1] * sides[2]; tap++) {
            int64_t start = filters->offset + channel * strides[0] + tap / sides[2] * strides[1] +
                            tap % sides[2] * strides[2];
            for (int64_t k = 0; k < sides[3]; k++, to += step)
                memcpy(to,
                       (const char *)filters->data + (start + k * strides[3]) * (int64_t)sizeof *to,
                       sizeof *to);
        }
    }
}

value slide(lowering *self, value from, uint32_t mode, window down, window across)
{
    from = in_buffer(self, from);
    value made = new_value(
        self, (sides){4, {from.sides.of[0], down.outputs, across.outputs, from.sides.of[3]}}, NULL);
    value still = from;
    still.strides[1] = still.strides[2] = 0;
    layer *layer = add_step(self, "slide", &made, &still, NULL, NULL);
    layer->mode = mode;
    layer->down = down;
    layer->across = across;
    layer->step_a = (int)from.strides[1];
    layer->step_b = (int)from.strides[2];
    layer->width = (uint32_t)from.sides.of[3];
    return made;
}

value convolve(lowering *self, value from, value filters, int64_t groups, window down,
               window across)
{
    int64_t channels = filters.sides.of[0], depth = filters.sides.of[3];
    REQUIRE(filters.data && !filters.whole && size_of(self, &filters),
            "the weights must be constant floats");
    REQUIRE(groups > 0 && channels % groups == 0 && depth * groups == from.sides.of[3],
            "the weights do not suit %lld channels", (long long)from.sides.of[3]);
    REQUIRE(depth <= MOST_DEPTH ||
                (down.taps * across.taps == 1 && !down.before && !down.after && !across.before &&
                 !across.after && down.spread * across.spread == 1),
            "it has too many channels");
    value made;
    if (depth == 1 && channels == groups && groups > 1) {
        made = slide(self, from, WEIGH_TAPS, down, across);
    } else {
        from = in_buffer(self, dense(self, from));
        made = new_value(
            self, (sides){4, {from.sides.of[0], down.outputs, across.outputs, channels}}, NULL);
        layer *layer = add_step(self, "contract", &made, &from, NULL, NULL);
        layer->mode = WEIGH_TAPS;
        layer->down = down;
        layer->across = across;
        layer->images = (uint32_t)from.sides.of[0];
        layer->groups = (uint32_t)groups;
        layer->depth = (uint32_t)depth;
        layer->width = (uint32_t)(channels / groups);
    }
    pack(self, &self->network.steps[self->network.step_count - 1].layer, &filters);
    return made;
}

/* The constant along the axis of a step's channels; false if it varies along another. */
static bool by_channel(const value *result, const value *constant, int64_t channels, value *found)
{
    *found = (value){{1, {channels}},
                     .offset = constant->offset,
                     .whole = constant->whole,
                     .data = constant->data};
    for (int i = 0; i < result->sides.rank; i++) {
        if (result->sides.of[i] == 1 || !constant->strides[i])
            continue;
        if (result->strides[i] != 1 || result->sides.of[i] != channels)
            return false;
        found->strides[0] = constant->strides[i];
    }
    return true;
}

static bool fold_constant(lowering *self, layer *layer, uint32_t mode, const value *from,
                          const value *other)
{
    int64_t channels = layer->sides[RANK - 1];
    value numbers;
    if (!by_channel(from, other, channels, &numbers))
        return false;
    for (int64_t channel = 0; channel < channels; channel++) {
        float number = (float)element(&numbers, channel),
              *bias = self->network.weights + layer->bias + channel;
        size_t step;
        float *weights = weights_of(self, layer, (size_t)channel, &step);
        *bias = mode == ADD ? *bias + number : *bias * number;
        for (size_t i = 0; mode == MULTIPLY && i < layer->length; i++)
            weights[i * step] *= number;
    }
    return true;
}

bool fuse(lowering *self, uint32_t mode, const value *from, const value *other)
{
    step *step = open_step(self, from);
    if (!step || step->layer.mode != WEIGH_TAPS || step->layer.adds_b ||
        (mode != ADD && mode != MULTIPLY))
        return false;
    if (other->data)
        return fold_constant(self, &step->layer, mode, from, other);
    buffer *added = &self->buffers[other->buffer];
    size_t number = (size_t)(step - self->network.steps);
    bool is_ready = added->last_write < number || other->buffer == INPUT_BUFFER;
    bool fits = mode == ADD && is_contraction(&step->layer) && is_ready;
    for (int i = 0; i < from->sides.rank; i++)
        fits &= from->sides.of[i] == 1 || from->strides[i] == other->strides[i];
    if (fits) {
        step->layer.b = operand_of(self, other);
        step->layer.adds_b = true;
    }
    return fits;
}
