/* Conjugate gradients on a device, for several right-hand sides at once. */
#ifndef SOLVE_GRADIENTS_H
#define SOLVE_GRADIENTS_H

#include <weir/work.h>

#include "matrix.h"

/* One right-hand side, and the place for its solution. */
typedef struct equations {
    uint64_t input, output; /* bytes into the batch */
    uint64_t scratch;       /* set by run_gradients */
    uint32_t size;
    uint32_t stride, output_stride; /* samples from one row to the next */
    uint32_t sample;                /* of the input; not WEIR_F16 */
    uint32_t most_iterations, unused;
} equations;

typedef enum verdict {
    RUNNING,
    SOLVED,
    EXHAUSTED,
    INDEFINITE,
    OUT_OF_RANGE, /* the right-hand side is not finite, or its squares are not */
} verdict;

typedef struct progress {
    double first_squares, squares; /* of the residual */
    double step, memory;           /* alpha and beta, in the literature */
    uint32_t iterations, verdict;
    uint32_t is_loaded, unused; /* the right-hand side is not all zeros */
} progress;

/* Waits until each system has a verdict, and fills in its `outcome`. The solutions stay on the
 * device. */
weir_status run_gradients(weir_work *work, const matrix *matrix, double tolerance,
                          equations *systems, size_t count, progress *outcomes);

#endif
