/* Scaling a mark: bicubic, widened to antialias, on premultiplied alpha. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "scale.h"

/* The pixels along one axis that make one pixel of the result. */
typedef struct taps {
    size_t first, count;
    const float *weights;
} taps;

/* Catmull and Rom's. */
static double cubic(double distance)
{
    double x = fabs(distance);
    return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? ((2.5 - 0.5 * x) * x - 4) * x + 2 : 0;
}

/* One allocation, with the weights after the list. */
static taps *make_taps(uint32_t from, uint32_t to)
{
    double step = (double)from / to, spread = fmax(step, 1);
    size_t most = (size_t)(4 * spread) + 2;
    taps *list = malloc(to * (sizeof *list + most * sizeof(float)));
    for (size_t i = 0; list && i < to; i++) {
        double center = ((double)i + 0.5) * step, sum = 0;
        size_t first = (size_t)fmax(center - 2 * spread + 0.5, 0);
        size_t end = (size_t)fmin(center + 2 * spread + 0.5, from);
        float *weights = (float *)(list + to) + i * most;
        for (size_t at = first; at < end; at++)
            sum += cubic(((double)at + 0.5 - center) / spread);
        for (size_t at = first; at < end; at++)
            weights[at - first] = (float)(cubic(((double)at + 0.5 - center) / spread) / sum);
        list[i] = (taps){first, end - first, weights};
    }
    return list;
}

static float unit_sample(const void *data, size_t index, weir_sample sample)
{
    return sample == WEIR_U8    ? (float)((const uint8_t *)data)[index] / 255
           : sample == WEIR_U16 ? (float)((const uint16_t *)data)[index] / 65535
                                : ((const float *)data)[index];
}

/* The weighted sum of some rows, premultiplied. */
static void sum_rows(const weir_item *mark, const taps *rows, float *sum)
{
    const weir_shape *shape = weir_item_shape(mark);
    const void *data = weir_item_data(mark);
    size_t channels = shape->channels, colors = channels < 3 ? 1 : 3;
    size_t length = shape->width * channels;
    memset(sum, 0, length * sizeof *sum);
    for (size_t row = 0; row < rows->count; row++) {
        size_t start = (rows->first + row) * length;
        for (size_t i = 0; i < length; i += channels) {
            float weight = rows->weights[row];
            if (channels > colors) {
                weight *= unit_sample(data, start + i + colors, shape->sample);
                sum[i + colors] += weight;
            }
            for (size_t c = 0; c < colors; c++)
                sum[i + c] += weight * unit_sample(data, start + i + c, shape->sample);
        }
    }
}

static void sum_columns(const float *row, const taps *columns, size_t channels, uint16_t *pixel)
{
    float sum[4] = {0};
    for (size_t i = 0; i < columns->count; i++)
        for (size_t c = 0; c < channels; c++)
            sum[c] += columns->weights[i] * row[(columns->first + i) * channels + c];
    size_t colors = channels < 3 ? 1 : 3;
    float alpha = channels > colors ? sum[colors] : 1;
    for (size_t c = 0; c < channels; c++) {
        float value = alpha <= 0 ? 0 : c < colors ? sum[c] / alpha : alpha;
        pixel[c] = (uint16_t)lrintf(65535 * fminf(fmaxf(value, 0), 1));
    }
}

uint16_t *scale_mark(const weir_item *mark, uint32_t width, uint32_t height)
{
    const weir_shape *shape = weir_item_shape(mark);
    size_t channels = shape->channels;
    taps *columns = make_taps(shape->width, width), *rows = make_taps(shape->height, height);
    float *row = malloc(shape->width * channels * sizeof *row);
    uint16_t *scaled =
        columns && rows && row ? malloc(channels * width * height * sizeof *scaled) : NULL;
    for (size_t y = 0; scaled && y < height; y++) {
        sum_rows(mark, &rows[y], row);
        for (size_t x = 0; x < width; x++)
            sum_columns(row, &columns[x], channels, scaled + (y * width + x) * channels);
    }
    free(columns);
    free(rows);
    free(row);
    return scaled;
}
