/* A symmetric matrix as the solver's kernels take it. */
#ifndef SOLVE_MATRIX_H
#define SOLVE_MATRIX_H

#include "../common/market.h"

/* Rows whose entries alternate in memory, so that vector lanes or work-items read side by side. */
enum {
    SLICE = 8
};

/* Rows and columns are scaled to make the diagonal 1, which is Jacobi's preconditioner at no cost
 * in the iterations. Only the other entries are kept. */
typedef struct matrix {
    uint32_t size;        /* 0 if it is tridiagonal, and so of any size */
    double scale, beside; /* of that one */

    double *scales;
    uint32_t *starts; /* of each slice and past the last, in the next two */
    uint32_t *columns;
    double *values; /* zeros make the rows of a slice equally long */
    size_t count;
} matrix;

/* Reorders the entries. WEIR_FAILED says how the matrix is unfit, to follow "a matrix that". */
weir_status matrix_from_entries(matrix *self, market *source, weir_error *error);
void matrix_free(matrix *self);

static inline size_t count_slices(size_t rows)
{
    return (rows + SLICE - 1) / SLICE;
}

#endif
