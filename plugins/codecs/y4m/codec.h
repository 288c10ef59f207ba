/* What the files of the Y4M codec share. The format names no matrix; like FFmpeg, this takes it for
 * that of BT.601. */
#ifndef Y4M_CODEC_H
#define Y4M_CODEC_H

#include "../../common/y4m.h"
#include "../common/picture.h"

#define Y4M_HEADER "y4m.header" /* an attachment: the line that the image came with */

#define RED_SHARE 0.299f /* of luma */
#define BLUE_SHARE 0.114f
#define GREEN_SHARE (1 - RED_SHARE - BLUE_SHARE)

/* SSE2 has no shuffle for packed RGB. AVX2 fuses no operations, so both forms give the same bytes.
 */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define ALSO_FOR_AVX2 __attribute__((flatten, target_clones("avx2", "default")))
#else
#define ALSO_FOR_AVX2
#endif

/* The levels of black and of no colour, and the steps that each kind of sample spans. */
typedef struct levels {
    float black, neutral, luma_steps, color_steps;
} levels;

static inline levels levels_of(const y4m_header *header)
{
    float unit = (float)(1 << (header->bits - 8)), all = 256 * unit - 1;
    return header->full_range ? (levels){0, 128 * unit, all, all}
                              : (levels){16 * unit, 128 * unit, 219 * unit, 224 * unit};
}

/* The nearest from 0 to `most`. */
static inline int32_t nearest_level(float level, float most)
{
    level = level > 0 ? level : 0;
    return (int32_t)((level < most ? level : most) + 0.5f);
}

weir_status y4m_probe(const weir_item *file, const weir_decoding *settings, weir_header *header,
                      weir_error *error);
weir_status y4m_decode(const weir_item *file, const weir_decoding *settings, weir_item *image,
                       void *pixels, weir_error *error);
weir_status y4m_encode(const weir_item *image, const weir_encoding *settings, weir_item *file,
                       weir_error *error);

#endif
