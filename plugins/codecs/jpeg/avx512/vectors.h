/* Vectors of 512 bits, and those of their operations that C has no sign for. */
#ifndef CODECS_JPEG_AVX512_VECTORS_H
#define CODECS_JPEG_AVX512_VECTORS_H

#include <immintrin.h>
#include <stdint.h>

#define VECTOR __attribute__((vector_size(64), may_alias))
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

typedef uint8_t bytes VECTOR;
typedef int16_t shorts VECTOR;
typedef uint16_t ushorts VECTOR;
typedef int32_t ints VECTOR;
typedef uint32_t uints VECTOR;
typedef uint64_t longs VECTOR;

/* The elements f(0), f(1) and so on, for an initialiser. */
#define TIMES_4(f, i) f((i)), f((i) + 1), f((i) + 2), f((i) + 3)
#define TIMES_16(f, i) TIMES_4(f, i), TIMES_4(f, (i) + 4), TIMES_4(f, (i) + 8), TIMES_4(f, (i) + 12)
#define TIMES_64(f) TIMES_16(f, 0), TIMES_16(f, 16), TIMES_16(f, 32), TIMES_16(f, 48)

/* Two weights in the halves of an int. */
#define PAIR(low, high) ((int32_t)((uint32_t)(uint16_t)(high) << 16 | (uint16_t)(low)))

INLINE ints all(int32_t value)
{
    return (ints)_mm512_set1_epi32(value);
}

INLINE ints by_fours(int32_t a, int32_t b, int32_t c, int32_t d)
{
    return (ints)_mm512_setr4_epi32(a, b, c, d);
}

/* Of up to 64 elements. */
INLINE uint64_t first(size_t count)
{
    return _bzhi_u64(UINT64_MAX, (unsigned)(count < 64 ? count : 64));
}

INLINE bytes load_32(const uint8_t *from)
{
    return (bytes)_mm512_castsi256_si512(_mm256_loadu_si256((const void *)from));
}

/* Quarter `number` of the vector, which must be a constant. */
#define STORE_16(to, vector, number) \
    _mm_storeu_si128((void *)(to), _mm512_extracti32x4_epi32((__m512i)(vector), number))

INLINE bytes pick(bytes from, bytes indexes)
{
    return (bytes)_mm512_permutexvar_epi8((__m512i)indexes, (__m512i)from);
}

/* Indexes from 64 on are into the second. */
INLINE bytes pick_from_two(bytes low, bytes high, bytes indexes)
{
    return (bytes)_mm512_permutex2var_epi8((__m512i)low, (__m512i)indexes, (__m512i)high);
}

/* Each pair of bytes times two weights, added up. */
INLINE shorts weigh(bytes pairs, int8_t low, int8_t high)
{
    __m512i weights = _mm512_set1_epi16((int16_t)((uint8_t)high << 8 | (uint8_t)low));
    return (shorts)_mm512_maddubs_epi16((__m512i)pairs, weights);
}

/* Likewise for pairs of shorts, on top of a sum. */
INLINE ints dot(ints sum, shorts pairs, ints weights)
{
    return (ints)_mm512_dpwssd_epi32((__m512i)sum, (__m512i)pairs, (__m512i)weights);
}

/* Pairs of an element from each, for half of the elements. `unzip` puts results back in order. */
INLINE shorts zip(shorts a, shorts b, int half)
{
    return (shorts)(half ? _mm512_unpackhi_epi16((__m512i)a, (__m512i)b)
                         : _mm512_unpacklo_epi16((__m512i)a, (__m512i)b));
}

/* Saturates. */
INLINE shorts unzip(ints low, ints high)
{
    return (shorts)_mm512_packs_epi32((__m512i)low, (__m512i)high);
}

/* Clamped to 0 and 255. Each quarter has eight of `a` and then eight of `b`. */
INLINE bytes to_levels(shorts a, shorts b)
{
    return (bytes)_mm512_packus_epi16((__m512i)a, (__m512i)b);
}

#endif
