/* Following a loop, and counting its iterations where that can be done. */
#include "follow.h"

enum {
    USUAL_TRIPS = 16 /* of a loop that cannot be counted, for estimates */
};

typedef struct header {
    counting counting;
    node *test, *bound;
    bool is_strict;
    long lead; /* the 1 of `i + 1 < n` */
    const type *compared;
} header;

static bool read_start(counting *loop, node *start)
{
    nodes parts = statements_of(start);
    node *only = parts.count == 1 ? parts.items[0] : NULL;
    if (!only || !only->children.count ||
        (only->kind != NODE_DECLARATION && !is_operator(only, NODE_ASSIGN, "=")))
        return false;
    loop->variable = target_of(only);
    loop->first = LAST(only->children);
    return loop->variable && loop->variable->type->kind == TYPE_INTEGER &&
           !loop->variable->type->is_bool && !loop->variable->is_exposed;
}

static bool read_step(counting *loop, node *step)
{
    if (target_of(step) != loop->variable)
        return false;
    loop->goes_down = *step->word == '-';
    if (step->kind != NODE_ASSIGN)
        return true;
    loop->step = child(step, 1);
    if (is_among(step->word, "+= -="))
        return loop->step->type->kind == TYPE_INTEGER;
    node *sum = without_implicit_casts(loop->step);
    if (!same(step->word, "=") || !is_operator(sum, NODE_BINARY, "+ -") ||
        sum->type->kind != TYPE_INTEGER || !is_just(child(sum, 0), loop->variable))
        return false;
    loop->goes_down = *sum->word == '-';
    loop->step = child(sum, 1);
    return true;
}

static bool read_test(header *read, node *test)
{
    for (; is_operator(test, NODE_BINARY, "&&"); test = child(test, 0))
        read->counting.may_stop_early = true;
    bool is_unequal = is_operator(test, NODE_BINARY, "!=") && !read->counting.step;
    if (!is_unequal && !is_operator(test, NODE_BINARY, "< <= > >="))
        return false;
    const node *left = without_implicit_casts(child(test, 0));
    if (*test->word == '<' && is_operator(left, NODE_BINARY, "+") &&
        same_type(left->type, child(test, 0)->type)) {
        const node *lead = without_implicit_casts(child(left, 1));
        read->lead = lead->kind == NODE_INTEGER && lead->integer > 0 && lead->integer < INT16_MAX
                         ? lead->integer
                         : 0;
        left = read->lead ? child(left, 0) : left;
    }
    bool is_left = is_just(left, read->counting.variable);
    read->test = test;
    read->bound = child(test, is_left);
    read->compared = read->bound->type;
    read->is_strict = is_unequal || !test->word[1];
    return (is_left || is_just(child(test, 1), read->counting.variable)) &&
           read->compared->kind == TYPE_INTEGER &&
           (is_unequal || ((*test->word == '>') == is_left) == read->counting.goes_down);
}

static bool is_steady(const node *part, const node *loop)
{
    nodes parts = part ? all_nodes(part) : (nodes){0};
    EACH (own, parts)
        if (own->kind == NODE_ASSIGN || target_of(own) ||
            (own->variable && (count_writes(loop, own->variable) ||
                               (own->variable->is_exposed && !is_input(own->variable)))))
            return false;
    return true;
}

static bool read_header(header *read, const node *loop)
{
    counting *counting = &read->counting;
    if (loop->kind != NODE_FOR || !read_start(counting, child(loop, 0)) ||
        !read_step(counting, child(loop, 2)) || !read_test(read, child(loop, 1)))
        return false;
    nodes parts = all_nodes(loop);
    EACH (part, parts)
        counting->may_stop_early |= part->kind == NODE_BREAK && jump_target(part) == loop;
    return count_writes(loop, counting->variable) == 2 && is_steady(read->bound, loop) &&
           is_steady(counting->step, loop);
}

/* A least or a greatest of two, as in the bound of a tile, brings facts of its own. */
static range *range_of_distance(const polynomial *distance, range *at_most)
{
    range *found = range_of(distance);
    if (!distance)
        return at_most;
    EACH (own, distance->terms)
        if (own->degree == 1)
            found = refine(distance, found, own->factors[0]->facts);
    return is_invariant(distance) ? at_most->has_check ? at_most : found
                                  : range_make(RANGE_AT_MOST, at_most, found);
}

static void require(follower *self, range *value, range *limits)
{
    keep_checks(self->nest, range_make(RANGE_CHECKED, value, limits));
}

static bool may_wrap(const follower *self, const header *read)
{
    const type *own = read->counting.variable->type;
    return !own->is_signed || own->size < (long)sizeof(int) || !read->compared->is_signed ||
           self->nest->program->wraps;
}

static void state_bounds(follower *self, counting *loop, value last)
{
    long sign = loop->goes_down ? -1 : 1, stride;
    const polynomial *own = of_symbol(loop->symbol), *zero = constant(0);
    const polynomial *gone = add_times(zero, sign, add_times(own, -1, loop->start.polynomial));
    const polynomial *ends[] = {gone, add_times(zero, sign, add_times(last.polynomial, -1, own))};
    for (size_t i = 0; i < LENGTH(ends); i++)
        if (ends[i])
            self->facts = NEW(fact, ends[i], .is_bound = true, .next = self->facts);
    if (is_constant(loop->stride.polynomial, &stride) && stride > 1) {
        const polynomial *off = add_times(gone, -stride, of_symbol(new_symbol(loop->trips, false)));
        self->facts = with_fact(with_fact(self->facts, off), add_times(zero, -1, off));
    }
}

