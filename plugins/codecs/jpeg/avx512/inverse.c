/* From a quad's coefficients to its samples: down the columns, and then along the rows.
 *
 * libjpeg-turbo's SIMD code saturates where its C code wraps, so only samples within HEADROOM of
 * the levels count. Every value on the way to those fits 16 bits. One that does not is held at its
 * limit here, which still throws some sample far beyond. */
#include "cosines.h"
#include "strip.h"

enum {
    HEADROOM = 384, /* below level 0, and above 255 */
    SPAN = 256 + 2 * HEADROOM,
    SECOND_SHIFT = 18,
};

/* Of each frequency within a row, so that those of one `dot` lie side by side. */
static const uint8_t columns[DCTSIZE] = {0, 4, 2, 5, 1, 6, 3, 7};

/* The samples of two rows come as 0, 1, 2, 3, 7, 6, 5, 4, a block of each row in turn. */
#define UNMIRRORED(i) ((i) % 32 / 8 * 16 + (i) / 32 * 8 + ((i) % 8 < 4 ? (i) % 8 : 11 - (i) % 8))
static const bytes unmirrored = {TIMES_64(UNMIRRORED)};

void inverse_places(uint8_t places[DCTSIZE2])
{
    for (size_t k = 0; k < DCTSIZE2; k++)
        places[k] = (uint8_t)(zigzag[k] / DCTSIZE * QUAD_WIDTH + columns[zigzag[k] % DCTSIZE]);
}

bool inverse_takes(const JQUANT_TBL *table)
{
    for (size_t i = 0; i < DCTSIZE2; i++)
        if (!table->quantval[i] || table->quantval[i] > INT16_MAX / 2)
            return false;
    return true;
}

void dequantizer_make(dequantizer *self, const JQUANT_TBL *table)
{
    for (size_t i = 0; i < DCTSIZE2; i++) {
        int16_t step = (int16_t)table->quantval[i], limit = (int16_t)(INT16_MAX / step);
        for (size_t x = columns[i % DCTSIZE]; x < QUAD_WIDTH; x += DCTSIZE) {
            self->steps.rows[i / DCTSIZE][x] = step;
            self->limits.rows[i / DCTSIZE][x] = limit;
        }
    }
}

INLINE shorts dequantize(shorts values, shorts steps, shorts limits)
{
    __m512i held = _mm512_min_epi16((__m512i)values, (__m512i)limits);
    return (shorts)_mm512_max_epi16(held, (__m512i)-limits) * steps;
}

INLINE void inverse_columns(shorts v[DCTSIZE])
{
    ints made[DCTSIZE][2];
    UNROLLED
    for (int half = 0; half < 2; half++) {
        shorts flat = zip(v[0], v[4], half), even = zip(v[2], v[6], half);
        shorts front = zip(v[1], v[3], half), back = zip(v[5], v[7], half);
        ints half_up = all(1 << (FIRST_SHIFT - 1));
        ints levels[2] = {dot(half_up, flat, all(PAIR(ONE, ONE))),
                          dot(half_up, flat, all(PAIR(ONE, -ONE)))};
        UNROLLED
        for (int y = 0; y < 4; y++) {
            int ring = y == 1 || y == 2;
            ints mean = dot(levels[ring], even, all(even_pair(ring, y < 2 ? 1 : -1)));
            ints odd = turn_odd(all(0), front, back, y);
            made[y][half] = (mean + odd) >> FIRST_SHIFT;
            made[7 - y][half] = (mean - odd) >> FIRST_SHIFT;
        }
    }
    UNROLLED
    for (int y = 0; y < DCTSIZE; y++)
        v[y] = unzip(made[y][0], made[y][1]);
}

/* Levels with HEADROOM added. */
INLINE shorts inverse_row(shorts row)
{
    shorts flat = (shorts)_mm512_shuffle_epi32((__m512i)row, _MM_PERM_AAAA);
    shorts even = (shorts)_mm512_shuffle_epi32((__m512i)row, _MM_PERM_BBBB);
    shorts front = (shorts)_mm512_shuffle_epi32((__m512i)row, _MM_PERM_CCCC);
    shorts back = (shorts)_mm512_shuffle_epi32((__m512i)row, _MM_PERM_DDDD);
    ints mean = dot(all((SPAN + 1) << (SECOND_SHIFT - 1)), flat,
                    by_fours(PAIR(ONE, ONE), PAIR(ONE, -ONE), PAIR(ONE, -ONE), PAIR(ONE, ONE)));
    mean = dot(mean, even,
               by_fours(even_pair(0, 1), even_pair(1, 1), even_pair(1, -1), even_pair(0, -1)));
    ints odd = turn_odd_within(all(0), front, back);
    return unzip((mean + odd) >> SECOND_SHIFT, (mean - odd) >> SECOND_SHIFT);
}

bool inverse_quad(quad *coefficients, const dequantizer *table, uint8_t *to, size_t pitch)
{
    shorts v[DCTSIZE], seen = {0};
    UNROLLED
    for (int y = 0; y < DCTSIZE; y++) {
        v[y] = dequantize(coefficients->rows[y], table->steps.rows[y], table->limits.rows[y]);
        coefficients->rows[y] = (shorts){0};
    }
    inverse_columns(v);
    UNROLLED
    for (int y = 0; y < DCTSIZE; y += 2, to += 2 * pitch) {
        shorts upper = inverse_row(v[y]), lower = inverse_row(v[y + 1]);
        seen |= upper | lower;
        __m512i levels = (__m512i)pick(to_levels(upper - HEADROOM, lower - HEADROOM), unmirrored);
        _mm256_storeu_si256((void *)to, _mm512_castsi512_si256(levels));
        _mm256_storeu_si256((void *)(to + pitch), _mm512_extracti64x4_epi64(levels, 1));
    }
    return !_mm512_test_epi16_mask((__m512i)seen, _mm512_set1_epi16(-SPAN));
}
