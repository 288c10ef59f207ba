/* Scaling a mark: bicubic, widened to antialias, on premultiplied alpha. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../common/axis.h"
#include "scale.h"

static bool tabulate(uint32_t from, uint32_t to, table *table)
{
    axis axis = {BICUBIC, (int32_t)from, .step = (double)from / to};
    return to <= INT32_MAX / 2 && axis_tabulate(&axis, (span){0, (int32_t)to}, 1, table);
}

static float unit_sample(const void *data, size_t index, weir_sample sample)
{
    return sample == WEIR_U8    ? (float)((const uint8_t *)data)[index] / 255
           : sample == WEIR_U16 ? (float)((const uint16_t *)data)[index] / 65535
                                : ((const float *)data)[index];
}

/* The weighted sum of the rows that make row `y`, premultiplied. */
static void sum_rows(const weir_item *mark, const entry *rows, size_t y, float *sum)
{
    const weir_shape *shape = weir_item_shape(mark);
    const void *data = weir_item_data(mark);
    size_t channels = shape->channels, colors = channels < 3 ? 1 : 3;
    size_t length = shape->width * channels;
    memset(sum, 0, length * sizeof *sum);
    block block = rows[y / 4].block;
    for (int32_t row = block.inputs.first; row < block.inputs.end; row++) {
        size_t start = row * length;
        float share = rows[block.weights + row - block.inputs.first].weights[y % 4];
        for (size_t i = 0; share != 0 && i < length; i += channels) {
            float weight = share;
            if (channels > colors) {
                weight *= unit_sample(data, start + i + colors, shape->sample);
                sum[i + colors] += weight;
            }
            for (size_t c = 0; c < colors; c++)
                sum[i + c] += weight * unit_sample(data, start + i + c, shape->sample);
        }
    }
}

static void sum_columns(const float *row, const entry *columns, size_t x, size_t channels,
                        uint16_t *pixel)
{
    float sum[4] = {0};
    block block = columns[x / 4].block;
    for (int32_t i = block.inputs.first; i < block.inputs.end; i++) {
        float share = columns[block.weights + i - block.inputs.first].weights[x % 4];
        for (size_t c = 0; share != 0 && c < channels; c++)
            sum[c] += share * row[i * channels + c];
    }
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
    table columns = {0}, rows = {0};
    bool weighed =
        tabulate(shape->width, width, &columns) && tabulate(shape->height, height, &rows);
    float *row = malloc(shape->width * channels * sizeof *row);
    uint16_t *scaled = weighed && row ? malloc(channels * width * height * sizeof *scaled) : NULL;
    for (size_t y = 0; scaled && y < height; y++) {
        sum_rows(mark, rows.entries, y, row);
        for (size_t x = 0; x < width; x++)
            sum_columns(row, columns.entries, x, channels, scaled + (y * width + x) * channels);
    }
    free(columns.entries);
    free(rows.entries);
    free(row);
    return scaled;
}
