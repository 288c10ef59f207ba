/* C's integer arithmetic, on polynomials and ranges. */
#include "follow.h"

value exactly(const polynomial *polynomial, range *range)
{
    return (value){polynomial ? polynomial : of_symbol(new_symbol(range, false)), .range = range};
}

value just(long number)
{
    return exactly(constant(number), range_just(number));
}

value unknown(const type *type)
{
    return type->kind == TYPE_INTEGER ? exactly(NULL, range_of_type(type)) : (value){0};
}

static symbol *invariant_symbol(follower *self, range *range)
{
    EACH (known, self->invariants)
        if (known->range == range)
            return known;
    PUSH(self->invariants, new_symbol(range, true));
    return LAST(self->invariants);
}

value opaque(follower *self, range *range, bool is_invariant)
{
    if (range->recipe == RANGE_CONSTANT && range->constant.low == range->constant.high)
        return exactly(constant(range->constant.low), range);
    return exactly(is_invariant ? of_symbol(invariant_symbol(self, range)) : NULL, range);
}

/* Tells proofs that `a` is at least `b` wherever the symbol of `made` exists. */
static void attach_fact(value made, const polynomial *a, const polynomial *b)
{
    long ignored;
    if (is_constant(made.polynomial, &ignored))
        return;
    symbol *own = (symbol *)made.polynomial->terms.items[0]->factors[0];
    own->facts = with_fact(own->facts, add_times(a, -1, b));
}

value refined(value known, const fact *facts)
{
    if (known.range)
        known.range = refine(known.polynomial, known.range, facts);
    return known;
}

/* Multiplying by a large number in few bits is how hashes are made, and they do wrap. */
static bool looks_like_hash(value loose, const type *type)
{
    EACH (own, loose.polynomial->terms)
        if (type->size < (long)sizeof(long) && labs(own->coefficient) > 1 << 24)
            return true;
    return type->size < (long)sizeof(int);
}

value settle(follower *self, value loose, const type *type, bool meant_to_fit)
{
    if (!loose.is_loose)
        return loose;
    range *limits = range_of_type(type);
    loose = refined(loose, self->facts);
    range *converted = range_make(RANGE_CONVERTED, loose.range, limits);
    if (converted == loose.range)
        return exactly(loose.polynomial, converted);
    if (loose.range->recipe != RANGE_CONSTANT && !looks_like_hash(loose, type) &&
        (is_invariant(loose.polynomial) || (meant_to_fit && is_regular(loose.polynomial))))
        return exactly(loose.polynomial, range_make(RANGE_CHECKED, loose.range, limits));
    return exactly(NULL, converted);
}

value convert(follower *self, value operand, const type *from, const type *to)
{
    if (to->kind != TYPE_INTEGER || from->kind != TYPE_INTEGER || to->is_bool) {
        value made = unknown(to);
        made.condition = to->is_bool ? operand.condition : NULL;
        return made;
    }
    if (to->size > from->size)
        operand = settle(self, operand, from, true);
    operand.is_loose |= to->is_signed == from->is_signed
                            ? to->size < from->size
                            : from->is_signed || to->size <= from->size;
    return operand;
}

/* A sum that is the same throughout, such as `n + 2`, is one factor, and so can be a stride. */
static const polynomial *as_factor(follower *self, value own, value other)
{
    long ignored;
    if (own.polynomial->terms.count < 2 || !is_invariant(own.polynomial) ||
        is_constant(other.polynomial, &ignored))
        return own.polynomial;
    return opaque(self, range_of(own.polynomial), true).polynomial;
}

/* Where all that varies cancels out, the range has to be the one value, as for any invariant. */
value add_values(follower *self, value a, long sign, value b)
{
    value sum = exactly(add_times(a.polynomial, sign, b.polynomial),
                        range_make(sign > 0 ? RANGE_SUM : RANGE_DIFFERENCE, a.range, b.range));
    if (!is_invariant(sum.polynomial) || is_invariant(a.polynomial))
        return sum;
    keep_checks(self->nest, sum.range);
    return exactly(sum.polynomial, range_of(sum.polynomial));
}

static value calculate_in_ring(follower *self, char operation, value a, value b)
{
    if (operation == '*')
        return exactly(multiply(as_factor(self, a, b), as_factor(self, b, a)),
                       range_make(RANGE_PRODUCT, a.range, b.range));
    return add_values(self, a, operation == '+' ? 1 : -1, b);
}

/* A shift rounds down and a division toward zero; they agree where nothing is negative. */
static value divide(follower *self, value a, value b, bool rounds_down)
{
    long divisor;
    bool is_fixed = is_invariant(a.polynomial) && is_invariant(b.polynomial);
    bool is_natural = is_never_negative(a.range);
    if (is_fixed && !is_natural) {
        a.range = range_make(RANGE_CHECKED, a.range, range_between(0, OFFLOAD_MOST));
        is_natural = true;
    }
    range *quotient = range_make(RANGE_QUOTIENT, a.range, b.range);
    if (rounds_down && !is_natural) {
        range *sign = range_make(RANGE_AT_MOST, range_make(RANGE_EITHER, a.range, range_just(0)),
                                 range_just(0));
        quotient =
            range_make(RANGE_SUM, quotient, range_make(RANGE_AT_LEAST, sign, range_just(-1)));
    }
    value made = opaque(self, quotient, is_fixed);
    if (is_constant(b.polynomial, &divisor) && divisor > 0) {
        const polynomial *whole = add_times(constant(0), divisor, made.polynomial);
        attach_fact(made, plus(a.polynomial, is_natural ? 0 : divisor - 1), whole);
        attach_fact(made, plus(whole, divisor - 1), a.polynomial);
    }
    return made;
}

value calculate(follower *self, const char *operation, value a, value b, const type *type)
{
    if (type->kind != TYPE_INTEGER || !a.range || !b.range)
        return unknown(type);
    if (is_among(operation, "<< >>")) {
        bool is_fixed = is_invariant(b.polynomial) && !b.is_loose;
        b = opaque(self, range_make(RANGE_SCALED, range_just(1), b.range), is_fixed);
        if (*operation == '>')
            return divide(self, settle(self, a, type, true), b, true);
        value shifted = calculate_in_ring(self, '*', a, b);
        shifted.is_loose = true;
        return shifted;
    }
    if (is_among(operation, "+ - *")) {
        value made = refined(calculate_in_ring(self, *operation, a, b), self->facts);
        made.is_loose = a.is_loose || b.is_loose || !type->is_signed || self->nest->program->wraps;
        return made;
    }
    a = settle(self, a, type, *operation == '/');
    b = settle(self, b, type, *operation == '/');
    if (*operation == '/')
        return divide(self, a, b, false);
    if (!is_among(operation, "% &"))
        return unknown(type);
    return opaque(self,
                  range_make(*operation == '%' ? RANGE_REMAINDER : RANGE_MASKED, a.range, b.range),
                  is_invariant(a.polynomial) && is_invariant(b.polynomial));
}

value extreme(follower *self, bool is_least, value a, value b)
{
    recipe limit = is_least ? RANGE_AT_MOST : RANGE_AT_LEAST;
    range *either = range_make(RANGE_EITHER, a.range, b.range);
    value made = opaque(self, range_make(limit, range_make(limit, either, a.range), b.range),
                        is_invariant(a.polynomial) && is_invariant(b.polynomial));
    const polynomial *both[] = {a.polynomial, b.polynomial};
    for (size_t i = 0; i < LENGTH(both); i++)
        attach_fact(made, is_least ? both[i] : made.polynomial,
                    is_least ? made.polynomial : both[i]);
    return made;
}
