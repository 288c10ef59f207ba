/* Polynomials over symbols, and what facts about them say of ranges. */
#include "symbols.h"

enum {
    MOST_TERMS = 32
};

static const long LARGEST = 1L << 48; /* of coefficients, so that adding two cannot overflow */

symbol *new_symbol(range *range, bool is_invariant)
{
    static size_t count;
    return NEW(symbol, count++, range, .is_invariant = is_invariant);
}

bool same_factors(const term *a, const term *b)
{
    return a->degree == b->degree &&
           memcmp(a->factors, b->factors, a->degree * sizeof *a->factors) == 0;
}

static const polynomial *with_term(const polynomial *sum, term added, long times)
{
    if (!sum || __builtin_mul_overflow(added.coefficient, times, &added.coefficient) ||
        added.coefficient > LARGEST || added.coefficient < -LARGEST)
        return NULL;
    polynomial *made = NEW(polynomial, {0});
    EACH (own, sum->terms) {
        if (same_factors(own, &added))
            added.coefficient += own->coefficient;
        else
            PUSH(made->terms, own);
    }
    if (added.coefficient)
        PUSH(made->terms, copy_of(&added, sizeof added));
    return made->terms.count > MOST_TERMS || labs(added.coefficient) > LARGEST ? NULL : made;
}

const polynomial *of_term(term term)
{
    static const polynomial zero;
    return with_term(&zero, term, 1);
}

const polynomial *constant(long value)
{
    return of_term((term){.coefficient = value});
}

const polynomial *of_symbol(const symbol *symbol)
{
    return of_term((term){1, 1, {symbol}});
}

const polynomial *add_times(const polynomial *a, long times, const polynomial *b)
{
    if (!b)
        return NULL;
    EACH (added, b->terms)
        a = with_term(a, *added, times);
    return a;
}

const polynomial *plus(const polynomial *a, long value)
{
    return with_term(a, (term){.coefficient = value}, 1);
}

const polynomial *multiply(const polynomial *a, const polynomial *b)
{
    if (!a || !b)
        return NULL;
    const polynomial *product = constant(0);
    EACH (left, a->terms) {
        EACH (right, b->terms) {
            term both = {left->coefficient, .degree = left->degree + right->degree};
            if (both.degree > MOST_FACTORS)
                return NULL;
            for (size_t i = 0, j = 0; i + j < both.degree;) {
                bool is_left =
                    j == right->degree ||
                    (i < left->degree && left->factors[i]->number < right->factors[j]->number);
                both.factors[i + j] = is_left ? left->factors[i] : right->factors[j];
                is_left ? i++ : j++;
            }
            product = with_term(product, both, right->coefficient);
        }
    }
    return product;
}

term part_of(const term *whole, bool invariant)
{
    term part = {.coefficient = invariant ? whole->coefficient : 1};
    for (size_t i = 0; i < whole->degree; i++)
        if (whole->factors[i]->is_invariant == invariant)
            part.factors[part.degree++] = whole->factors[i];
    return part;
}

bool is_constant(const polynomial *polynomial, long *value)
{
    if (!polynomial || polynomial->terms.count > 1 ||
        (polynomial->terms.count && polynomial->terms.items[0]->degree))
        return false;
    *value = polynomial->terms.count ? polynomial->terms.items[0]->coefficient : 0;
    return true;
}

static size_t count_varying_terms(const polynomial *polynomial)
{
    size_t count = 0;
    EACH (own, polynomial->terms)
        count += part_of(own, false).degree > 0;
    return count;
}

bool is_invariant(const polynomial *polynomial)
{
    return polynomial && !count_varying_terms(polynomial);
}

bool is_regular(const polynomial *polynomial)
{
    if (!polynomial)
        return false;
    EACH (own, polynomial->terms)
        for (size_t i = 0; i < own->degree; i++)
            if (!own->factors[i]->is_invariant && !own->factors[i]->is_counter)
                return false;
    return true;
}

range *range_of(const polynomial *polynomial)
{
    if (!polynomial)
        return range_of_type(long_type());
    range *sum = range_just(0);
    EACH (own, polynomial->terms) {
        range *product = range_just(own->coefficient);
        for (size_t i = 0; i < own->degree; i++)
            product = range_make(RANGE_PRODUCT, own->factors[i]->range, product);
        sum = range_make(RANGE_SUM, sum, product);
    }
    return sum;
}

const fact *with_fact(const fact *facts, const polynomial *not_negative)
{
    return not_negative ? NEW(fact, not_negative, .next = facts) : facts;
}

range *refine(const polynomial *subject, range *whole, const fact *facts)
{
    size_t varying = subject ? count_varying_terms(subject) : 0;
    for (const fact *known = facts; known && varying; known = known->next) {
        if (count_varying_terms(known->about) != varying || (known->is_bound && varying == 1))
            continue;
        const polynomial *below = add_times(subject, -1, known->about);
        const polynomial *above = add_times(subject, 1, known->about);
        if (is_invariant(below))
            whole = range_make(known->is_unequal ? RANGE_OTHER_THAN : RANGE_AT_LEAST, whole,
                               range_of(below));
        else if (is_invariant(above))
            whole = range_make(known->is_unequal ? RANGE_OTHER_THAN : RANGE_AT_MOST, whole,
                               range_of(above));
    }
    return whole;
}
