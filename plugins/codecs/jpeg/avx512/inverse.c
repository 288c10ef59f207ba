/* From a quad's coefficients to its samples: down the columns, and then along the rows.
 *
 * libjpeg-turbo's SIMD code saturates where its C code wraps. Neither happens while coefficients
 * and samples are within these limits. A value that saturates between the passes here still throws
 * some sample far beyond them. */
#include "cosines.h"
#include "strip.h"

enum {
    LARGEST = 1300, /* coefficient; a picture's are within 1024, give or take half a step */
    HEADROOM = 384, /* below level 0, and above 255 */
    SPAN = 256 + 2 * HEADROOM,
    SECOND_SHIFT = 18,
};

/* The order of a row's frequencies, in pairs that go into one `dot`. */
static const uint8_t frequencies[DCTSIZE] = {0, 4, 2, 6, 1, 3, 5, 7};

/* Where each of 32 samples is, and then of 32 in the next row. The rows come a block of each in
 * turn, and a block has its second half mirrored, from its fifth place on. */
#define WITHIN(x, side) ((x) < (side) / 2 ? (x) : 3 + (side) - (x))
#define FIND(i, side) ((i) / (side) % QUAD * 16 + (i) / 32 * 8 + WITHIN((i) % (side), side))
#define FIND_2(i) FIND(i, 2)
#define FIND_4(i) FIND(i, 4)
#define FIND_8(i) FIND(i, 8)
static const bytes orders[3] = {{TIMES_64(FIND_2)}, {TIMES_64(FIND_4)}, {TIMES_64(FIND_8)}};

void inverse_places(uint8_t places[DCTSIZE2])
{
    uint8_t columns[DCTSIZE];
    for (size_t x = 0; x < DCTSIZE; x++)
        columns[frequencies[x]] = (uint8_t)x;
    for (size_t k = 0; k < DCTSIZE2; k++)
        places[k] = (uint8_t)(zigzag[k] / DCTSIZE * QUAD_WIDTH + columns[zigzag[k] % DCTSIZE]);
}

void dequantizer_make(dequantizer *self, const JQUANT_TBL *table)
{
    for (size_t i = 0; i < DCTSIZE2; i++) {
        size_t y = i / DCTSIZE;
        uint16_t step = table->quantval[y * DCTSIZE + frequencies[i % DCTSIZE]];
        for (size_t x = i % DCTSIZE; x < QUAD_WIDTH; x += DCTSIZE) {
            self->steps[y][x] = step;
            self->limits[y][x] = LARGEST / MAX(step, 1);
        }
    }
}

INLINE int32_t weights(int side, int sample, int pair)
{
    return PAIR(cosine(side, sample, frequencies[2 * pair]),
                cosine(side, sample, frequencies[2 * pair + 1]));
}

typedef struct mirrored {
    ints first, last;
} mirrored;

/* Samples and their mirror images, from the four pairs of frequencies, with `offset` added. */
INLINE mirrored transform(const shorts pairs[4], const ints weights[4], int side, int shift,
                          int offset)
{
    shift += __builtin_ctz(DCTSIZE / side); /* the weights for a smaller side are larger */
    ints even = dot(all((2 * offset + 1) << (shift - 1)), pairs[0], weights[0]);
    /* A side of 2 has no use for the second pair, and its halved first weight counts twice. */
    even = side == 2 ? dot(even, pairs[0], weights[0]) : dot(even, pairs[1], weights[1]);
    /* Unsigned, since it may wrap in a block that is beyond the limits. */
    uints odd = (uints)dot(dot(all(0), pairs[2], weights[2]), pairs[3], weights[3]);
    return (mirrored){(ints)((uints)even + odd) >> shift, (ints)((uints)even - odd) >> shift};
}

INLINE void inverse_columns(shorts v[DCTSIZE], int side)
{
    shorts pairs[2][4];
    UNROLLED
    for (int i = 0; i < DCTSIZE; i++)
        pairs[i % 2][i / 2] = zip(v[frequencies[i & ~1]], v[frequencies[i | 1]], i % 2);
    UNROLLED
    for (int y = 0; y < side / 2; y++) {
        ints own[4];
        UNROLLED
        for (int pair = 0; pair < 4; pair++)
            own[pair] = all(weights(side, y, pair));
        mirrored low = transform(pairs[0], own, side, FIRST_SHIFT, 0);
        mirrored high = transform(pairs[1], own, side, FIRST_SHIFT, 0);
        v[y] = unzip(low.first, high.first);
        v[side - 1 - y] = unzip(low.last, high.last);
    }
}

/* Levels with HEADROOM added. */
INLINE shorts inverse_row(shorts row, int side)
{
    shorts pairs[4] = {(shorts)_mm512_shuffle_epi32((__m512i)row, _MM_PERM_AAAA),
                       (shorts)_mm512_shuffle_epi32((__m512i)row, _MM_PERM_BBBB),
                       (shorts)_mm512_shuffle_epi32((__m512i)row, _MM_PERM_CCCC),
                       (shorts)_mm512_shuffle_epi32((__m512i)row, _MM_PERM_DDDD)};
    ints each[4];
    UNROLLED
    for (int pair = 0; pair < 4; pair++)
        each[pair] = by_fours(weights(side, 0, pair), weights(side, 1, pair),
                              weights(side, 2, pair), weights(side, 3, pair));
    mirrored made = transform(pairs, each, side, SECOND_SHIFT, CENTERJSAMPLE + HEADROOM);
    return unzip(made.first, made.last);
}

INLINE bool inverse_to(int side, quad *coefficients, const dequantizer *table, uint8_t *to,
                       size_t pitch)
{
    shorts v[DCTSIZE], excess = {0};
    UNROLLED
    for (int y = 0; y < DCTSIZE; y++) {
        __m512i size = _mm512_abs_epi16((__m512i)coefficients->rows[y]);
        excess |= (shorts)_mm512_subs_epu16(size, (__m512i)table->limits[y]);
        v[y] = (shorts)((ushorts)coefficients->rows[y] * table->steps[y]);
        coefficients->rows[y] = (shorts){0};
    }
    inverse_columns(v, side);
    UNROLLED
    for (int y = 0; y < side; y += 2, to += 2 * pitch) {
        ushorts upper = (ushorts)inverse_row(v[y], side),
                lower = (ushorts)inverse_row(v[y + 1], side);
        excess |= (shorts)(upper | lower) & -SPAN;
        bytes levels = to_levels((shorts)(upper - HEADROOM), (shorts)(lower - HEADROOM));
        __m512i rows = (__m512i)pick(levels, orders[side / 4]);
        _mm256_storeu_si256((void *)to, _mm512_castsi512_si256(rows));
        _mm256_storeu_si256((void *)(to + pitch), _mm512_extracti64x4_epi64(rows, 1));
    }
    return !_mm512_test_epi16_mask((__m512i)excess, (__m512i)excess);
}

bool inverse_quad(quad *coefficients, const dequantizer *table, const plane *plane, uint8_t *to)
{
    return plane->side == 8   ? inverse_to(8, coefficients, table, to, plane->pitch)
           : plane->side == 4 ? inverse_to(4, coefficients, table, to, plane->pitch)
                              : inverse_to(2, coefficients, table, to, plane->pitch);
}
