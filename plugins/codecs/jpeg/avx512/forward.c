/* From a quad's samples to its quantized coefficients: along the rows, and then down the columns.
 */
#include "cosines.h"
#include "strip.h"

enum {
    SECOND_SHIFT = 15, /* leaves the results eight times too large */
};

/* A block's samples 0, 7, 1 and 6 four times over, and then likewise 2, 5, 3 and 4. */
#define MIRRORED(i, from) \
    ((i) / 16 * 8 + ((i) % 2 ? 7 - (from) - (i) / 2 % 2 : (from) + (i) / 2 % 2))
#define OUTER(i) MIRRORED(i, 0)
#define INNER(i) MIRRORED(i, 2)
static const bytes mirrored[2] = {{TIMES_64(OUTER)}, {TIMES_64(INNER)}};

/* The reciprocals have 16 significant bits and are rounded up, which is exact below 2^15. */
void quantizer_make(quantizer *self, const JQUANT_TBL *table)
{
    for (size_t i = 0; i < DCTSIZE2; i++) {
        uint32_t divisor = 8U * table->quantval[i], shift = 31 - _lzcnt_u32(divisor - 1);
        uint32_t reciprocal = howmany(1U << (16 + shift), divisor);
        for (size_t x = i % DCTSIZE; x < QUAD_WIDTH; x += DCTSIZE) {
            self->halves[i / DCTSIZE][x] = (uint16_t)(divisor / 2);
            self->reciprocals[i / DCTSIZE][x] = (uint16_t)reciprocal;
            self->shifts[i / DCTSIZE][x] = (uint16_t)shift;
        }
    }
}

INLINE shorts forward_row(const uint8_t *from)
{
    bytes outer = pick(load_32(from), mirrored[0]), inner = pick(load_32(from), mirrored[1]);
    int32_t half_up = 1 << (FIRST_SHIFT - 1);
    int32_t a = even_turn[0][0], b = even_turn[0][1], c = even_turn[1][1];
    ints even = by_fours(half_up - DCTSIZE * CENTERJSAMPLE * ONE, half_up, half_up, half_up);
    even = dot(even, weigh(outer, 1, 1),
               by_fours(PAIR(ONE, ONE), PAIR(a, b), PAIR(ONE, -ONE), PAIR(b, c)));
    even = dot(even, weigh(inner, 1, 1),
               by_fours(PAIR(ONE, ONE), PAIR(-b, -a), PAIR(-ONE, ONE), PAIR(-c, -b)));
    ints odd = turn_odd_within(all(half_up), weigh(outer, 1, -1), weigh(inner, 1, -1));
    return (shorts)_mm512_mask_blend_epi16(0xaaaaaaaa, (__m512i)(even >> FIRST_SHIFT),
                                           (__m512i)((uints)odd << (16 - FIRST_SHIFT)));
}

INLINE void forward_columns(shorts v[DCTSIZE])
{
    shorts sums[4], differences[4];
    UNROLLED
    for (int y = 0; y < 4; y++) {
        sums[y] = v[y] + v[7 - y];
        differences[y] = v[y] - v[7 - y];
    }
    shorts outer = sums[0] + sums[3] + 2, inner = sums[1] + sums[2];
    v[0] = (outer + inner) >> 2;
    v[4] = (outer - inner) >> 2;

    ints half_up = all(1 << (SECOND_SHIFT - 1)), made[DCTSIZE][2];
    UNROLLED
    for (int half = 0; half < 2; half++) {
        shorts even = zip(sums[0] - sums[3], sums[1] - sums[2], half);
        made[2][half] = dot(half_up, even, all(even_pair(0, 1)));
        made[6][half] = dot(half_up, even, all(even_pair(1, 1)));
        UNROLLED
        for (int y = 0; y < 4; y++)
            made[2 * y + 1][half] = turn_odd(half_up, zip(differences[0], differences[1], half),
                                             zip(differences[2], differences[3], half), y);
    }
    UNROLLED
    for (int y = 0; y < DCTSIZE; y++)
        if (y % 4)
            v[y] = unzip(made[y][0] >> SECOND_SHIFT, made[y][1] >> SECOND_SHIFT);
}

/* To the nearest, and a tie away from zero. */
INLINE __m512i quantize(shorts values, const quantizer *table, int y)
{
    ushorts size = (ushorts)_mm512_abs_epi16((__m512i)values) + table->halves[y];
    __m512i steps = _mm512_mulhi_epu16((__m512i)size, (__m512i)table->reciprocals[y]);
    steps = _mm512_srlv_epi16(steps, (__m512i)table->shifts[y]);
    __mmask32 negative = _mm512_movepi16_mask((__m512i)values);
    return _mm512_mask_sub_epi16(steps, negative, _mm512_setzero_si512(), steps);
}

void forward_quad(const uint8_t *from, size_t pitch, const quantizer *table, block blocks[QUAD])
{
    shorts v[DCTSIZE];
    UNROLLED
    for (int y = 0; y < DCTSIZE; y++)
        v[y] = forward_row(from + y * pitch);
    forward_columns(v);
    UNROLLED
    for (int y = 0; y < DCTSIZE; y++) {
        __m512i row = quantize(v[y], table, y);
        STORE_16((JCOEF *)&blocks[0] + y * DCTSIZE, row, 0);
        STORE_16((JCOEF *)&blocks[1] + y * DCTSIZE, row, 1);
        STORE_16((JCOEF *)&blocks[2] + y * DCTSIZE, row, 2);
        STORE_16((JCOEF *)&blocks[3] + y * DCTSIZE, row, 3);
    }
}
