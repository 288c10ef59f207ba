/* Giving each buffer a place, so that those which are never needed at once share it. */
#include "lower.h"

static bool meet(const buffer *a, const buffer *b)
{
    return a->first_step <= b->last_step && b->first_step <= a->last_step;
}

static int larger_first(const void *a, const void *b)
{
    const buffer *first = *(buffer *const *)a, *second = *(buffer *const *)b;
    if (first->size != second->size)
        return first->size > second->size ? -1 : 1;
    return (first > second) - (first < second);
}

/* The lowest place that is clear of the buffers before it, which are in the order of theirs. */
static void place(buffer **placed, size_t count)
{
    buffer *own = placed[count];
    for (size_t i = 0; i < count; i++)
        if (meet(own, placed[i]) && placed[i]->base < own->base + own->size)
            own->base = MAX(own->base, placed[i]->base + placed[i]->size);
    for (; count && placed[count - 1]->base > own->base; count--)
        placed[count] = placed[count - 1];
    placed[count] = own;
}

static terminal terminal_of(const lowering *self, const value *value)
{
    const buffer *buffer = &self->buffers[value->buffer];
    return (terminal){value->sides, (uint32_t)buffer->base, (uint32_t)buffer->size};
}

void plan_arena(lowering *self, const value *input, const value *output)
{
    network *network = &self->network;
    self->buffers[output->buffer].last_step = network->step_count;
    buffer **order = allocate(self->space, self->buffer_count, sizeof(buffer *));
    for (size_t i = 0; i < self->buffer_count; i++)
        order[i] = &self->buffers[i + 1];
    qsort(order, self->buffer_count, sizeof(buffer *), larger_first);
    for (size_t i = 0; i < self->buffer_count; i++) {
        const buffer *own = order[i];
        place(order, i);
        network->arena_size = MAX(network->arena_size, own->base + own->size);
    }
    REQUIRE(network->arena_size <= MOST_VALUES, "one input needs more than 4 GiB");
    for (step *step = network->steps; step < network->steps + network->step_count; step++) {
        operand *operands[] = {&step->layer.out, &step->layer.a, &step->layer.b, &step->layer.c};
        for (size_t i = 0; i < COUNT(operands); i++) {
            if (!operands[i]->size)
                continue;
            const buffer *own = &self->buffers[operands[i]->base];
            operands[i]->base = (uint32_t)own->base;
            operands[i]->halved = own->halved;
        }
    }
    network->input = terminal_of(self, input);
    network->output = terminal_of(self, output);
}
