/* How a picture passes through the vectors, and the steps on its way.
 *
 * Its samples are kept only for a strip, which is a row of MCUs or two. The cosine transforms take
 * a quad: four blocks side by side, with a row of them all in each vector. Four MCUs, a stretch,
 * fill whole quads in every plane. */
#ifndef CODECS_JPEG_AVX512_STRIP_H
#define CODECS_JPEG_AVX512_STRIP_H

#include "avx512.h"
#include "vectors.h"

enum {
    QUAD = 4,
    QUAD_WIDTH = QUAD * DCTSIZE,
    MOST_PLANES = 3,
    MOST_SLOTS = 6, /* blocks in an MCU, and so quads in a stretch */
};

/* A row has a vector's room before it and after it. */
typedef struct plane {
    uint8_t *samples;
    size_t pitch;
    uint32_t rows;         /* that are kept: a power of two */
    uint32_t across, down; /* blocks in an MCU */
    uint32_t side;         /* of a block: DCTSIZE, unless the picture is reduced */
} plane;

/* Where a block lies within its stretch, in blocks. A quad has its first block's. */
typedef struct seat {
    uint8_t plane, x, y;
    uint8_t quad, lane; /* that a block is in */
} seat;

typedef struct strip {
    plane planes[MOST_PLANES];
    uint32_t plane_count, slots;
    uint32_t mcu_width, mcu_height;
    bool wide, tall; /* chroma is halved that way */
    seat quads[MOST_SLOTS];
    seat blocks[QUAD * MOST_SLOTS]; /* in the order of the stream */
} strip;

static inline uint8_t *plane_row(const plane *plane, uint32_t y)
{
    return plane->samples + (y & (plane->rows - 1)) * plane->pitch;
}

/* Where a quad's samples begin. Its rows follow each other. */
static inline uint8_t *quad_samples(const strip *strip, seat quad, uint32_t stretch,
                                    uint32_t mcu_row)
{
    const plane *plane = &strip->planes[quad.plane];
    return plane_row(plane, (mcu_row * plane->down + quad.y) * plane->side) +
           (stretch * plane->across * QUAD + quad.x) * plane->side;
}

/* strip.c. The samples last as long as the picture. */
void strip_open(strip *self, j_common_ptr jpeg, jpeg_component_info *const *components, int count,
                uint32_t mcus_across, uint32_t mcu_rows);

/* Decoding. */

/* Coefficients, each row in the order that the transform wants. */
typedef struct quad {
    shorts rows[DCTSIZE];
} quad;

typedef struct dequantizer {
    ushorts steps[DCTSIZE], limits[DCTSIZE];
} dequantizer;

/* inverse.c. Where a block's coefficients go, from its first, in the order of the stream. */
void inverse_places(uint8_t places[DCTSIZE2]);
void dequantizer_make(dequantizer *self, const JQUANT_TBL *table);
/* Leaves the quad zeroed. A row gets QUAD_WIDTH samples, even where fewer mean anything. False if
 * libjpeg might give others. */
bool inverse_quad(quad *coefficients, const dequantizer *table, const plane *plane, uint8_t *to);

/* paint.c. Pixels `left`, which is even, up to `right` of a row, at their place in `to`. Chroma
 * must have its edges repeated, and `last_chroma` is its last row. */
void paint_row(const strip *strip, uint32_t y, uint32_t last_chroma, uint32_t left, uint32_t right,
               uint8_t *to);

/* Encoding. */

typedef struct block {
    shorts halves[2];
} block;

typedef struct quantizer {
    ushorts halves[DCTSIZE], reciprocals[DCTSIZE], shifts[DCTSIZE];
} quantizer;

/* gather.c. Row `y` of pixels, and for tall MCUs the next, to the planes. The last column repeats.
 */
void gather_rows(const strip *strip, uint32_t y, const uint8_t *const rows[2], uint32_t width);

/* forward.c */
void quantizer_make(quantizer *self, const JQUANT_TBL *table);
void forward_quad(const uint8_t *from, size_t pitch, const quantizer *table, block blocks[QUAD]);

#endif
