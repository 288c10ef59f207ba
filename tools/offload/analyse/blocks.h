/* Known blocks: kernels that have a faster form than the loops as they are written. */
#ifndef OFFLOAD_BLOCKS_H
#define OFFLOAD_BLOCKS_H

#include "nest.h"

/* `target += term`, or `-=`. */
typedef struct accumulation {
    node *statement, *target, *term;
    bool subtracts;
} accumulation;

/* The way from the top of a kernel down through the loops of a sum. */
typedef struct descent {
    const nest *nest;
    const kernel *kernel;
    steps steps;
    uint64_t parallel, summed; /* the counters of each kind, as bits by their place in `steps` */
    node *outermost;           /* loop of the sum; NULL if that is among the kernel's own steps */
    nodes innermost;           /* statements */
} descent;

/* A matrix product or a convolution: a sum of `left` times `right`, where the first factors are the
 * same in every column, and the others in every row. */
typedef struct product {
    descent descent;
    accumulation sum;
    nodes left, right;
    uint64_t rows, columns;
    bool is_convolution;
} product;

/* Sums of terms that are linear in the cosine and the sine of one angle, which is a constant times
 * both counters. */
typedef struct fourier {
    descent descent;
    LIST(accumulation) sums;
    const node *angle;
    const counting *outer, *inner;
} fourier;

static const uint64_t UNSTEADY = UINT64_C(1) << 63; /* it depends on more than counters */

/* blocks.c */
void find_known_blocks(nest *nest);
/* "matrix product" and so on, or NULL. */
const char *block_name(const kernel *kernel);
/* The loops whose numbers of iterations the kernel is given. */
steps counted_steps(const kernel *kernel);
/* The counters that an expression's value depends on. */
uint64_t counters_in(const descent *way, const node *tree);
bool read_accumulation(const descent *way, node *statement, accumulation *sum);
/* What a variable was defined as on the way; any other expression itself. */
const node *definition_of(const descent *way, const node *tree);

/* fourier.c */
fourier *find_fourier(const descent *way);

#endif
