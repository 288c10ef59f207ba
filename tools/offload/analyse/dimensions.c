/* Seeing offsets such as 8 * (i * n + j) as a subscript for each of several strides.
 *
 * Any split is right, since the host code checks that no subscript runs into the next stride. A
 * poor one only fails that check. */
#include "nest.h"

enum {
    MOST_STRIDES = 12,
    LEAST_ROW = 16, /* elements, below which a constant factor is hardly the length of a row */
};

typedef struct strides {
    term list[MOST_STRIDES]; /* the largest first, as far as can be told */
    size_t count;
} strides;

static void add_stride(strides *found, term added)
{
    size_t place = 0;
    added.coefficient = labs(added.coefficient);
    while (place < found->count && (found->list[place].degree > added.degree ||
                                    (found->list[place].degree == added.degree &&
                                     found->list[place].coefficient >= added.coefficient))) {
        if (same_factors(&found->list[place], &added) &&
            found->list[place].coefficient == added.coefficient)
            return;
        place++;
    }
    if (found->count == MOST_STRIDES)
        return;
    memmove(found->list + place + 1, found->list + place, (found->count++ - place) * sizeof added);
    found->list[place] = added;
}

/* A step along a diagonal is the sum of two strides, and not one of its own. */
static bool is_diagonal(const strides *all, const term *own)
{
    for (const term *a = all->list; a < all->list + all->count; a++)
        for (const term *b = a + 1; b < all->list + all->count; b++)
            if (!own->degree && !a->degree && a->coefficient >= 4 * b->coefficient &&
                own->coefficient == a->coefficient + b->coefficient)
                return true;
    return false;
}

static strides find_strides(accesses touched)
{
    strides all = {.count = 0}, kept = {.count = 0};
    add_stride(&all, (term){.coefficient = 1});
    EACH (own, touched) {
        EACH (part, own->address.polynomial->terms) {
            if (part_of(part, false).degree)
                add_stride(&all, part_of(part, true));
            else if (part->degree == 1 && labs(part->coefficient) >= LEAST_ROW * own->size)
                add_stride(&all, (term){.coefficient = part->coefficient}); /* a row that stays */
        }
    }
    for (size_t i = 0; i < all.count; i++)
        if (!is_diagonal(&all, &all.list[i]))
            add_stride(&kept, all.list[i]);
    return kept;
}

static bool remove_factors(term *whole, const term *stride)
{
    term rest = {whole->coefficient, .degree = 0};
    size_t matched = 0;
    for (size_t i = 0; i < whole->degree; i++) {
        if (matched < stride->degree && whole->factors[i] == stride->factors[matched])
            matched++;
        else
            rest.factors[rest.degree++] = whole->factors[i];
    }
    *whole = rest;
    return matched == stride->degree;
}

/* Gives what is left over. */
static long distribute(const strides *all, term own, const polynomial **parts)
{
    for (size_t i = 0; i < all->count && own.coefficient; i++) {
        term share = own;
        if (!remove_factors(&share, &all->list[i]))
            continue;
        share.coefficient = own.coefficient / all->list[i].coefficient;
        own.coefficient %= all->list[i].coefficient;
        parts[i] = add_times(parts[i], 1, of_term(share));
    }
    return own.coefficient;
}

/* It is split so that the middle of the lesser subscripts lies inside a row, if that is known; and
 * otherwise as a small step from a neighbouring row. */
static void distribute_constant(const strides *all, long rest, const polynomial **parts)
{
    for (size_t i = 0; i < all->count; i++) {
        long stride = all->list[i].coefficient;
        if (all->list[i].degree)
            continue;
        range *lesser = range_just(0);
        for (size_t j = i + 1; j < all->count; j++)
            lesser =
                range_make(RANGE_SUM, lesser, range_of(multiply(parts[j], of_term(all->list[j]))));
        bool is_known = lesser->recipe == RANGE_CONSTANT && lesser->has_low && lesser->has_high;
        long middle =
            rest + (is_known ? (lesser->constant.low + lesser->constant.high) / 2 : stride / 2);
        long share = middle / stride - (middle % stride < 0);
        parts[i] = plus(parts[i], share);
        rest -= share * stride;
    }
}

static bool split_offset(const strides *all, const polynomial *offset, subscripts *split)
{
    const polynomial *parts[MOST_STRIDES];
    long fixed = 0;
    for (size_t i = 0; i < all->count; i++)
        parts[i] = constant(0);
    EACH (own, offset->terms) {
        if (!own->degree)
            fixed = own->coefficient;
        else if (distribute(all, *own, parts))
            return false;
    }
    distribute_constant(all, fixed, parts);
    for (size_t i = 0; i < all->count; i++) {
        if (!parts[i])
            return false;
        PUSH(*split, parts[i]);
    }
    return true;
}

/* Whether the check at run time is sure to fail, or very likely to. */
static bool is_hopeless(const layout *made, const array *whole, long element_size)
{
    offload_dimension known[MOST_STRIDES];
    int count = 0;
    bool has_open_subscript = false;
    for (size_t i = made->strides.count; i--;) {
        const range *stride = made->strides.items[i], *subscript = made->subscripts.items[i];
        if (stride->recipe != RANGE_CONSTANT)
            continue;
        if (has_open_subscript && stride->constant.low < LEAST_ROW * element_size &&
            !is_aggregate(whole->variable->type->element))
            return true;
        if (subscript->recipe == RANGE_CONSTANT)
            known[count++] = (offload_dimension){stride->constant, subscript->constant};
        has_open_subscript |= subscript->recipe != RANGE_CONSTANT && stride->constant.low > 1;
    }
    return !offload_are_distinct(known, count);
}

layout *split_offsets(accesses touched, subscripts *split)
{
    strides all = find_strides(touched);
    layout *made = NEW(layout, .array = touched.items[0]->address.array);
    for (size_t i = 0; i < touched.count; i++)
        if (all.count < 2 || !split_offset(&all, touched.items[i]->address.polynomial, &split[i]))
            return NULL;
    for (size_t d = 0; d < all.count; d++) {
        range *whole = NULL;
        for (size_t i = 0; i < touched.count; i++) {
            const polynomial *subscript = split[i].items[d];
            range *own = refine(subscript, range_of(subscript), touched.items[i]->facts);
            whole = whole ? range_make(RANGE_EITHER, whole, own) : own;
        }
        if (!whole || !whole->has_low || !whole->has_high)
            return NULL;
        if (whole == range_just(0))
            continue;
        PUSH(made->strides, range_of(of_term(all.list[d])));
        PUSH(made->subscripts, whole);
    }
    return is_hopeless(made, made->array, touched.items[0]->size) ? NULL : made;
}
