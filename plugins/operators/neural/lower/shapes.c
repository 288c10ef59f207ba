/* Operators that make constants, or only rearrange values. */
#include "lower.h"

enum {
    ONNX_FLOAT = 1,
    ONNX_INT64 = 7,
    ONNX_BOOL = 9,
    ONNX_HALF = 10,
    ONNX_DOUBLE = 11,
    ONNX_BRAIN_FLOAT = 16,
};

static sides sides_of(const lowering *self, list given)
{
    REQUIRE(given.count >= 0 && given.count <= MOST_AXES,
            "a shape is missing, or has more than %d axes", MOST_AXES);
    sides made = {.rank = given.count};
    for (int i = 0; i < given.count; i++)
        made.of[i] = to_integer(given.of[i]);
    return made;
}

static LOWER(lower_identity)
{
    return input_of(self, 0);
}

static LOWER(lower_dropout)
{
    list training = list_of(self, "training_mode", 2);
    REQUIRE(training.count < 1 || training.of[0] == 0, "training is not supported");
    return input_of(self, 0);
}

static LOWER(lower_constant)
{
    const node *node = self->node;
    REQUIRE(node->attribute_count == 1 && !node->attributes->text, "only numbers are supported");
    return view_of(&node->attributes->numbers);
}

static LOWER(lower_constant_of_shape)
{
    const attribute *given = find_attribute(self, "value");
    value one = given ? reshape(self, view_of(&given->numbers), (sides){0}) : scalar(self, 0);
    sides sides = sides_of(self, list_of(self, "shape", 0));
    count_values(self->space, &sides);
    return broadcast(self, one, &sides);
}

static LOWER(lower_range)
{
    list start = list_of(self, "start", 0), limit = list_of(self, "limit", 1),
         delta = list_of(self, "delta", 2);
    REQUIRE(start.count == 1 && limit.count == 1 && delta.count == 1, "it takes three numbers");
    int64_t count = to_integer(fmax(ceil((limit.of[0] - start.of[0]) / delta.of[0]), 0));
    value made = new_constant(self, (sides){1, {count}}, input_of(self, 0).whole);
    for (int64_t i = 0; i < count; i++)
        set_element(&made, i, start.of[0] + (double)i * delta.of[0]);
    return made;
}

/* Counts a negative place from the end, and then holds it between `low` and `high`. */
static int64_t bound(double place, int64_t length, int64_t low, int64_t high)
{
    int64_t whole = to_integer(place);
    return MAX(MIN(whole + (whole < 0 ? length : 0), high), low);
}

static LOWER(lower_shape)
{
    sides given = input_of(self, 0).sides;
    int64_t start = bound(number_of(self, "start", 0), given.rank, 0, given.rank);
    int64_t end = bound(number_of(self, "end", given.rank), given.rank, start, given.rank);
    value made = new_constant(self, (sides){1, {end - start}}, true);
    for (int64_t i = start; i < end; i++)
        set_element(&made, i - start, (double)given.of[i]);
    return made;
}

/* Every width of float is computed as float. */
static LOWER(lower_cast)
{
    value from = input_of(self, 0);
    const value *like = optional_input(self, 1);
    int64_t type = integer_of(self, "to", like && like->whole ? ONNX_INT64 : ONNX_FLOAT);
    bool whole =
        type != ONNX_FLOAT && type != ONNX_HALF && type != ONNX_DOUBLE && type != ONNX_BRAIN_FLOAT;
    REQUIRE(from.data || !whole, "only constants can become integers");
    if (!from.data)
        return from;
    value made = new_constant(self, from.sides, whole);
    for (int64_t i = 0, count = size_of(self, &made); i < count; i++)
        set_element(&made, i, type == ONNX_BOOL ? element(&from, i) != 0 : element(&from, i));
    return made;
}

static LOWER(lower_reshape)
{
    value from = input_of(self, 0);
    sides to = sides_of(self, list_of(self, "shape", 1));
    int open = -1;
    for (int i = 0; i < to.rank; i++) {
        if (!to.of[i] && i < from.sides.rank && !integer_of(self, "allowzero", 0))
            to.of[i] = from.sides.of[i];
        if (to.of[i] == -1 && open < 0)
            to.of[open = i] = 1;
    }
    int64_t known = count_values(self->space, &to);
    if (open >= 0 && known)
        to.of[open] = size_of(self, &from) / known;
    return reshape(self, from, to);
}

static LOWER(lower_flatten)
{
    value from = input_of(self, 0);
    double given = number_of(self, "axis", 1);
    int axis = given == from.sides.rank ? from.sides.rank : axis_of(self, given, from.sides.rank);
    sides to = {2, {1, 1}};
    for (int i = 0; i < from.sides.rank; i++)
        to.of[i >= axis] *= from.sides.of[i];
    return reshape(self, from, to);
}

static unsigned axes_of(const lowering *self, list given, int rank)
{
    unsigned axes = 0;
    for (int i = 0; i < given.count; i++)
        axes |= 1U << axis_of(self, given.of[i], rank);
    REQUIRE(__builtin_popcount(axes) == MAX(given.count, 0), "an axis is named twice");
    return axes;
}

static LOWER(lower_squeeze)
{
    value made = input_of(self, 0);
    unsigned axes = axes_of(self, list_of(self, "axes", 1), made.sides.rank);
    for (int axis = made.sides.rank; axis-- > 0;) {
        REQUIRE(!(axes >> axis & 1) || made.sides.of[axis] == 1, "axis %d is not of length 1",
                axis);
        if (axes ? axes >> axis & 1 : made.sides.of[axis] == 1)
            made = remove_axis(made, axis);
    }
    return made;
}

