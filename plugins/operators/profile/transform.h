/* Turning a pair of ICC profiles into tables that cl_kernels/color/profile.cl can apply. */
#ifndef PROFILE_TRANSFORM_H
#define PROFILE_TRANSFORM_H

#include <weir/types.h>

#include "spaces.h"

enum {
    STEPS = 4080, /* a multiple of 255 */
    OCTAVES = 40,
    OCTAVE_BITS = 9,
    GRID_SIZE = 33,
};

/* Curves to linear light, a matrix with offsets, and curves back. */
typedef struct shaper {
    float matrix[3][4];
    float bytes[3][256]; /* `decoding` at the levels of 8 bits, which then stay in the cache */
    float decoding[3][STEPS + 1];
    /* From 2^-OCTAVES to just past 1, in even steps within an octave: it is steepest at black. */
    float encoding[3][(OCTAVES << OCTAVE_BITS) + 2];
} shaper;

typedef enum transform_kind {
    TRANSFORM_COPY,
    TRANSFORM_SHAPER,
    TRANSFORM_GRID, /* as in lookup.cl */
} transform_kind;

typedef struct transform {
    transform_kind kind;
    void *table; /* the caller frees it; NULL for a copy */
    size_t table_size;
} transform;

/* 1 for gray, 3 for RGB, and 0 for what is another space or no profile. */
uint32_t icc_colors(icc profile);
/* Both are gray or RGB, and `intent` is ICC's number. WEIR_FAILED if either is damaged. */
weir_status transform_make(icc from, icc to, uint32_t intent, transform *made, weir_error *error);

#endif
