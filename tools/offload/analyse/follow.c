/* Following statements, branches and calls. */
#include "follow.h"

path save_path(const follower *self)
{
    variables all = self->nest->variables;
    path saved = {keep(allocate(all.count, sizeof(value))), all.count, self->facts,
                  self->has_jumped};
    for (size_t i = 0; i < all.count; i++)
        saved.values[i] = all.items[i]->role->value;
    return saved;
}

void take_path(follower *self, path path)
{
    for (size_t i = 0; i < path.count; i++)
        self->nest->variables.items[i]->role->value = path.values[i];
    self->facts = path.facts;
    self->has_jumped = path.has_jumped;
}

value join_values(follower *self, const node *where, value a, value b)
{
    if (a.is_private && b.is_private)
        return a;
    if (a.array != b.array || a.slot != b.slot || !a.range || !b.range) {
        if (where && (a.array || b.array))
            refuse(self->nest, where, "it chooses between arrays");
        return (value){0};
    }
    value either = opaque(self, range_make(RANGE_EITHER, a.range, b.range), false);
    either.array = a.array;
    either.slot = a.slot;
    return either;
}

void join_path(follower *self, path other, const fact *common)
{
    if (other.has_jumped)
        return;
    if (self->has_jumped) {
        take_path(self, other);
        return;
    }
    for (size_t i = 0; i < other.count; i++) {
        value *own = &self->nest->variables.items[i]->role->value, theirs = other.values[i];
        if (own->polynomial != theirs.polynomial || own->range != theirs.range ||
            own->array != theirs.array || own->slot != theirs.slot ||
            own->is_private != theirs.is_private || own->condition != theirs.condition)
            *own =
                join_values(self, NULL, refined(*own, self->facts), refined(theirs, other.facts));
    }
    self->facts = common;
}

static void assume_comparison(follower *self, const node *test, bool holds)
{
    value left = test->notes->left, right = test->notes->right;
    const polynomial *excess = add_times(left.polynomial, -1, right.polynomial);
    const polynomial *lack = add_times(right.polynomial, -1, left.polynomial);
    if (!excess)
        return;
    /* The polynomials are the values only if nothing in them wraps round. */
    keep_checks(self->nest, left.range);
    keep_checks(self->nest, right.range);
    if (!is_among(test->word, "== !=")) {
        bool is_strict = (test->word[1] != '=') == holds, is_less = (*test->word == '<') == holds;
        self->facts = with_fact(self->facts, plus(is_less ? lack : excess, -(long)is_strict));
    } else if ((*test->word == '=') == holds) {
        self->facts = with_fact(with_fact(self->facts, excess), lack);
    } else {
        self->facts = NEW(fact, excess, .is_unequal = true, .next = self->facts);
    }
}

void assume(follower *self, value condition, bool holds)
{
    const node *test = condition.condition;
    if (!test)
        return;
    if (test->kind == NODE_UNARY) {
        assume(self, test->notes->left, !holds);
    } else if (!is_among(test->word, "&& ||")) {
        assume_comparison(self, test, holds);
    } else if ((*test->word == '&') == holds) {
        assume(self, test->notes->left, holds);
        assume(self, test->notes->right, holds);
    }
}

void forget_what_changes(const node *loop)
{
    nodes parts = all_nodes(loop);
    EACH (part, parts)
        if (target_of(part))
            target_of(part)->role->value = unknown(target_of(part)->type);
}

static value magnitude(value operand, const type *type)
{
    if (!operand.range || !operand.range->has_low)
        return unknown(type);
    range *negated = range_make(RANGE_DIFFERENCE, range_just(0), operand.range);
    return exactly(NULL,
                   range_make(RANGE_AT_LEAST, range_make(RANGE_EITHER, operand.range, negated),
                              range_just(0)));
}

