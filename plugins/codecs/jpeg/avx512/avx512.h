/* The common kinds of JPEG in AVX-512, with libjpeg's results. libjpeg still reads and writes the
 * headers, and lends its memory and its way of failing. */
#ifndef CODECS_JPEG_AVX512_H
#define CODECS_JPEG_AVX512_H

#include "../jpeg.h"

/* The rest of this folder is compiled for these features, and may not be called without them. Where
 * it is left out of the build, its calls are dead code. */
#ifdef HAVE_AVX512
#define HAS_AVX512() \
    (__builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vbmi") && \
     __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") && \
     __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512cd") && \
     __builtin_cpu_supports("bmi2"))
#else
#define HAS_AVX512() false
#endif

/* decode.c. Both come after entropy_take_over. */
bool avx512_can_decode(const struct jpeg_decompress_struct *jpeg);
/* Fills in at least `part` of the stored picture. Gives up as the entropy decoder does. */
void avx512_decode(j_decompress_ptr jpeg, weir_region part, int orientation,
                   const weir_shape *upright, uint8_t *pixels);

/* encode.c. Adds the scan and the end marker to a baseline header with the standard tables. */
void avx512_encode(j_compress_ptr jpeg, const weir_item *image, const uint8_t background[3],
                   output *file);

#endif
