/* Operators that pick or blend values along one axis at a time. */
#include "lower.h"

/* For each output: a value to start from, and `taps` pairs of an input and its weight. */
typedef struct picks {
    int64_t count, taps;
    double *numbers;
} picks;

static picks new_picks(const lowering *self, int64_t count, int64_t taps)
{
    int64_t total = count_values(self->space, &(sides){2, {count, 1 + 2 * taps}});
    spend(self, total);
    return (picks){count, taps, allocate(self->space, (size_t)total, sizeof(double))};
}

static double *picks_of(const picks *picks, int64_t output)
{
    return picks->numbers + output * (1 + 2 * picks->taps);
}

static void pick(const picks *picks, int64_t output, int64_t tap, int64_t input, double weight)
{
    double *pair = picks_of(picks, output) + 1 + 2 * tap;
    pair[0] = (double)input;
    pair[1] = weight;
}

static value blend_constant(const lowering *self, value from, int axis, const picks *picks,
                            sides to)
{
    value made = new_constant(self, to, from.whole);
    spend(self, size_of(self, &made) * (picks->taps - 1));
    for (int64_t i = 0; i < picks->count; i++) {
        const double *own = picks_of(picks, i);
        value room = slice(made, axis, i, 1, 1);
        for (int64_t j = 0, count = size_of(self, &room); j < count; j++) {
            double sum = own[0];
            for (const double *pair = own + 1; pair < own + 1 + 2 * picks->taps; pair += 2) {
                value part = slice(from, axis, (int64_t)pair[0], 1, 1);
                sum += pair[1] != 0 ? pair[1] * element(&part, j) : 0;
            }
            set_element(&room, j, sum);
        }
    }
    return made;
}

static value blend(lowering *self, value from, int axis, const picks *picks)
{
    sides to = from.sides;
    to.of[axis] = picks->count;
    if (from.data)
        return blend_constant(self, from, axis, picks, to);
    value made = new_value(self, to, &from), still = from;
    still.strides[axis] = 0;
    layer *layer = add_step(self, "blend", &made, &still, NULL, NULL);
    int64_t each = 1 + 2 * picks->taps;
    layer->length = (uint32_t)picks->taps;
    layer->step_a = (int)from.strides[axis];
    layer->b.base = add_weights(self, (size_t)(picks->count * each));
    layer->b.strides[RANK - to.rank + axis] = (int)each;
    float *table = self->network.weights + layer->b.base;
    for (int64_t i = 0; i < picks->count * each; i++) {
        table[i] = (float)picks->numbers[i];
        if (i % each % 2) /* a float could not hold every place */
            memcpy(&table[i], &(int32_t){(int32_t)picks->numbers[i]}, sizeof *table);
    }
    simplify(layer, true);
    return made;
}

static LOWER(lower_gather)
{
    value from = input_of(self, 0), indices = input_of(self, 1);
    REQUIRE(indices.data, "the indices depend on the model's input, which is not supported");
    int axis = axis_of(self, number_of(self, "axis", 0), from.sides.rank);
    int64_t length = from.sides.of[axis], index = 0;
    picks picks = new_picks(self, size_of(self, &indices), 1);
    for (int64_t i = 0; i < picks.count; i++) {
        index = to_integer(element(&indices, i));
        REQUIRE(index >= -length && index < length, "an index is out of range");
        pick(&picks, i, 0, index += index < 0 ? length : 0, 1);
    }
    if (!indices.sides.rank)
        return remove_axis(slice(from, axis, index, 1, 1), axis);
    value made = blend(self, from, axis, &picks);
    sides to = {.rank = from.sides.rank - 1 + indices.sides.rank};
    REQUIRE(to.rank <= MOST_AXES, "a tensor would have more than %d axes", MOST_AXES);
    for (int i = 0, after = axis + indices.sides.rank; i < to.rank; i++)
        to.of[i] = i < axis    ? from.sides.of[i]
                   : i < after ? indices.sides.of[i - axis]
                               : from.sides.of[i - after + axis + 1];
    return indices.sides.rank == 1 ? made : reshape(self, made, to);
}

static int64_t clamp(int64_t place, int64_t length)
{
    return MAX(MIN(place, length - 1), 0);
}

static value pad_axis(lowering *self, value from, int axis, int64_t before, int64_t after)
{
    const char *mode = text_of(self, "mode", "constant");
    bool fills = !strcmp(mode, "constant"), reflects = !strcmp(mode, "reflect");
    REQUIRE(fills || reflects || !strcmp(mode, "edge"), "the mode %s is not supported", mode);
    list filling = list_of(self, "value", 2);
    int64_t length = from.sides.of[axis], period = MAX(2 * length - 2, 1);
    picks picks = new_picks(self, before + length + after, 1);
    for (int64_t i = 0; i < picks.count; i++) {
        int64_t place = i - before, turn = llabs(place) % period;
        if ((fills && place != clamp(place, length)) || !length)
            *picks_of(&picks, i) = filling.count > 0 ? filling.of[0] : 0;
        else
            pick(&picks, i, 0, reflects ? MIN(turn, period - turn) : clamp(place, length), 1);
    }
    return blend(self, from, axis, &picks);
}

static LOWER(lower_pad)
{
    value made = input_of(self, 0);
    list pads = list_of(self, "pads", 1), axes = list_of(self, "axes", 3);
    int count = axes.count < 0 ? made.sides.rank : axes.count;
    REQUIRE(pads.count == 2 * count, "pads has the wrong length");
    for (int i = 0; i < count; i++)
        if (pads.of[i] != 0 || pads.of[count + i] != 0)
            made = pad_axis(self, made,
                            axis_of(self, axes.count < 0 ? i : axes.of[i], made.sides.rank),
                            to_integer(pads.of[i]), to_integer(pads.of[count + i]));
    return made;
}

