/* Rows of any channels and sample type, in the form that a format can hold. */
#include "picture.h"

/* Called with constant sample types, so that no test or division is left in the loops. */
#define SPECIALISED static inline __attribute__((always_inline))

enum {
    AT_ONCE = 16 /* samples; compilers use vectors for a loop of fixed length */
};

/* Float is brought to a scale of 0 to `white`. */
SPECIALISED uint32_t read_level(const uint8_t *row, size_t index, weir_sample from, uint32_t white)
{
    float real;
    if (from != WEIR_F32)
        return level_at(row, index, from);
    memcpy(&real, row + index * sizeof real, sizeof real);
    double level = (double)real * white + 0.5;
    level = level > 0 ? level : 0;
    return (uint32_t)(int32_t)(level < white ? level : white);
}

SPECIALISED void narrow_one(const uint8_t *row, size_t index, weir_sample from, weir_sample to,
                            uint8_t *room)
{
    uint32_t level = read_level(row, index, from, white_of(to));
    set_level(room, index, to, from == WEIR_U16 ? (level + 128) / 257 : level);
}

SPECIALISED void narrow(const uint8_t *restrict row, size_t count, weir_sample from, weir_sample to,
                        uint8_t *restrict room)
{
    size_t done = 0;
    for (; done + AT_ONCE <= count; done += AT_ONCE)
        for (size_t i = 0; i < AT_ONCE; i++)
            narrow_one(row, done + i, from, to, room);
    for (; done < count; done++)
        narrow_one(row, done, from, to, room);
}

/* To 8 bits, with gray made RGB or alpha taken away, or both. */
SPECIALISED void rearrange(const uint8_t *restrict row, size_t width, size_t had, weir_sample from,
                           size_t wanted, const uint8_t *background, uint8_t *restrict room)
{
    uint64_t white = white_of(from), divisor = white * white / UINT8_MAX;
    bool flatten = had % 2 == 0 && wanted % 2 == 1;
    size_t colors = wanted < 3 ? 1 : 3, step = had < 3 ? 0 : 1;
    for (size_t first = 0; first < width * had; first += had, room += wanted) {
        uint64_t alpha = had % 2 ? white : read_level(row, first + had - 1, from, white);
        uint64_t cover = flatten ? alpha : white, behind = (white - cover) * (white / UINT8_MAX);
#pragma GCC unroll 3
        for (size_t c = 0; c < colors; c++) {
            uint64_t sum = read_level(row, first + c * step, from, white) * cover;
            room[c] = (uint8_t)((sum + behind * background[c] + divisor / 2) / divisor);
        }
        if (wanted > colors)
            room[colors] = (uint8_t)((alpha * white + divisor / 2) / divisor);
    }
}

SPECIALISED void convert(const uint8_t *row, const weir_shape *shape, weir_sample from,
                         const weir_shape *wanted, const uint8_t *background, uint8_t *room)
{
    size_t count = (size_t)shape->width * shape->channels;
    if (shape->channels == 4 && wanted->channels == 3)
        rearrange(row, shape->width, 4, from, 3, background, room);
    else if (shape->channels != wanted->channels)
        rearrange(row, shape->width, shape->channels, from, wanted->channels, background, room);
    else if (wanted->sample == WEIR_U8)
        narrow(row, count, from, WEIR_U8, room);
    else
        narrow(row, count, from, WEIR_U16, room);
}

const uint8_t *row_as(const weir_item *image, uint32_t y, const weir_shape *wanted,
                      const uint8_t background[3], uint8_t *room)
{
    const weir_shape *shape = weir_item_shape(image);
    const uint8_t *row = (const uint8_t *)weir_item_data(image) + y * weir_shape_stride(shape);
    if (shape->channels == wanted->channels && shape->sample == wanted->sample)
        return row;
    if (shape->sample == WEIR_U8)
        convert(row, shape, WEIR_U8, wanted, background, room);
    else if (shape->sample == WEIR_U16)
        convert(row, shape, WEIR_U16, wanted, background, room);
    else
        convert(row, shape, WEIR_F32, wanted, background, room);
    return room;
}
