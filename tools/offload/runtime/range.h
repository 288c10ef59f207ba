/* Arithmetic on ranges of integers, which finds what part of an array a loop may touch. A result
 * holds every value that the operation can give, and perhaps more. */
#ifndef OFFLOAD_RANGE_H
#define OFFLOAD_RANGE_H

/* Both ends are inside. The least and the greatest long stand for no limit. */
typedef struct offload_range {
    long low, high;
} offload_range;

#define OFFLOAD_MOST __LONG_MAX__
#define OFFLOAD_LEAST (-OFFLOAD_MOST - 1)

static inline offload_range offload_between(long low, long high)
{
    return (offload_range){low, high};
}

static inline offload_range offload_just(long value)
{
    return (offload_range){value, value};
}

static inline int offload_is_empty(offload_range a)
{
    return a.low > a.high;
}

static inline int offload_is_bounded(offload_range a)
{
    return a.low != OFFLOAD_LEAST && a.high != OFFLOAD_MOST;
}

int offload_fits(offload_range a, offload_range limits);

offload_range offload_sum(offload_range a, offload_range b);
offload_range offload_difference(offload_range a, offload_range b);
offload_range offload_product(offload_range a, offload_range b);
offload_range offload_quotient(offload_range a, offload_range b);
offload_range offload_remainder(offload_range a, offload_range b);
offload_range offload_masked(offload_range a, offload_range b);
/* `a` times 2 to the power of `b`. */
offload_range offload_scaled(offload_range a, offload_range b);
offload_range offload_either(offload_range a, offload_range b);
/* What is left of `a` where it is known to compare so with some value of `b`. */
offload_range offload_at_least(offload_range a, offload_range b);
offload_range offload_at_most(offload_range a, offload_range b);
offload_range offload_other_than(offload_range a, offload_range b);
/* A counter that runs upward from some `first` to some `last`. */
offload_range offload_from_to(offload_range first, offload_range last);
/* After conversion to a type with those limits, which may wrap it. */
offload_range offload_converted(offload_range a, offload_range limits);
/* The most iterations that cover a `distance`, both ends included, in positive steps. */
offload_range offload_trips(offload_range distance, offload_range step);

/* An address is the sum of each subscript times its stride. */
typedef struct offload_dimension {
    offload_range stride, subscript;
} offload_dimension;

/* Whether other subscripts always give another address, as they do if no row runs into the next. */
int offload_are_distinct(const offload_dimension *dimensions, int count);

#endif