/* Where an output lies among the inputs. */
static double source_of(const lowering *self, double output, double scale, double inputs,
                        double outputs)
{
    bool old = self->graph->opset < 11;
    const char *way =
        text_of(self, "coordinate_transformation_mode", old ? "asymmetric" : "half_pixel");
    if (!strcmp(way, "asymmetric"))
        return output / scale;
    if (!strcmp(way, "align_corners"))
        return outputs > 1 ? output * (inputs - 1) / (scale * inputs - 1) : 0;
    if (!strcmp(way, "tf_half_pixel_for_nn"))
        return (output + 0.5) / scale;
    bool pytorch = !strcmp(way, "pytorch_half_pixel");
    REQUIRE(pytorch || !strcmp(way, "half_pixel"), "the coordinates %s are not supported", way);
    return pytorch && outputs <= 1 ? 0 : (output + 0.5) / scale - 0.5;
}

static double nearest(const lowering *self, double place)
{
    place = round(place * 0x1p28) / 0x1p28; /* a whole or a half that the division just missed */
    const char *way =
        text_of(self, "nearest_mode", self->graph->opset < 11 ? "floor" : "round_prefer_floor");
    return !strcmp(way, "floor")               ? floor(place)
           : !strcmp(way, "ceil")              ? ceil(place)
           : !strcmp(way, "round_prefer_ceil") ? floor(place + 0.5)
                                               : ceil(place - 0.5);
}

static double cubic(double a, double x)
{
    return x <= 1 ? ((a + 2) * x - (a + 3)) * x * x + 1 : a * (((x - 5) * x + 8) * x - 4);
}

static void interpolate(const lowering *self, const picks *picks, int64_t output, double place,
                        int64_t length)
{
    double weights[4], total = 0, a = number_of(self, "cubic_coeff_a", -0.75);
    int64_t first = to_integer(floor(place)) + 1 - picks->taps / 2;
    for (int64_t t = 0; t < picks->taps; t++) {
        double distance = fabs(place - (double)(first + t));
        bool excluded =
            first + t != clamp(first + t, length) && integer_of(self, "exclude_outside", 0);
        total += weights[t] = excluded ? 0 : picks->taps == 2 ? 1 - distance : cubic(a, distance);
    }
    for (int64_t t = 0; t < picks->taps; t++)
        pick(picks, output, t, clamp(first + t, length), weights[t] / total);
}

static value resize_axis(lowering *self, value from, int axis, int64_t count, double scale)
{
    const char *mode = text_of(self, "mode", "nearest");
    int64_t length = from.sides.of[axis];
    REQUIRE(length && scale > 0, "a size or a scale is not above zero");
    picks picks = new_picks(self, count,
                            !strcmp(mode, "nearest") ? 1
                            : !strcmp(mode, "cubic") ? 4
                                                     : 2);
    for (int64_t i = 0; i < count; i++) {
        double place = source_of(self, (double)i, scale, (double)length, (double)count);
        if (picks.taps == 1)
            pick(&picks, i, 0, clamp(to_integer(nearest(self, place)), length), 1);
        else
            interpolate(self, &picks, i, place, length);
    }
    return blend(self, from, axis, &picks);
}

static LOWER(lower_resize)
{
    value made = input_of(self, 0);
    bool old = self->graph->opset < 11;
    list scales = list_of(self, "scales", old ? 1 : 2), sizes = list_of(self, "sizes", 3);
    list axes = list_of(self, "axes", NO_INPUT);
    REQUIRE(!integer_of(self, "antialias", 0) &&
                !strcmp(text_of(self, "keep_aspect_ratio_policy", "stretch"), "stretch"),
            "antialias and keep_aspect_ratio_policy are not supported");
    int count = axes.count < 0 ? made.sides.rank : axes.count;
    REQUIRE(MAX(scales.count, sizes.count) == count, "scales or sizes has the wrong length");
    for (int i = 0; i < count; i++) {
        int axis = axis_of(self, axes.count < 0 ? i : axes.of[i], made.sides.rank);
        double length = (double)made.sides.of[axis];
        double scale = sizes.count == count ? sizes.of[i] / length : scales.of[i];
        if (scale != 1)
            made = resize_axis(
                self, made, axis,
                to_integer(sizes.count == count ? sizes.of[i] : (float)length * (float)scale),
                scale);
    }
    return made;
}

/* Divides by a power of the sum of squares over neighbouring channels. */
static LOWER(lower_response_norm)
{
    value from = input_of(self, 0);
    int64_t size = integer_of(self, "size", 1),
            length = from.sides.of[axis_of(self, 1, from.sides.rank)];
    REQUIRE(size > 0, "size is not above zero");
    picks picks = new_picks(self, length, size);
    for (int64_t i = 0; i < length; i++) {
        *picks_of(&picks, i) = number_of(self, "bias", 1);
        for (int64_t t = 0, place = i - (size - 1) / 2; t < size; t++, place++)
            if (place == clamp(place, length))
                pick(&picks, i, t, place, number_of(self, "alpha", 1e-4) / (double)size);
    }
    from.fresh = false;
    value sums = blend(self, combine(self, MULTIPLY, from, from), 1, &picks);
    return combine(self, DIVIDE, from,
                   combine(self, POWER, sums, scalar(self, number_of(self, "beta", 0.75))));
}

const operation sampling_operations[] = {
    {"Gather", lower_gather, 0}, {"LRN", lower_response_norm, 0}, {"Pad", lower_pad, 0},
    {"Resize", lower_resize, 0}, {"Upsample", lower_resize, 0},   {0},
};
