/* From a TIFF's stored samples to gray or RGB with straight alpha. */
#include "../../common/half.h"
#include "codec.h"

static float stored_real(const uint8_t *row, size_t index, unsigned bits)
{
    float single;
    double wide;
    if (bits == 16)
        return half_to_float((uint16_t)level_at(row, index, WEIR_U16));
    if (bits == 32)
        return *(float *)memcpy(&single, row + index * sizeof single, sizeof single);
    return (float)*(double *)memcpy(&wide, row + index * sizeof wide, sizeof wide);
}

/* libtiff gives 16 bits in the host's order; other sizes are packed from the highest bit down. */
static uint32_t stored_level(const uint8_t *row, size_t index, unsigned bits)
{
    if (bits % 8 == 0)
        return level_at(row, index, bits == 8 ? WEIR_U8 : WEIR_U16);
    size_t end = index * bits % 8 + bits, size = (end + 7) / 8;
    return big_endian(row + index * bits / 8, size) >> (8 * size - end) & ((1U << bits) - 1);
}

static uint32_t rescale(uint32_t level, uint32_t from, uint32_t to)
{
    return from == to ? level : (level * to + from / 2) / from;
}

/* Interleaves the colours and alpha in the result's sample type. An index stays what it is. */
static void gather(const layout *self, const uint8_t *const *planes, uint32_t count, uint8_t *to)
{
    weir_sample sample = self->shape.sample;
    size_t kept = self->colors + (self->alpha > 0), step = self->planar ? 1 : self->samples;
    for (size_t c = 0; c < kept; c++) {
        size_t place = c < self->colors ? c : self->alpha, at = self->planar ? 0 : place;
        const uint8_t *row = planes[self->planar ? place : 0];
        bool inverted = c == 0 && self->photometric == PHOTOMETRIC_MINISWHITE;
        for (size_t x = 0; x < count && sample == WEIR_F32; x++, at += step) {
            float real = stored_real(row, at, self->bits);
            ((float *)to)[x * kept + c] = inverted ? 1 - real : real;
        }
        if (sample == WEIR_F32)
            continue;
        uint32_t top = (1U << self->bits) - 1, flip = inverted ? top : 0;
        uint32_t white = c == 0 && self->palette[0] ? top : white_of(sample);
        for (size_t x = 0; x < count; x++, at += step)
            set_level(to, x * kept + c, sample,
                      rescale(stored_level(row, at, self->bits) ^ flip, top, white));
    }
}

static void look_up(const layout *self, const uint8_t *from, uint32_t count, uint8_t *to)
{
    weir_sample sample = self->shape.sample;
    size_t alpha = self->alpha > 0;
    for (size_t x = 0, in = 0, out = 0; x < count; x++, in += 1 + alpha, out += 3 + alpha) {
        for (size_t c = 0; c < 3; c++) {
            uint32_t level = self->palette[c][level_at(from, in, sample)];
            /* Writers widen a byte by 256 or by 257, and the high byte undoes both. */
            set_level(to, out + c, sample,
                      self->palette_white > white_of(sample)
                          ? level >> 8
                          : rescale(level, self->palette_white, white_of(sample)));
        }
        if (alpha)
            set_level(to, out + 3, sample, level_at(from, in + 1, sample));
    }
}

static void divide_by_alpha(uint8_t *row, uint32_t count, size_t colors, weir_sample sample)
{
    float *reals = (float *)row;
    uint32_t white = white_of(sample);
    for (size_t x = 0, first = 0, last = colors; x < count;
         x++, first = last + 1, last += colors + 1) {
        for (size_t i = first; i < last; i++) {
            if (sample == WEIR_F32) {
                reals[i] = reals[last] > 0 ? reals[i] / reals[last] : 0;
                continue;
            }
            uint32_t alpha = level_at(row, last, sample), level = level_at(row, i, sample);
            set_level(row, i, sample, alpha ? rescale(MIN(level, alpha), alpha, white) : 0);
        }
    }
}

/* To the primaries of sRGB, with no curve. */
static void xyz_to_rgb(const float *xyz, uint32_t count, float *rgb)
{
    static const float weights[3][3] = {{3.240479F, -1.537150F, -0.498535F},
                                        {-0.969256F, 1.875991F, 0.041556F},
                                        {0.055648F, -0.204043F, 1.057311F}};
    for (; count--; xyz += 3)
        for (size_t c = 0; c < 3; c++)
            *rgb++ = weights[c][0] * xyz[0] + weights[c][1] * xyz[1] + weights[c][2] * xyz[2];
}

const uint8_t *samples_convert(const layout *self, const ink *ink, const uint8_t *const *planes,
                               uint32_t count, uint8_t *const rooms[2])
{
    weir_sample sample = self->shape.sample;
    const uint8_t *row = planes[0];
    if (self->planar || self->bits != 8 * weir_sample_size(sample) || self->premultiplied ||
        self->samples != self->colors + (self->alpha > 0) ||
        self->photometric == PHOTOMETRIC_MINISWHITE) {
        gather(self, planes, count, rooms[0]);
        row = rooms[0];
    }
    if (self->palette[0]) {
        look_up(self, row, count, rooms[1]);
        return rooms[1];
    }
    if (self->photometric == PHOTOMETRIC_LOGLUV) {
        xyz_to_rgb((const float *)row, count, (float *)rooms[1]);
        return rooms[1];
    }
    if (self->premultiplied)
        divide_by_alpha(rooms[0], count, self->colors, sample);
    if (self->photometric != PHOTOMETRIC_SEPARATED)
        return row;
    ink_to_rgb(ink, row, rooms[1], count);
    return rooms[1];
}
