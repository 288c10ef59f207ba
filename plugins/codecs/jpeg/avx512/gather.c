/* From pixels to planes, with libjpeg's colour conversion and subsampling. */
#include "strip.h"

enum {
    STEP = 16,        /* pixels */
    AHEAD = 12 << 10, /* bytes; by itself a processor fetches them too late */
};

/* Red, green, green and blue of each pixel. */
#define SPREAD(i) ((i) / 4 * 3 + ((i) % 4 + 1) / 2)
static const bytes spread = {TIMES_64(SPREAD)};

#define THIRD_BYTES(i) ((i) % 16 * 4 + 2)
static const bytes third_bytes = {TIMES_64(THIRD_BYTES)};

/* Blue to the first quarter and red to the second, from every pixel or every other. */
#define PARTED(i) ((i) % 16 * 4 + (i) / 16 % 2 * 2)
#define PARTED_WIDE(i) ((i) % 8 * 8 + (i) / 16 % 2 * 2)
static const bytes parted[2] = {{TIMES_64(PARTED)}, {TIMES_64(PARTED_WIDE)}};

INLINE bytes load_pixels(const uint8_t *from, size_t count)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie beyond the picture
    _mm_prefetch((const void *)((uintptr_t)from + AHEAD), _MM_HINT_T1);
    __m512i indexes = (__m512i)spread;
    if (count < STEP)
        indexes = _mm512_min_epu8(indexes, (__m512i)all(((ints)spread)[count - 1]));
    return pick((bytes)_mm512_maskz_loadu_epi8(first(3 * count), from), (bytes)indexes);
}

/* Stores the luma, and gives each pixel's blue and red chroma as a pair. The weights of each add up
 * to one or to zero, so that two differences from green do for three products. They have 16 bits of
 * fraction, and a level is the third byte of its sum. */
INLINE ushorts convert(bytes pixels, uint8_t *luma)
{
    shorts lacks = weigh(pixels, -1, 1); /* G - R, and B - G */
    ints green = ((ints)pixels & 0xff0000) | 0x8000, neutral = all(0x807fff);
    STORE_16(luma, pick((bytes)dot(green, lacks, all(PAIR(-19595, 7471))), third_bytes), 0);
    /* A weight of +32768 does not fit, so blue is worked out as its complement. */
    uints blue = ~(uints)dot(~neutral, lacks, all(PAIR(-11059, -32768)));
    ints red = dot(neutral, lacks, all(PAIR(-32768, -5329)));
    return (ushorts)_mm512_mask_blend_epi16(0xaaaaaaaa, (__m512i)(blue >> 16), (__m512i)red);
}

typedef struct targets {
    uint8_t *lumas[2], *blue, *red;
} targets;

/* Ties go down and up by turns where columns are averaged. */
INLINE void gather_step(const targets *to, const uint8_t *const rows[2], size_t x, size_t count,
                        bool wide, bool tall)
{
    ushorts sums = convert(load_pixels(rows[0] + 3 * x, count), to->lumas[0] + x);
    if (tall)
        sums += convert(load_pixels(rows[1] + 3 * x, count), to->lumas[1] + x);
    if (wide)
        sums += (ushorts)((longs)sums >> 32);
    int32_t even = PAIR(tall, tall), odd = PAIR(tall + wide, tall + wide);
    sums = (sums + (ushorts)by_fours(even, even, odd, odd)) >> (wide + tall);
    bytes chroma = pick((bytes)sums, parted[wide]);
    STORE_16(to->blue + (x >> wide), chroma, 0);
    STORE_16(to->red + (x >> wide), chroma, 1);
}

INLINE void gather_as(targets to, const uint8_t *const rows[2], size_t width, bool wide, bool tall)
{
    const uint8_t *const from[2] = {rows[0], rows[1]}; /* which no store can change */
    size_t x = 0;
    for (; width - x >= STEP; x += STEP)
        gather_step(&to, from, x, STEP, wide, tall);
    if (x < width)
        gather_step(&to, from, x, width - x, wide, tall);
}

void gather_rows(const strip *strip, uint32_t y, const uint8_t *const rows[2], uint32_t width)
{
    const plane *planes = strip->planes;
    if (strip->plane_count == 1) {
        memset(mempcpy(plane_row(planes, y), rows[0], width), rows[0][width - 1], DCTSIZE);
        return;
    }
    targets to = {{plane_row(planes, y), plane_row(planes, y + 1)},
                  plane_row(planes + 1, y >> strip->tall),
                  plane_row(planes + 2, y >> strip->tall)};
    if (strip->wide && strip->tall) /* the usual case gets a loop of its own */
        gather_as(to, rows, width, true, true);
    else
        gather_as(to, rows, width, strip->wide, strip->tall);
}
