/* The weights of resampling. A filter widens with the reduction, which is what antialiases, and is
 * cut off at the picture's edges. All is plain arithmetic, and so the same on every host. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "axis.h"

bool table_grow(table *table, size_t count)
{
    if (table->count + count > table->capacity) {
        size_t capacity = 2 * table->count + count;
        entry *grown =
            capacity <= UINT32_MAX ? realloc(table->entries, capacity * sizeof *grown) : NULL;
        if (!grown)
            return false;
        table->entries = grown;
        table->capacity = capacity;
    }
    memset(table->entries + table->count, 0, count * sizeof(entry));
    table->count += count;
    return true;
}

/* sinc(x) sinc(x / 3), from one series, since sin 3t = sin t (3 - 4 sin^2 t). */
static double lanczos3(double x)
{
    double square = x * x * (M_PI * M_PI / 9), sinc = 1;
#pragma GCC unroll 10
    for (int n = 20; n > 0; n -= 2)
        sinc = 1 - square * (1.0 / (n * (n + 1))) * sinc;
    return sinc * sinc * (1 - 4.0 / 3 * sinc * sinc * square);
}

static double weigh(filter filter, double x)
{
    double distance = fabs(x);
    switch (filter) {
    case LANCZOS3:
        return distance < 3 ? lanczos3(x) : 0;
    case BICUBIC: /* Catmull-Rom */
        if (distance < 1)
            return (1.5 * distance - 2.5) * x * x + 1;
        return distance < 2 ? ((2.5 - 0.5 * distance) * distance - 4) * distance + 2 : 0;
    case BILINEAR:
        return distance < 1 ? 1 - distance : 0;
    default:
        return x > -0.5 && x <= 0.5;
    }
}

static double center_of(const axis *axis, int32_t output)
{
    return axis->start + (output + 0.5) * axis->step;
}

static double widening(const axis *axis)
{
    return axis->step > 1 && axis->filter != NEAREST ? axis->step : 1;
}

static int32_t within(double position, int32_t least, int32_t most)
{
    return position < least ? least : position > most ? most : (int32_t)position;
}

static span inputs_of(const axis *axis, int32_t output)
{
    static const double supports[] = {
        [LANCZOS3] = 3, [BICUBIC] = 2, [BILINEAR] = 1, [BOX] = 0.5, [NEAREST] = 2};
    double center = center_of(axis, output);
    if (axis->step == 1 && axis->start == floor(axis->start))
        return (span){(int32_t)center, (int32_t)center + 1};
    double reach = supports[axis->filter] * widening(axis);
    int32_t first = within(center - reach + 0.5, 0, axis->inputs - 1);
    return (span){first, within(center + reach + 0.5, first + 1, axis->inputs)};
}

span axis_inputs(const axis *axis, span outputs)
{
    return (span){inputs_of(axis, outputs.first).first, inputs_of(axis, outputs.end - 1).end};
}

/* Fills in one of the four places of the entries, the first of which is for input `first`. */
static void weigh_output(const axis *axis, int32_t output, entry *entries, int32_t first, int place)
{
    span inputs = inputs_of(axis, output);
    double center = center_of(axis, output), narrowing = 1 / widening(axis), sum = 0;
    for (int32_t i = inputs.first; i < inputs.end; i++) {
        bool alone = inputs.end - inputs.first == 1;
        double weight = alone ? 1 : weigh(axis->filter, (i - center + 0.5) * narrowing);
        sum += entries[i - first].weights[place] = fabs(weight) < 0x1p-24 ? 0 : (float)weight;
    }
    double share = 1 / sum;
    for (int32_t i = inputs.first; i < inputs.end; i++)
        entries[i - first].weights[place] = (float)(entries[i - first].weights[place] * share);
}

bool axis_tabulate(const axis *axis, span outputs, int32_t alignment, table *table)
{
    /* Nearest finds its centres by adding up steps, which breaks ties the way Pillow does. */
    double walked = center_of(axis, 0);
    for (int32_t output = 0; output < outputs.first; output++)
        walked += axis->step;
    size_t next = table->count;
    if (!table_grow(table, (size_t)(outputs.end - outputs.first + 3) / 4))
        return false;
    for (int32_t first = outputs.first; first < outputs.end; first += 4) {
        span four = {first, first + 4 < outputs.end ? first + 4 : outputs.end};
        span used = axis_inputs(axis, four);
        block block = {{used.first & -alignment, (used.end + alignment - 1) & -alignment},
                       .weights = (uint32_t)table->count};
        if (!table_grow(table, (size_t)(block.inputs.end - block.inputs.first)))
            return false;
        table->entries[next++].block = block;
        entry *entries = table->entries + block.weights;
        for (int place = 0; place < four.end - first; place++) {
            int32_t nearest = within(walked, used.first, used.end - 1);
            if (axis->filter == NEAREST)
                entries[nearest - block.inputs.first].weights[place] = 1;
            else
                weigh_output(axis, first + place, entries, block.inputs.first, place);
            walked += axis->step;
        }
    }
    return true;
}
