/* Recipes for ranges. What is constant is worked out at once, by the code that programs run. */
#include "symbols.h"

enum {
    BUCKETS = 4093
};

static const struct {
    const char *name;
    offload_range (*apply)(offload_range a, offload_range b);
} recipes[] = {
    [RANGE_SUM] = {"offload_sum", offload_sum},
    [RANGE_DIFFERENCE] = {"offload_difference", offload_difference},
    [RANGE_PRODUCT] = {"offload_product", offload_product},
    [RANGE_QUOTIENT] = {"offload_quotient", offload_quotient},
    [RANGE_REMAINDER] = {"offload_remainder", offload_remainder},
    [RANGE_MASKED] = {"offload_masked", offload_masked},
    [RANGE_SCALED] = {"offload_scaled", offload_scaled},
    [RANGE_EITHER] = {"offload_either", offload_either},
    [RANGE_AT_LEAST] = {"offload_at_least", offload_at_least},
    [RANGE_AT_MOST] = {"offload_at_most", offload_at_most},
    [RANGE_OTHER_THAN] = {"offload_other_than", offload_other_than},
    [RANGE_FROM_TO] = {"offload_from_to", offload_from_to},
    [RANGE_CONVERTED] = {"offload_converted", offload_converted},
    [RANGE_TRIPS] = {"offload_trips", offload_trips},
    [RANGE_CHECKED] = {"offload_checked", NULL},
};

const char *recipe_name(recipe recipe)
{
    return recipes[recipe].name;
}

static range *intern(range wanted)
{
    static range *buckets[BUCKETS];
    size_t hash = (size_t)wanted.a * 31 + (size_t)wanted.b + (size_t)wanted.input +
                  (size_t)wanted.constant.high + wanted.recipe;
    range **bucket = &buckets[hash % BUCKETS];
    for (range *known = *bucket; known; known = known->next)
        if (known->recipe == wanted.recipe && known->a == wanted.a && known->b == wanted.b &&
            known->input == wanted.input && known->constant.low == wanted.constant.low &&
            known->constant.high == wanted.constant.high)
            return known;
    wanted.next = *bucket;
    return *bucket = copy_of(&wanted, sizeof wanted);
}

/* No array is as large as all that an int can count. */
range *range_between(long low, long high)
{
    return intern((range){.constant = {low, high},
                          .has_low = low == high || low > INT32_MIN,
                          .has_high = low == high || high < INT32_MAX});
}

range *range_just(long value)
{
    return range_between(value, value);
}

range *range_of_input(const variable *input)
{
    range *plain = intern((range){RANGE_INPUT, .input = input, .has_low = true, .has_high = true});
    bool may_not_fit = !input->type->is_signed && input->type->size == sizeof(long);
    return may_not_fit ? range_make(RANGE_CHECKED, plain, range_of_type(input->type)) : plain;
}

range *range_of_type(const type *type)
{
    if (type->is_bool)
        return range_between(0, 1);
    int bits = 8 * (int)type->size - type->is_signed;
    long high = bits >= 63 ? OFFLOAD_MOST : (1L << bits) - 1;
    return range_between(type->is_signed ? -high - 1 : 0, high);
}

bool is_never_negative(const range *whole)
{
    return whole->recipe == RANGE_CONSTANT && whole->constant.low >= 0;
}

static void foresee_bounds(range *made)
{
    const range *a = made->a, *b = made->b;
    bool is_a_bounded = a->has_low && a->has_high, is_b_bounded = b->has_low && b->has_high;
    made->has_low = made->has_high = is_a_bounded && is_b_bounded;
    if (made->recipe == RANGE_SUM || made->recipe == RANGE_EITHER) {
        made->has_low = a->has_low && b->has_low;
        made->has_high = a->has_high && b->has_high;
    } else if (made->recipe == RANGE_DIFFERENCE) {
        made->has_low = a->has_low && b->has_high;
        made->has_high = a->has_high && b->has_low;
    } else if (made->recipe == RANGE_REMAINDER || made->recipe == RANGE_MASKED) {
        made->has_low = made->has_high = is_b_bounded;
    } else if (made->recipe == RANGE_FROM_TO) {
        made->has_low = a->has_low;
        made->has_high = b->has_high;
    } else if (made->recipe == RANGE_CONVERTED) {
        made->has_low = is_a_bounded || b->has_low;
        made->has_high = is_a_bounded || b->has_high;
    } else if (made->recipe >= RANGE_AT_LEAST) {
        made->has_low = a->has_low || (made->recipe == RANGE_AT_LEAST && b->has_low);
        made->has_high = a->has_high || (made->recipe == RANGE_AT_MOST && b->has_high);
    }
}

static bool changes_nothing(recipe recipe, const range *a, const range *b)
{
    switch (recipe) {
    case RANGE_SUM:
    case RANGE_DIFFERENCE:
        return b == range_just(0);
    case RANGE_PRODUCT:
    case RANGE_QUOTIENT:
        return b == range_just(1);
    case RANGE_EITHER:
        return a == b || (a->recipe == recipe && (a->a == b || a->b == b));
    case RANGE_AT_LEAST:
    case RANGE_AT_MOST:
    case RANGE_OTHER_THAN:
        return a->recipe == recipe && a->b == b;
    case RANGE_CHECKED:
    case RANGE_CONVERTED:
        return (a->recipe == RANGE_CHECKED && a->b == b) ||
               (a->recipe == RANGE_CONSTANT && offload_fits(a->constant, b->constant));
    default:
        return false;
    }
}

range *range_make(recipe recipe, range *a, range *b)
{
    if (changes_nothing(recipe, a, b))
        return a;
    if ((recipe == RANGE_SUM || recipe == RANGE_PRODUCT) && changes_nothing(recipe, b, a))
        return b;
    if (recipe == RANGE_SUM && b == range_just(-1)) /* one spelling, so that it is shared */
        return range_make(RANGE_DIFFERENCE, a, range_just(1));
    if (a->recipe == RANGE_CONSTANT && b->recipe == RANGE_CONSTANT && recipes[recipe].apply) {
        offload_range result = recipes[recipe].apply(a->constant, b->constant);
        return range_between(result.low, result.high);
    }
    range made = {recipe, a, b,
                  .has_check = recipe == RANGE_CHECKED || a->has_check || b->has_check};
    foresee_bounds(&made);
    return intern(made);
}
