/* From planes to a row of pixels, with libjpeg's fancy upsampling and its colour conversion. */
#include "strip.h"

enum {
    STEP = 32, /* pixels */
};

/* For each pixel its nearest sample of chroma and the next nearest, from one before the first. */
#define DOUBLED(i) (1 + (i) / 4 + ((i) % 2 ? (i) / 2 % 2 * 2 - 1 : 0))
#define SINGLE(i) (1 + (i) / 2)
static const bytes neighbours[2] = {{TIMES_64(SINGLE)}, {TIMES_64(DOUBLED)}};

/* From to_levels of red and green, and of blue. */
#define INTERLEAVED(i) ((i) / 24 * 16 + (i) / 3 % 8 + ((i) % 3 == 2 ? 64 : (i) % 3 * 8))
#define INTERLEAVED_REST(i) INTERLEAVED(64 + (i) % 32)
static const bytes interleaved[2] = {{TIMES_64(INTERLEAVED)}, {TIMES_64(INTERLEAVED_REST)}};

typedef struct chroma_rows {
    const uint8_t *near, *far;
} chroma_rows;

/* A doubled sample is three parts the nearest and one part the next, in each direction. */
INLINE shorts upsample(chroma_rows rows, size_t x, bytes indexes, shorts bias)
{
    bytes near = pick((bytes)_mm512_loadu_si512(rows.near + x - 1), indexes);
    bytes far = pick((bytes)_mm512_loadu_si512(rows.far + x - 1), indexes);
    return (weigh(near, 9, 3) + weigh(far, 3, 1) + bias) >> 4;
}

/* Ties go up and down by turns. It also centres the chroma on zero. */
static shorts bias_of(const strip *strip, uint32_t y)
{
    int left = !strip->wide ? 4 + 4 * (int)(y % 2) : strip->tall ? 8 : 4;
    int right = !strip->wide ? left : strip->tall ? 7 : 8;
    return (shorts)all(PAIR(left, right)) - 16 * CENTERJSAMPLE;
}

/* To the nearest, by a factor with 15 bits of fraction. */
INLINE shorts scale(shorts values, int16_t factor)
{
    return (shorts)_mm512_mulhrs_epi16((__m512i)values, _mm512_set1_epi16(factor));
}

INLINE ints greenness(shorts blue, shorts red, int half)
{
    return dot(all(1 << 14), zip(blue, red, half), all(PAIR(-11277, -23401))) >> 15;
}

/* libjpeg's factors have 16 bits of fraction. These give the same for each of the 256 values. */
INLINE void store_pixels(uint8_t *to, size_t count, shorts luma, shorts blue, shorts red)
{
    shorts r = luma + red + scale(red, 13173);
    shorts g = luma + unzip(greenness(blue, red, 0), greenness(blue, red, 1));
    shorts b = luma + blue + blue + scale(blue, -7471);
    bytes red_green = to_levels(r, g), blues = to_levels(b, b);
    __m512i front = (__m512i)pick_from_two(red_green, blues, interleaved[0]);
    __m512i back = (__m512i)pick_from_two(red_green, blues, interleaved[1]);
    _mm512_mask_storeu_epi8(to, first(3 * count), front);
    if (3 * count > sizeof front)
        _mm256_mask_storeu_epi8(to + sizeof front, (uint32_t)first(3 * count - sizeof front),
                                _mm512_castsi512_si256(back));
}

void paint_row(const strip *strip, uint32_t y, uint32_t last_chroma, uint32_t left, uint32_t right,
               uint8_t *to)
{
    const plane *planes = strip->planes;
    const uint8_t *lumas = plane_row(planes, y);
    if (strip->plane_count == 1) {
        memcpy(to + left, lumas + left, right - left);
        return;
    }
    uint32_t near = y >> strip->tall, wide = strip->wide;
    uint32_t far = !strip->tall ? near : y % 2 ? MIN(near + 1, last_chroma) : MAX(near, 1) - 1;
    chroma_rows blues = {plane_row(planes + 1, near), plane_row(planes + 1, far)};
    chroma_rows reds = {plane_row(planes + 2, near), plane_row(planes + 2, far)};
    bytes indexes = neighbours[wide];
    shorts bias = bias_of(strip, y);
    for (size_t x = left; x < right; x += STEP) {
        shorts luma = (shorts)_mm512_cvtepu8_epi16(_mm256_loadu_si256((const void *)(lumas + x)));
        shorts blue = upsample(blues, x >> wide, indexes, bias);
        shorts red = upsample(reds, x >> wide, indexes, bias);
        if (right - x >= STEP)
            store_pixels(to + 3 * x, STEP, luma, blue, red);
        else
            store_pixels(to + 3 * x, right - x, luma, blue, red);
    }
}
