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

/* Of samples 0 and 1, or 2 and 3. */
INLINE int32_t weights(int frequency, int pair)
{
    return PAIR(cosine(DCTSIZE, 2 * pair, frequency), cosine(DCTSIZE, 2 * pair + 1, frequency));
}

/* For every other frequency from `from`. */
INLINE ints weights_by_turns(int from, int pair)
{
    return by_fours(weights(from, pair), weights(from + 2, pair), weights(from + 4, pair),
                    weights(from + 6, pair));
}

INLINE shorts forward_row(const uint8_t *from)
{
    ints odd = all(1 << (FIRST_SHIFT - 1));
    ints even = odd - by_fours(DCTSIZE * CENTERJSAMPLE * cosine(DCTSIZE, 0, 0), 0, 0, 0);
    UNROLLED
    for (int pair = 0; pair < 2; pair++) {
        bytes samples = pick(load_32(from), mirrored[pair]);
        even = dot(even, weigh(samples, 1, 1), weights_by_turns(0, pair));
        odd = dot(odd, weigh(samples, 1, -1), weights_by_turns(1, pair));
    }
    return (shorts)_mm512_mask_blend_epi16(0xaaaaaaaa, (__m512i)(even >> FIRST_SHIFT),
                                           (__m512i)((uints)odd << (16 - FIRST_SHIFT)));
}

INLINE ints column_half(const shorts from[4], int frequency, int half)
{
    ints sum = all(1 << (SECOND_SHIFT - 1));
    sum = dot(sum, zip(from[0], from[1], half), all(weights(frequency, 0)));
    return dot(sum, zip(from[2], from[3], half), all(weights(frequency, 1))) >> SECOND_SHIFT;
}

INLINE void forward_columns(shorts v[DCTSIZE])
{
    shorts sums[4], differences[4];
    UNROLLED
    for (int y = 0; y < 4; y++) {
        sums[y] = v[y] + v[7 - y];
        differences[y] = v[y] - v[7 - y];
    }
    UNROLLED
    for (int y = 0; y < DCTSIZE; y++) {
        const shorts *from = y % 2 ? differences : sums;
        if (y % 4)
            v[y] = unzip(column_half(from, y, 0), column_half(from, y, 1));
    }
    /* The other two have weights of one, and need no more than 16 bits. */
    shorts outer = sums[0] + sums[3] + 2, inner = sums[1] + sums[2];
    v[0] = (outer + inner) >> 2;
    v[4] = (outer - inner) >> 2;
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
