/* Arithmetic on ranges of integers. */
#include "range.h"

__extension__ typedef __int128 wide;

static const offload_range NOTHING = {1, 0}, ANYTHING = {OFFLOAD_LEAST, OFFLOAD_MOST};

static wide least(wide a, wide b)
{
    return a < b ? a : b;
}

static wide most(wide a, wide b)
{
    return a > b ? a : b;
}

static offload_range narrow(wide low, wide high)
{
    if (low >= OFFLOAD_MOST || high <= OFFLOAD_LEAST)
        return ANYTHING;
    return offload_between((long)most(low, OFFLOAD_LEAST), (long)least(high, OFFLOAD_MOST));
}

static offload_range around(wide a, wide b, wide c, wide d)
{
    return narrow(least(least(a, b), least(c, d)), most(most(a, b), most(c, d)));
}

static int has_empty(offload_range a, offload_range b)
{
    return offload_is_empty(a) || offload_is_empty(b);
}

int offload_fits(offload_range a, offload_range limits)
{
    return offload_is_empty(a) ||
           (offload_is_bounded(a) && a.low >= limits.low && a.high <= limits.high);
}

offload_range offload_sum(offload_range a, offload_range b)
{
    if (has_empty(a, b))
        return NOTHING;
    return narrow(least(a.low, b.low) == OFFLOAD_LEAST ? OFFLOAD_LEAST : (wide)a.low + b.low,
                  most(a.high, b.high) == OFFLOAD_MOST ? OFFLOAD_MOST : (wide)a.high + b.high);
}

offload_range offload_difference(offload_range a, offload_range b)
{
    if (has_empty(a, b))
        return NOTHING;
    return offload_sum(
        a, narrow(b.high == OFFLOAD_MOST ? OFFLOAD_LEAST : -(wide)b.high, -(wide)b.low));
}

offload_range offload_product(offload_range a, offload_range b)
{
    if (has_empty(a, b))
        return NOTHING;
    if (!offload_is_bounded(a) || !offload_is_bounded(b))
        return ANYTHING;
    return around((wide)a.low * b.low, (wide)a.low * b.high, (wide)a.high * b.low,
                  (wide)a.high * b.high);
}

offload_range offload_quotient(offload_range a, offload_range b)
{
    if (has_empty(a, b))
        return NOTHING;
    if (!offload_is_bounded(a) || (b.low <= 0 && b.high >= 0))
        return ANYTHING;
    return around(a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high);
}

offload_range offload_remainder(offload_range a, offload_range b)
{
    if (has_empty(a, b))
        return NOTHING;
    if (offload_is_bounded(a) && a.low == a.high && b.low == b.high && b.low)
        return offload_just(a.low % b.low);
    if (!offload_is_bounded(b) || b.low <= 0)
        return ANYTHING;
    return narrow(most(least(a.low, 0), 1 - b.high), least(most(a.high, 0), b.high - 1));
}

offload_range offload_masked(offload_range a, offload_range b)
{
    if (has_empty(a, b))
        return NOTHING;
    if (offload_is_bounded(a) && offload_is_bounded(b) && a.low == a.high && b.low == b.high)
        return offload_just(a.low & b.low);
    if (a.low < 0 && b.low < 0)
        return ANYTHING;
    return narrow(0, least(a.low < 0 ? OFFLOAD_MOST : a.high, b.low < 0 ? OFFLOAD_MOST : b.high));
}

offload_range offload_scaled(offload_range a, offload_range b)
{
    if (has_empty(a, b))
        return NOTHING;
    if (b.low < 0 || b.high > 62)
        return ANYTHING;
    return offload_product(a, offload_between(1L << b.low, 1L << b.high));
}

offload_range offload_either(offload_range a, offload_range b)
{
    if (has_empty(a, b))
        return offload_is_empty(a) ? b : a;
    return narrow(least(a.low, b.low), most(a.high, b.high));
}

offload_range offload_at_least(offload_range a, offload_range b)
{
    return has_empty(a, b) ? a : narrow(most(a.low, b.low), a.high);
}

offload_range offload_at_most(offload_range a, offload_range b)
{
    return has_empty(a, b) ? a : narrow(a.low, least(a.high, b.high));
}

offload_range offload_other_than(offload_range a, offload_range b)
{
    if (b.low != b.high || !offload_is_bounded(b))
        return a;
    return offload_between(a.low + (a.low == b.low), a.high - (a.high == b.low));
}

offload_range offload_from_to(offload_range first, offload_range last)
{
    return has_empty(first, last) ? NOTHING : offload_between(first.low, last.high);
}

offload_range offload_converted(offload_range a, offload_range limits)
{
    return offload_fits(a, limits) ? a : limits;
}

offload_range offload_trips(offload_range distance, offload_range step)
{
    if (has_empty(distance, step) || distance.high < 0)
        return offload_just(0);
    if (distance.high == OFFLOAD_MOST || step.low <= 0)
        return offload_between(0, OFFLOAD_MOST);
    return offload_just(distance.high / step.low + 1);
}

static int varies(const offload_dimension *dimension)
{
    return dimension->subscript.low < dimension->subscript.high;
}

/* Each stride has to exceed all that the others which are no larger can add up to. */
int offload_are_distinct(const offload_dimension *dimensions, int count)
{
    for (const offload_dimension *own = dimensions; own < dimensions + count; own++) {
        if (!varies(own))
            continue;
        if (own->stride.low != own->stride.high || !offload_is_bounded(own->subscript))
            return 0;
        offload_range reach = offload_just(0);
        for (const offload_dimension *other = dimensions; other < dimensions + count; other++) {
            if (other == own || !varies(other) || other->stride.low > own->stride.low)
                continue;
            offload_range span = offload_difference(other->subscript, other->subscript);
            reach = offload_sum(reach, offload_product(span, other->stride));
        }
        if (reach.high >= own->stride.low)
            return 0;
    }
    return 1;
}