static LOWER(lower_unsqueeze)
{
    value made = input_of(self, 0);
    list given = list_of(self, "axes", 1);
    unsigned axes = axes_of(self, given, made.sides.rank + given.count);
    for (int axis = 0; axes >> axis; axis++)
        if (axes >> axis & 1)
            made = insert_axis(self, made, axis);
    return made;
}

static LOWER(lower_transpose)
{
    value from = input_of(self, 0);
    int rank = from.sides.rank, order[MOST_AXES] = {0};
    list given = list_of(self, "perm", NO_INPUT);
    REQUIRE(given.count < 0 || axes_of(self, given, rank) + 1 == 1U << rank,
            "perm leaves an axis out");
    for (int i = 0; i < rank; i++)
        order[i] = given.count < 0 ? rank - 1 - i : axis_of(self, given.of[i], rank);
    return permute(from, order);
}

static LOWER(lower_expand)
{
    value from = input_of(self, 0);
    sides given = sides_of(self, list_of(self, "shape", 1));
    sides to = common_sides(self, &from.sides, &given);
    return broadcast(self, from, &to);
}

static LOWER(lower_slice)
{
    value made = input_of(self, 0);
    list starts = list_of(self, "starts", 1), ends = list_of(self, "ends", 2);
    list axes = list_of(self, "axes", 3), steps = list_of(self, "steps", 4);
    REQUIRE(ends.count == starts.count, "starts and ends differ in number");
    for (int i = 0; i < starts.count; i++) {
        int axis = axis_of(self, i < axes.count ? axes.of[i] : i, made.sides.rank);
        int64_t step = i < steps.count ? to_integer(steps.of[i]) : 1, length = made.sides.of[axis];
        REQUIRE(step, "a step is zero");
        int64_t start =
            bound(starts.of[i], length, length || step > 0 ? 0 : -1, length - (step < 0));
        int64_t end = bound(ends.of[i], length, -(step < 0), length - (step < 0));
        made = slice(made, axis, start, MAX((end - start + step + (step < 0 ? 1 : -1)) / step, 0),
                     step);
    }
    return made;
}

static LOWER(lower_split)
{
    value from = input_of(self, 0);
    int axis = axis_of(self, number_of(self, "axis", 0), from.sides.rank);
    list given = list_of(self, "split", 1);
    int64_t start = 0, length = from.sides.of[axis], parts = (int64_t)self->node->output_count;
    for (int i = 0; i < parts; i++) {
        int64_t count =
            i < given.count ? to_integer(given.of[i]) : MIN(howmany(length, parts), length - start);
        REQUIRE(count >= 0 && start + count <= length, "the parts are longer than the whole");
        self->outputs[i] = slice(from, axis, start, count, 1);
        start += count;
    }
    return self->outputs[0];
}

static LOWER(lower_concat)
{
    value first = input_of(self, 0), like = first;
    int axis = axis_of(self, number_of(self, "axis", 1), first.sides.rank);
    sides total = first.sides;
    total.of[axis] = 0;
    for (size_t i = 0; i < self->node->input_count; i++) {
        value part = input_of(self, i);
        REQUIRE(part.sides.rank == total.rank, "the parts differ in their numbers of axes");
        total.of[axis] += part.sides.of[axis];
        like = like.data ? part : like;
    }
    value made = like.data ? new_constant(self, total, first.whole) : new_value(self, total, &like);
    for (int64_t i = 0, start = 0; i < (int64_t)self->node->input_count; i++) {
        value part = input_of(self, (size_t)i),
              room = slice(made, axis, start, part.sides.of[axis], 1);
        if (part.sides.of[axis])
            copy_into(self, room, broadcast(self, part, &room.sides));
        start += part.sides.of[axis];
    }
    made.fresh = false; /* several steps wrote it */
    return made;
}

static LOWER(lower_tile)
{
    value made = input_of(self, 0);
    sides repeats = sides_of(self, list_of(self, "repeats", 1));
    REQUIRE(repeats.rank == made.sides.rank, "repeats has the wrong length");
    count_values(self->space, &repeats);
    for (int i = 0; i < repeats.rank; i++) {
        if (repeats.of[i] == 1)
            continue;
        sides longer = made.sides;
        longer.of[i] *= repeats.of[i];
        made = insert_axis(self, made, i);
        sides repeated = made.sides;
        repeated.of[i] = repeats.of[i];
        made = reshape(self, broadcast(self, made, &repeated), longer);
    }
    return made;
}

const operation shape_operations[] = {
    {"Cast", lower_cast, 0},
    {"CastLike", lower_cast, 0},
    {"Concat", lower_concat, 0},
    {"Constant", lower_constant, 0},
    {"ConstantOfShape", lower_constant_of_shape, 0},
    {"Dropout", lower_dropout, 0},
    {"Expand", lower_expand, 0},
    {"Flatten", lower_flatten, 0},
    {"Identity", lower_identity, 0},
    {"Range", lower_range, 0},
    {"Reshape", lower_reshape, 0},
    {"Shape", lower_shape, 0},
    {"Slice", lower_slice, 0},
    {"Split", lower_split, 0},
    {"Squeeze", lower_squeeze, 0},
    {"Tile", lower_tile, 0},
    {"Transpose", lower_transpose, 0},
    {"Unsqueeze", lower_unsqueeze, 0},
    {0},
};
