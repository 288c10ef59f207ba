/* Rows of any channels and sample type, in the form that a format can hold. */
#include <string.h>

#include "picture.h"

enum {
    WHITE = 65535,
    EIGHT_TO_SIXTEEN = 257
};

/* On a scale of 0 to WHITE. */
static uint32_t sample_at(const uint8_t *row, size_t index, weir_sample sample)
{
    uint16_t whole;
    float real;
    if (sample == WEIR_U8)
        return row[index] * (uint32_t)EIGHT_TO_SIXTEEN;
    if (sample == WEIR_U16) {
        memcpy(&whole, row + index * sizeof whole, sizeof whole);
        return whole;
    }
    memcpy(&real, row + index * sizeof real, sizeof real);
    return real >= 1 ? WHITE : real > 0 ? (uint32_t)((double)real * WHITE + 0.5) : 0;
}

const uint8_t *row_as(const weir_item *image, uint32_t y, const weir_shape *wanted,
                      const uint8_t background[3], uint8_t *room)
{
    const weir_shape *shape = weir_item_shape(image);
    const uint8_t *row = (const uint8_t *)weir_item_data(image) + y * weir_shape_stride(shape);
    if (shape->channels == wanted->channels && shape->sample == wanted->sample)
        return row;

    bool flatten = shape->channels % 2 == 0 && wanted->channels % 2 == 1;
    uint64_t divisor = wanted->sample == WEIR_U8 ? (uint64_t)WHITE * EIGHT_TO_SIXTEEN : WHITE;
    for (size_t x = 0, out = 0; x < shape->width; x++) {
        size_t first = x * shape->channels;
        uint64_t alpha =
            flatten ? sample_at(row, first + shape->channels - 1, shape->sample) : WHITE;
        for (size_t c = 0; c < wanted->channels; c++, out++) {
            size_t from = flatten && shape->channels == 2 ? 0 : c;
            uint64_t sum = sample_at(row, first + from, shape->sample) * alpha;
            if (flatten)
                sum += (WHITE - alpha) * background[c] * EIGHT_TO_SIXTEEN;
            uint16_t value = (uint16_t)((sum + divisor / 2) / divisor);
            if (wanted->sample == WEIR_U8)
                room[out] = (uint8_t)value;
            else
                memcpy(room + out * sizeof value, &value, sizeof value);
        }
    }
    return room;
}
