/* Half precision: the weights of convolutions, and the buffers that those read or write. */
#include "lower.h"

/* To the nearest, and at a tie to the even one, as round_to_half in vectors.cl has it. */
static uint16_t round_in_place(float *number)
{
    uint32_t bits;
    memcpy(&bits, number, sizeof bits);
    uint32_t sign = bits >> 16 & 0x8000;
    bits = MIN(MAX(bits & 0x7f800000, 0x38800000), 0x47800000) + 0x6c00000;
    float large;
    memcpy(&large, &bits, sizeof large);
    *number = (*number + large - large) * 0x1p112f * 0x1p-112f;

    float size = fabsf(*number);
    if (size < 0x1p-14f)
        return (uint16_t)(sign | (uint32_t)(size * 0x1p24f));
    memcpy(&bits, &size, sizeof bits);
    return (uint16_t)(sign | (isnan(size) ? 0x7e00 : MIN((bits - 0x38000000) >> 13, 0x7c00)));
}

void halve(lowering *self, const value *input, const value *output)
{
    network *network = &self->network;
    network->halves = reserve(self->space, network->weight_count * sizeof *network->halves);
    for (const step *step = network->steps; step < network->steps + network->step_count; step++) {
        const layer *layer = &step->layer;
        if (!is_contraction(layer))
            continue;
        self->buffers[layer->a.base].halved = self->buffers[layer->out.base].halved = true;
        for (size_t i = layer->weights; i < layer->bias; i++)
            network->halves[i] = round_in_place(&network->weights[i]);
    }
    self->buffers[input->buffer].halved = self->buffers[output->buffer].halved = false;
}