static void make_symbol(follower *self, header *read, value last, bool is_bounded)
{
    counting *loop = &read->counting;
    value start = loop->start, stride = loop->stride;
    recipe onward = loop->goes_down ? RANGE_DIFFERENCE : RANGE_SUM;
    range *end = last.range;
    if (is_invariant(start.polynomial) && is_bounded && stride.range != range_just(1))
        end = range_make(onward, start.range,
                         range_make(RANGE_PRODUCT, stride.range,
                                    range_make(RANGE_DIFFERENCE, loop->trips, range_just(1))));
    if (may_wrap(self, read)) {
        range *reach = range_make(RANGE_EITHER, start.range, range_make(onward, end, stride.range));
        require(self, reach, range_of_type(loop->variable->type));
        require(self, range_make(RANGE_SUM, reach, range_between(0, read->lead)),
                range_of_type(read->compared));
    }
    symbol *made = new_symbol(loop->goes_down ? range_make(RANGE_FROM_TO, end, start.range)
                                              : range_make(RANGE_FROM_TO, start.range, end),
                              false);
    made->is_counter = is_bounded;
    loop->symbol = made;
    keep_checks(self->nest, made->range);
    state_bounds(self, loop, last);
    loop->variable->role->value = exactly(of_symbol(made), made->range);
}

/* False if the counter may take any value after all. */
static bool count(follower *self, header *read, value bound)
{
    counting *loop = &read->counting;
    value start = loop->start, stride = loop->stride;
    long gap = (loop->goes_down ? -1 : 1) * (read->is_strict + read->lead);
    value last = exactly(plus(bound.polynomial, -gap),
                         range_make(RANGE_DIFFERENCE, bound.range, range_just(gap)));
    value low = loop->goes_down ? last : start, high = loop->goes_down ? start : last;
    bool is_bounded = low.range->has_low && high.range->has_high;
    if (!is_invariant(stride.polynomial) || (may_wrap(self, read) && !is_bounded) ||
        (stride.range->recipe == RANGE_CONSTANT && stride.range->constant.low < 1))
        return false;
    require(self, stride.range, range_between(1, INT32_MAX - 1));
    loop->is_rectangular = is_invariant(start.polynomial) && is_invariant(last.polynomial);
    loop->trips = range_make(RANGE_TRIPS,
                             range_of_distance(add_times(high.polynomial, -1, low.polynomial),
                                               range_make(RANGE_DIFFERENCE, high.range, low.range)),
                             stride.range);
    if (same(read->test->word, "!=") && !loop->is_rectangular)
        return false;
    if (same(read->test->word, "!=")) /* or it would step past its bound */
        require(self, range_make(RANGE_DIFFERENCE, high.range, low.range),
                range_between(-1, OFFLOAD_MOST));
    make_symbol(self, read, last, is_bounded);
    return true;
}

/* The parts of a condition after the one that counts. */
static void assume_the_rest(follower *self, node *condition, const node *test)
{
    if (condition == test)
        return;
    assume_the_rest(self, child(condition, 0), test);
    assume(self, evaluate_truth(self, child(condition, 1)), true);
}

static void enter_counted(follower *self, node *loop, header *read)
{
    counting *counting = &read->counting;
    size_t before = self->nest->accesses.count;
    follow(self, child(loop, 0));
    counting->start = refined(counting->variable->role->value, self->facts);
    forget_what_changes(loop);
    value bound = evaluate(self, read->bound);
    counting->stride = counting->step ? evaluate(self, counting->step) : just(1);
    counting->reads_memory = self->nest->accesses.count > before;
    if (!self->nest->obstacle && count(self, read, bound))
        loop->notes->counting = copy_of(counting, sizeof *counting);
    assume_the_rest(self, child(loop, 1), read->test);
}

static void weigh(follower *self, const counting *counting)
{
    weight *inner = NEW(weight, .operations = 1);
    EACH (trips, self->weight->trips)
        PUSH(inner->trips, trips);
    PUSH(inner->trips,
         counting && counting->trips->has_high ? counting->trips : range_just(USUAL_TRIPS));
    PUSH(self->nest->weights, inner);
    self->weight = inner;
}

void follow_loop(follower *self, node *loop)
{
    header read = {0};
    weight *outer_weight = self->weight;
    bool is_counted = read_header(&read, loop), had_jumped = self->has_jumped;
    if (!is_counted && loop->kind == NODE_FOR)
        follow(self, child(loop, 0));
    const fact *outer_facts = self->facts;
    if (is_counted)
        enter_counted(self, loop, &read);
    else
        forget_what_changes(loop);
    if (!is_counted && loop->kind != NODE_DO)
        assume(self, evaluate_truth(self, child(loop, loop->kind == NODE_FOR)), true);
    weigh(self, loop->notes->counting);
    follow(self, body_of(loop));

    self->facts = outer_facts;
    self->has_jumped = had_jumped;
    forget_what_changes(loop);
    if (loop->kind == NODE_DO)
        evaluate_truth(self, child(loop, 1));
    else if (!is_counted && loop->kind == NODE_FOR)
        evaluate(self, child(loop, 2));
    forget_what_changes(loop);
    self->weight = outer_weight;
}
