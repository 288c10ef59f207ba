/* The device's passes over rows: for what they teach, and for the model's values. */
#ifndef LEARN_BASIS_H
#define LEARN_BASIS_H

#include "examples.h"
#include "model.h"

#include "sizes.cl"

/* Sums over rows of the product of each two of: 1, a term for each gene, and the targets. They are
 * all that the mean squared error depends on. The lower triangle is kept row by row, so a new class
 * only adds to the end. */
typedef struct moments {
    double *sums;
    size_t size; /* of a side */
} moments;

static inline size_t triangle(size_t side)
{
    return side * (side + 1) / 2;
}

static inline size_t padded(size_t count)
{
    return (count + WHOLE - 1) / WHOLE * WHOLE;
}

#define COUNT_ARG(count) WEIR_VALUE_ARG(uint32_t, (uint32_t)(count))

/* Work-groups for so many strips or blocks, as strips.cl has them. */
weir_grid grid_of_strips(const weir_work *work, size_t across, size_t down);

/* Multiplies the sums by `memory`, and adds these rows, whose classes the model must have. */
weir_status moments_add(moments *moments, double memory, const model *model, const examples *rows,
                        weir_emitter *out, weir_error *error);
double moments_mean(const moments *moments, size_t index);
double moments_covariance(const moments *moments, size_t one, size_t other);

/* Fills in the model's outputs for each row. */
weir_status model_apply(const model *model, const double *features, size_t count, float *outputs,
                        weir_emitter *out, weir_error *error);

#endif
