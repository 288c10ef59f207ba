/* Launching basis.cl, on a part of the rows at a time. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "basis.h"

enum {
    MOST_SUMMED = 8192,   /* rows, in single precision */
    MOST_TERMS = 4 << 20, /* in one part */
    ROWS_IN_A_GROUP = 64,
};

/* A regressor's label may go far beyond the first window's, but its square must stay finite. */
static const double LARGEST_TARGET = 1e6;

typedef struct part {
    const model *model;
    const double *features;
    weir_value *const *labels; /* NULL to leave out the targets */
    size_t count, width;       /* of the terms */
    float *result;
} part;

weir_grid grid_of_strips(const weir_work *work, size_t across, size_t down)
{
    return (weir_grid){.groups = {across, down},
                       .group_size = {weir_work_device(work)->type == WEIR_CPU ? 1 : STRIP}};
}

static weir_grid grid_of_rows(size_t count, size_t down)
{
    return (weir_grid){.groups = {howmany(count, ROWS_IN_A_GROUP), down},
                       .group_size = {ROWS_IN_A_GROUP}};
}

static float target_of(const model *model, const weir_value *label)
{
    if (model->classes)
        return (float)(model_targets(model) == 1 ? 1 : model_find_class(model, label));
    return (float)fmax(fmin(column_share(&model->label, weir_as_real(label)), LARGEST_TARGET),
                       -LARGEST_TARGET);
}

static weir_memory *expand(weir_work *work, const part *part)
{
    const model *model = part->model;
    size_t features = model->feature_count, bytes = part->count * (features + 1) * sizeof(float);
    float *angles = weir_work_pinned(work, bytes), *next = angles;
    for (size_t row = 0; angles && row < part->count; row++) {
        for (size_t i = 0; i < features; i++)
            *next++ = column_angle(&model->features[i], part->features[row * features + i]);
        *next++ = part->labels ? target_of(model, part->labels[row]) : 0;
    }
    weir_memory *sent = weir_work_upload(work, angles, bytes);
    weir_memory *terms = weir_work_scratch(work, part->count * part->width * sizeof(float));
    weir_grid grid = grid_of_rows(part->count, 1);
    weir_work_launch(
        work, "expand", &grid,
        WEIR_ARGS(WEIR_MEMORY_ARG(sent), WEIR_MEMORY_ARG(terms), COUNT_ARG(part->count),
                  COUNT_ARG(features), COUNT_ARG(model->degree),
                  COUNT_ARG(model->shared ? 0 : 2 * model->degree),
                  COUNT_ARG(1 + model_genes(model)),
                  COUNT_ARG(part->labels ? model_targets(model) : 0), COUNT_ARG(part->width)));
    return terms;
}

static weir_status multiply(weir_work *work, void *user)
{
    const part *part = user;
    size_t bytes = part->width * part->width * sizeof(float);
    weir_memory *terms = expand(work, part), *products = weir_work_scratch(work, bytes);
    weir_grid grid = grid_of_strips(work, howmany(part->width, STRIP), part->width / BLOCK);
    weir_work_launch(work, "multiply", &grid,
                     WEIR_ARGS(WEIR_MEMORY_ARG(terms), WEIR_MEMORY_ARG(products),
                               COUNT_ARG(part->count), COUNT_ARG(part->width)));
    return weir_work_read(work, products, 0, part->result, bytes);
}

static bool moments_prepare(moments *moments, size_t size, double memory)
{
    double *sums = reallocarray(moments->sums, triangle(size), sizeof *sums);
    if (!sums)
        return false;
    for (size_t i = 0; i < triangle(size); i++)
        sums[i] = i < triangle(moments->size) ? sums[i] * memory : 0;
    *moments = (struct moments){sums, size};
    return true;
}

weir_status moments_add(moments *moments, double memory, const model *model, const examples *rows,
                        weir_emitter *out, weir_error *error)
{
    size_t size = 1 + model_genes(model) + model_targets(model), width = padded(size);
    size_t most = MIN(MOST_SUMMED, MOST_TERMS / MAX(width, rows->width));
    float *products = malloc(width * width * sizeof *products);
    weir_status status =
        products && moments_prepare(moments, size, memory) ? WEIR_OK : weir_no_memory(error);
    for (size_t row = 0; row < rows->count && status == WEIR_OK; row += most) {
        part part = {model,
                     rows->features + row * rows->width,
                     rows->labels + row,
                     MIN(most, rows->count - row),
                     width,
                     products};
        status = weir_compute(out, multiply, &part, error);
        for (size_t i = 0; i < size && status == WEIR_OK; i++)
            for (size_t j = 0; j <= i; j++)
                moments->sums[triangle(i) + j] += products[i * width + j];
    }
    free(products);
    return status;
}

double moments_mean(const moments *moments, size_t index)
{
    return moments->sums[triangle(index)] / moments->sums[0];
}

double moments_covariance(const moments *moments, size_t one, size_t other)
{
    return moments->sums[triangle(MAX(one, other)) + MIN(one, other)] / moments->sums[0] -
           moments_mean(moments, one) * moments_mean(moments, other);
}

static weir_status weigh(weir_work *work, void *user)
{
    const part *part = user;
    size_t outputs = model_outputs(part->model), bytes = part->count * outputs * sizeof(float);
    weir_memory *terms = expand(work, part), *values = weir_work_scratch(work, bytes);
    weir_memory *coefficients =
        weir_work_upload(work, part->model->coefficients, outputs * part->width * sizeof(float));
    weir_grid grid = grid_of_rows(part->count, outputs);
    weir_work_launch(work, "weigh", &grid,
                     WEIR_ARGS(WEIR_MEMORY_ARG(terms), WEIR_MEMORY_ARG(coefficients),
                               WEIR_MEMORY_ARG(values), COUNT_ARG(part->count),
                               COUNT_ARG(part->width)));
    return weir_work_read(work, values, 0, part->result, bytes);
}

weir_status model_apply(const model *model, const double *features, size_t count, float *outputs,
                        weir_emitter *out, weir_error *error)
{
    size_t width = 1 + model_genes(model);
    size_t most = MAX(MOST_TERMS / MAX(MAX(width, model->feature_count), model_outputs(model)), 1);
    for (size_t row = 0; row < count; row += most) {
        part part = {model, features + row * model->feature_count,
                     NULL,  MIN(most, count - row),
                     width, NULL};
        part.result = outputs + row * model_outputs(model);
        TRY(weir_compute(out, weigh, &part, error));
    }
    return WEIR_OK;
}
