/* Adding buffers, weights and steps to a network. */
#include "lower.h"

enum {
    ALIGNMENT = 32 /* floats */
};

/* Makes room for `count` elements, of which the new ones are zero. */
static void *grow(lowering *self, void *array, size_t *room, size_t count, size_t size)
{
    if (count <= *room)
        return array;
    void *grown = allocate(self->space, 2 * count, size);
    if (*room)
        memcpy(grown, array, *room * size);
    *room = 2 * count;
    return grown;
}

value new_value(lowering *self, sides sides, const value *like)
{
    size_t count = (size_t)count_values(self->space, &sides);
    REQUIRE(count, "a tensor would be empty, which is not supported");
    self->buffers =
        grow(self, self->buffers, &self->buffer_room, ++self->buffer_count + 1, sizeof(buffer));
    self->buffers[self->buffer_count] =
        (buffer){.size = roundup(count, ALIGNMENT), .first_step = self->network.step_count};
    value made = {.sides = sides, .buffer = self->buffer_count, .fresh = true};
    for (int i = 0; i < sides.rank; i++) {
        made.strides[i] = 1;
        for (int j = 0; j < sides.rank; j++) {
            int64_t own = like ? llabs(like->strides[i]) : 0,
                    other = like ? llabs(like->strides[j]) : 0;
            made.strides[i] *= other < own || (other == own && j > i) ? sides.of[j] : 1;
        }
    }
    return made;
}

uint32_t add_weights(lowering *self, size_t count)
{
    network *network = &self->network;
    size_t start = network->weight_count;
    network->weight_count += roundup(count, ALIGNMENT);
    REQUIRE(network->weight_count <= MOST_WEIGHTS, "the weights take more than 4 GiB");
    return (uint32_t)start;
}

/* A constant is stored without the repeats of its broadcasting. */
static value store(lowering *self, value constant, operand *made)
{
    value once = constant;
    for (int i = 0; i < once.sides.rank; i++)
        once.sides.of[i] = once.strides[i] ? once.sides.of[i] : 1;
    int64_t count = size_of(self, &once);
    made->base = add_weights(self, (size_t)count);
    for (int64_t i = 0; i < count; i++)
        self->network.weights[made->base + i] = (float)element(&once, i);
    return broadcast(self, view_of(&(tensor){.sides = once.sides}), &constant.sides);
}

operand operand_of(lowering *self, const value *given)
{
    REQUIRE(size_of(self, given), "a tensor is empty, which is not supported");
    operand made = {0};
    value seen = given->data ? store(self, *given, &made) : *given;
    if (!given->data) {
        buffer *buffer = &self->buffers[given->buffer];
        buffer->last_step = MAX(buffer->last_step, self->network.step_count - 1);
        made = (operand){(uint32_t)given->buffer, (uint32_t)buffer->size,
                         .offset = (uint32_t)given->offset};
    }
    for (int i = 0; i < seen.sides.rank; i++)
        made.strides[RANK - seen.sides.rank + i] = (int)seen.strides[i];
    return made;
}

layer *add_step(lowering *self, const char *kernel, const value *out, const value *a,
                const value *b, const value *c)
{
    network *network = &self->network;
    network->steps =
        grow(self, network->steps, &self->step_room, ++network->step_count, sizeof(step));
    step *added = &network->steps[network->step_count - 1];
    layer *layer = &added->layer;
    added->kernel = kernel;
    self->buffers[out->buffer].last_write = network->step_count - 1;
    const value *values[] = {out, a, b, c};
    operand *operands[] = {&layer->out, &layer->a, &layer->b, &layer->c};
    for (size_t i = 0; i < COUNT(values); i++)
        if (values[i])
            *operands[i] = operand_of(self, values[i]);
    for (int i = 0, skipped = RANK - out->sides.rank; i < RANK; i++)
        layer->sides[i] = i < skipped ? 1 : (uint32_t)out->sides.of[i - skipped];
    return layer;
}

/* Of the sides that are left, the one along which the output moves least; or -1. */
static int innermost(const layer *layer)
{
    int found = -1;
    for (int i = 0; i < RANK; i++)
        if (layer->sides[i] > 1 &&
            (found < 0 || layer->out.strides[i] <= layer->out.strides[found]))
            found = i;
    return found;
}

void simplify(layer *made, bool keeps_b_out_of_lanes)
{
    layer old = *made;
    const operand *from[] = {&old.out, &old.a, &old.b, &old.c};
    operand *to[] = {&made->out, &made->a, &made->b, &made->c};
    for (int i = 0; i < RANK; i++)
        made->sides[i] = 1;
    for (size_t o = 0; o < COUNT(to); o++)
        memset(to[o]->strides, 0, sizeof to[o]->strides);

    int first = innermost(&old);
    int last = RANK - (keeps_b_out_of_lanes && first >= 0 && old.b.strides[first]);
    for (int next; (next = innermost(&old)) >= 0; old.sides[next] = 1) {
        bool merges = next != first;
        for (size_t o = 0; o < COUNT(to) && merges; o++)
            merges = from[o]->strides[next] == (int64_t)to[o]->strides[last] * made->sides[last];
        last -= !merges;
        made->sides[last] *= old.sides[next];
        for (size_t o = 0; o < COUNT(to) && !merges; o++)
            to[o]->strides[last] = from[o]->strides[next];
    }
}

void copy_into(lowering *self, value to, value from)
{
    for (int64_t i = 0, count = to.data ? size_of(self, &to) : 0; i < count; i++)
        set_element(&to, i, element(&from, i));
    if (!to.data)
        simplify(add_step(self, "combine", &to, &from, NULL, NULL), false);
}

value in_buffer(lowering *self, value from)
{
    if (!from.data)
        return from;
    value made = new_value(self, from.sides, NULL);
    copy_into(self, made, from);
    return made;
}

step *open_step(const lowering *self, const value *value)
{
    step *last =
        value->fresh ? &self->network.steps[self->buffers[value->buffer].last_write] : NULL;
    return last && last->layer.activation == IDENTITY ? last : NULL;
}

double count_operations(const network *network)
{
    double total = 0;
    for (const step *step = network->steps; step < network->steps + network->step_count; step++) {
        double each = 2.0 * MAX(step->layer.length, 1);
        for (int i = 0; i < RANK; i++)
            each *= step->layer.sides[i];
        total += each;
    }
    return total;
}
