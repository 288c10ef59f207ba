/* Values, and other ways to look at them. */
#include "lower.h"

static value row_major(value from)
{
    int64_t stride = 1;
    for (int i = from.sides.rank; i-- > 0; stride *= from.sides.of[i])
        from.strides[i] = stride;
    from.fresh = false;
    return from;
}

value view_of(const tensor *tensor)
{
    return row_major((value){.sides = tensor->sides, .whole = tensor->whole, .data = tensor->data});
}

int64_t size_of(const lowering *self, const value *value)
{
    return count_values(self->space, &value->sides);
}

static int64_t place_of(const value *value, int64_t index)
{
    int64_t place = value->offset;
    for (int i = value->sides.rank; index && i-- > 0; index /= value->sides.of[i])
        place += index % value->sides.of[i] * value->strides[i];
    return place;
}

double element(const value *value, int64_t index)
{
    int64_t whole, place = place_of(value, index);
    float real;
    if (value->whole)
        memcpy(&whole, (const char *)value->data + place * (int64_t)sizeof whole, sizeof whole);
    else
        memcpy(&real, (const char *)value->data + place * (int64_t)sizeof real, sizeof real);
    return value->whole ? (double)whole : real;
}

void spend(const lowering *self, int64_t count)
{
    *self->work_left -= count;
    REQUIRE(*self->work_left >= 0, "the model asks for far more constants than it holds");
}

value new_constant(const lowering *self, sides sides, bool whole)
{
    int64_t count = count_values(self->space, &sides);
    spend(self, count);
    void *data = allocate(self->space, (size_t)count, whole ? sizeof(int64_t) : sizeof(float));
    return view_of(&(tensor){"", sides, whole, data});
}

void set_element(const value *constant, int64_t index, double number)
{
    if (constant->whole)
        ((int64_t *)constant->data)[place_of(constant, index)] = to_integer(number);
    else
        ((float *)constant->data)[place_of(constant, index)] = (float)number;
}

value scalar(const lowering *self, double number)
{
    value made = new_constant(self, (sides){0}, false);
    set_element(&made, 0, number);
    return made;
}

value permute(value from, const int *order)
{
    value made = from;
    for (int i = 0; i < from.sides.rank; i++) {
        made.sides.of[i] = from.sides.of[order[i]];
        made.strides[i] = from.strides[order[i]];
    }
    return made;
}

value move_axis(value from, int axis, int to)
{
    int order[MOST_AXES] = {0};
    for (int i = 0, next = 0; i < from.sides.rank; i++) {
        next += next == axis;
        order[i] = i == to ? axis : next++;
    }
    return permute(from, order);
}

value insert_axis(const lowering *self, value from, int axis)
{
    int last = from.sides.rank++;
    REQUIRE(last < MOST_AXES, "a tensor would have more than %d axes", MOST_AXES);
    from.sides.of[last] = 1;
    from.strides[last] = 0;
    return move_axis(from, last, axis);
}

value remove_axis(value from, int axis)
{
    value made = move_axis(from, axis, from.sides.rank - 1);
    made.sides.rank--;
    return made;
}

value slice(value from, int axis, int64_t start, int64_t count, int64_t step)
{
    from.offset += count ? start * from.strides[axis] : 0;
    from.strides[axis] *= count > 1 ? step : 1;
    from.sides.of[axis] = count;
    from.fresh = false;
    return from;
}

static _Noreturn void mismatch(const lowering *self, const sides *a, const sides *b)
{
    refuse(self->space, "%s does not go with %s", describe_sides(self->space, a),
           describe_sides(self->space, b));
}

value broadcast(const lowering *self, value from, const sides *to)
{
    sides given = from.sides;
    while (from.sides.rank < to->rank)
        from = insert_axis(self, from, 0);
    for (int i = 0; i < from.sides.rank; i++) {
        if (from.sides.rank > to->rank || (from.sides.of[i] != to->of[i] && from.sides.of[i] != 1))
            mismatch(self, &given, to);
        from.fresh &= from.sides.of[i] == to->of[i];
        from.strides[i] *= from.sides.of[i] != 1;
    }
    from.sides = *to;
    return from;
}

sides common_sides(const lowering *self, const sides *a, const sides *b)
{
    sides made = a->rank > b->rank ? *a : *b;
    const sides *shorter = a->rank > b->rank ? b : a;
    for (int i = 0; i < shorter->rank; i++) {
        int64_t *side = &made.of[made.rank - shorter->rank + i];
        if (*side != shorter->of[i] && *side != 1 && shorter->of[i] != 1)
            mismatch(self, a, b);
        *side = *side == 1 ? shorter->of[i] : *side;
    }
    count_values(self->space, &made);
    return made;
}

bool is_dense(const value *given)
{
    value ordered = row_major(*given);
    for (int i = 0; i < given->sides.rank; i++)
        if (given->sides.of[i] > 1 && given->strides[i] != ordered.strides[i])
            return false;
    return true;
}

value dense(lowering *self, value from)
{
    if (is_dense(&from))
        return from;
    value made =
        from.data ? new_constant(self, from.sides, from.whole) : new_value(self, from.sides, NULL);
    copy_into(self, made, from);
    return made;
}

value reshape(lowering *self, value from, sides to)
{
    if (count_values(self->space, &to) != size_of(self, &from))
        mismatch(self, &from.sides, &to);
    value made = dense(self, from);
    bool fresh = made.fresh;
    made.sides = to;
    made = row_major(made);
    made.fresh = fresh;
    return made;
}
