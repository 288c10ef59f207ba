/* The ranges that features and a regressor's label are scaled from. */
#include <math.h>
#include <stdlib.h>

#include "trainer.h"

/* A feature's range ends this many deviations from its mean, so that outliers do not flatten it. */
static const double REACH = 2.5;

/* Of a range: what lies no further outside it is no reason to change it. */
static const double SLACK = 0.25;

/* Welford's method. A column with no value at all comes out as zeros. */
typedef struct spread {
    double count, mean, squares, least, most;
} spread;

static void spread_add(spread *sum, double value)
{
    if (isnan(value))
        return;
    sum->least = sum->count ? fmin(sum->least, value) : value;
    sum->most = sum->count ? fmax(sum->most, value) : value;
    double before = sum->mean;
    sum->count++;
    sum->mean += value / sum->count - before / sum->count;
    sum->squares += (value - before) * (value - sum->mean);
}

/* The features, and then a regressor's label. */
static size_t count_of(const model *model)
{
    return model->feature_count + !model->classes;
}

static double value_at(const examples *rows, size_t row, size_t index)
{
    return index < rows->width ? rows->features[row * rows->width + index]
                               : weir_as_real(rows->labels[row]);
}

static const column *column_at(const model *model, size_t index)
{
    return index < model->feature_count ? &model->features[index] : &model->label;
}

static column fitted(const model *model, size_t index, const spread *sum)
{
    column column = *column_at(model, index);
    double reach = index < model->feature_count ? REACH : INFINITY;
    double deviation = sqrt(sum->squares / fmax(sum->count, 1));
    column.mean = sum->mean;
    column.low = fmax(sum->least, sum->mean - reach * deviation);
    column.high = fmin(sum->most, sum->mean + reach * deviation);
    return column;
}

static bool is_far_outside(const column *column, double value)
{
    double slack = SLACK * column->high - SLACK * column->low;
    return value < column->low - slack || value > column->high + slack;
}

weir_status ranges_fit(model *model, const examples *rows, bool anew, bool *changed,
                       weir_error *error)
{
    size_t count = count_of(model);
    spread *sums = calloc(count, sizeof *sums);
    if (!sums)
        return weir_no_memory(error);
    for (size_t row = 0; row < rows->count; row++)
        for (size_t i = 0; i < count; i++)
            spread_add(&sums[i], value_at(rows, row, i));
    *changed = anew;
    for (size_t i = 0; i < count; i++) {
        column wanted = fitted(model, i, &sums[i]);
        *changed |= is_far_outside(column_at(model, i), wanted.low) ||
                    is_far_outside(column_at(model, i), wanted.high);
    }
    for (size_t i = 0; i < count && *changed; i++)
        *(i < rows->width ? &model->features[i] : &model->label) = fitted(model, i, &sums[i]);
    free(sums);
    return WEIR_OK;
}

const column *ranges_outgrown(const model *model, const examples *rows)
{
    for (size_t i = 0; i < count_of(model); i++) {
        const column *column = column_at(model, i);
        size_t outside = 0;
        for (size_t row = 0; row < rows->count; row++)
            outside += is_far_outside(column, value_at(rows, row, i));
        if (2 * outside > rows->count)
            return column;
    }
    return NULL;
}