value follow_call(follower *self, node *call)
{
    const function *helper = call->callee;
    value *arguments = keep(allocate(call->children.count, sizeof *arguments));
    for (size_t i = 0; i < call->children.count; i++)
        arguments[i] = evaluate(self, child(call, i));
    if (!helper) {
        self->weight->operations += is_among(device_function(call), "abs fabs fmin fmax") ? 1 : 20;
        return same(device_function(call), "abs") ? magnitude(arguments[0], call->type)
                                                  : unknown(call->type);
    }
    for (size_t i = 0; i < call->children.count; i++) {
        if (!same_type(child(call, i)->type, helper->parameters.items[i]->type) &&
            !is_address(child(call, i)->type))
            refuse(self->nest, call, "%s is called without a prototype", helper->name);
        set_variable(self, helper->parameters.items[i], arguments[i], call);
    }
    follower before = *self;
    self->has_result = self->has_jumped = false;
    follow(self, helper->body);
    value result = self->has_result ? self->result : unknown(call->type);
    call->notes->gives_private = result.is_private;
    before.invariants = self->invariants;
    *self = before;
    const node *a, *b;
    const char *kind = call->type->kind == TYPE_INTEGER ? extreme_of(call, &a, &b) : NULL;
    return kind ? extreme(self, same(kind, "min"), arguments[0], arguments[1]) : result;
}

static void follow_if(follower *self, node *choice)
{
    value condition = evaluate_truth(self, child(choice, 0));
    path before = save_path(self);
    assume(self, condition, true);
    follow(self, child(choice, 1));
    path taken = save_path(self);
    take_path(self, before);
    assume(self, condition, false);
    if (choice->children.count > 2)
        follow(self, child(choice, 2));
    join_path(self, taken, before.facts);
}

/* Nothing is carried from one case to the next, or past the end. */
static void follow_switch(follower *self, node *choice)
{
    evaluate(self, child(choice, 0));
    const fact *facts = self->facts;
    bool had_jumped = self->has_jumped;
    nodes statements = statements_of(child(choice, 1));
    for (size_t i = 0; i <= statements.count; i++) {
        if (i == statements.count || statements.items[i]->kind == NODE_CASE) {
            forget_what_changes(child(choice, 1));
            self->facts = facts;
            self->has_jumped = had_jumped;
        }
        if (i < statements.count)
            follow(self, statements.items[i]);
    }
}

static void follow_return(follower *self, node *jump)
{
    if (jump->children.count) {
        value given = refined(evaluate(self, child(jump, 0)), self->facts);
        self->result = self->has_result ? join_values(self, jump, self->result, given) : given;
        self->has_result = true;
    }
    self->has_jumped = true;
}

void follow(follower *self, node *statement)
{
    if (self->nest->obstacle)
        return;
    size_t first = self->nest->accesses.count;
    if (statement->kind < NODE_BLOCK) {
        evaluate(self, statement);
    } else if (is_loop(statement)) {
        follow_loop(self, statement);
    } else if (statement->kind == NODE_IF) {
        follow_if(self, statement);
    } else if (statement->kind == NODE_SWITCH) {
        follow_switch(self, statement);
    } else if (statement->kind == NODE_RETURN) {
        follow_return(self, statement);
    } else if (statement->kind == NODE_DECLARATION) {
        if (statement->children.count)
            set_variable(self, statement->variable, evaluate(self, child(statement, 0)), statement);
    } else {
        self->has_jumped |= statement->kind == NODE_BREAK || statement->kind == NODE_CONTINUE;
        EACH (part, statement->children)
            follow(self, part);
    }
    statement->notes->first_access = first;
    statement->notes->end_access = self->nest->accesses.count;
}

void follow_nest(nest *nest)
{
    follower self = {nest, .weight = NEW(weight, 0)};
    variables known = nest->variables;
    EACH (own, known)
        own->role->value = is_input(own) ? value_of_input(&self, own) : unknown(own->type);
    follow(&self, nest->loop);
    if (!nest->obstacle && !nest->loop->notes->counting)
        refuse(nest, NULL, "its iterations cannot be counted before it starts");
}
