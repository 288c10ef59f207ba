/* Following expressions. Each is followed exactly once. */
#include "follow.h"

static value evaluate_loosely(follower *self, node *expression);

static value outcome_of(node *test, value left, value right)
{
    value outcome = exactly(NULL, range_between(0, 1));
    test->notes->left = left;
    test->notes->right = right;
    outcome.condition = test;
    return outcome;
}

value evaluate_truth(follower *self, node *expression)
{
    return is_address(expression->type) ? ask_if_given(self, expression)
                                        : evaluate(self, expression);
}

void set_variable(follower *self, variable *variable, value value, const node *where)
{
    role *role = variable->role;
    role->value = value;
    if (variable->type->kind != TYPE_POINTER)
        return;
    role->points_to_private |= value.is_private;
    role->points_to_array |= !value.is_private;
    if (variable->is_exposed || (role->points_to_private && role->points_to_array))
        refuse(self->nest, where, "where %s points cannot be followed", variable->name);
}

static value read_variable(follower *self, node *reference)
{
    const variable *own = reference->variable;
    if (is_input(own))
        return own->role->value;
    if (own->type->kind == TYPE_ARRAY)
        return address_of(self, reference);
    value known = own->role->value;
    if (own->type->kind == TYPE_POINTER)
        return known.array || !own->role->points_to_private ? known : (value){.is_private = true};
    return own->is_exposed || !known.range ? unknown(own->type) : refined(known, self->facts);
}

static value step_pointer(follower *self, const node *where, value pointer, value steps, bool back)
{
    const type *element = where->type->element;
    if (!steps.range || element->kind == TYPE_ARRAY || !element->size) {
        refuse(self->nest, where, "its arithmetic on pointers cannot be followed");
        return pointer;
    }
    long size = back ? -element->size : element->size;
    return advance(self, pointer, steps, just(size));
}

static value update(follower *self, node *change, value before, value operand)
{
    const type *own = change->type;
    const type *other = change->kind == NODE_ASSIGN ? child(change, 1)->type : own;
    const char *operation = text("%.*s", (int)strlen(change->word) - 1, change->word);
    if (own->kind == TYPE_POINTER)
        return step_pointer(self, change, before, operand, *operation == '-');
    if (own->is_bool)
        refuse(self->nest, change, "it does arithmetic on a bool");
    if (!same_type(own, other) && !is_among(operation, "+ - *"))
        return unknown(own);
    value after = calculate(self, operation, before, operand, own);
    after.is_loose |= after.range && (!same_type(own, other) || own->size < (long)sizeof(int));
    return settle(self, after, own, true);
}

static value assign(follower *self, node *change)
{
    node *target = child(change, 0);
    bool is_plain = same(change->word, "=");
    value operand = change->kind == NODE_ASSIGN ? evaluate(self, child(change, 1)) : just(1);
    self->weight->operations += !is_plain;
    if (target->kind == NODE_VARIABLE) {
        value before = read_variable(self, target);
        value after = is_plain ? operand : update(self, change, before, operand);
        set_variable(self, target->variable, after, change);
        return change->kind == NODE_POSTFIX ? before : after;
    }
    if (target->type->kind == TYPE_POINTER)
        refuse(self->nest, change, "it stores a pointer");
    if (!is_plain && target->type->is_bool)
        refuse(self->nest, change, "it does arithmetic on a bool");
    touch(self, target, address_of(self, target), true);
    return is_plain ? operand : unknown(change->type);
}

static bool is_null(const node *tree)
{
    while (tree->kind == NODE_CAST)
        tree = child(tree, 0);
    return tree->kind == NODE_INTEGER && !tree->integer;
}

static value compare(follower *self, node *test)
{
    node *left = child(test, 0), *right = child(test, 1);
    if (!is_address(left->type)) {
        value first = evaluate(self, left);
        return outcome_of(test, first, evaluate(self, right));
    }
    node *null = is_null(right) ? right : left;
    if (!is_null(null) || !is_among(test->word, "== !="))
        refuse(self->nest, test, "it compares pointers");
    node *pointer = null == left ? right : left;
    ask_if_given(self, pointer->kind == NODE_CAST ? child(pointer, 0) : pointer);
    if (pointer->kind == NODE_CAST)
        pointer->type = child(pointer, 0)->type;
    null->kind = NODE_INTEGER;
    null->type = pointer->type;
    null->children = (nodes){0};
    return unknown(test->type);
}

static value evaluate_logic(follower *self, node *test)
{
    value left = evaluate_truth(self, child(test, 0));
    path skipped = save_path(self);
    assume(self, left, *test->word == '&');
    value right = evaluate_truth(self, child(test, 1));
    join_path(self, skipped, skipped.facts);
    self->facts = skipped.facts;
    return outcome_of(test, left, right);
}

static value evaluate_binary(follower *self, node *operation)
{
    node *left = child(operation, 0), *right = child(operation, 1);
    self->weight->operations++;
    if (is_among(operation->word, "< <= > >= == !="))
        return compare(self, operation);
    if (is_among(operation->word, "&& ||"))
        return evaluate_logic(self, operation);
    if (same(operation->word, ",")) {
        evaluate(self, left);
        return evaluate(self, right);
    }
    if (is_address(left->type) && is_address(right->type))
        refuse(self->nest, operation, "it subtracts pointers");
    if (is_address(operation->type)) {
        value pointer = evaluate(self, is_address(left->type) ? left : right);
        value steps = evaluate(self, is_address(left->type) ? right : left);
        return step_pointer(self, operation, pointer, steps, *operation->word == '-');
    }
    value a = evaluate_loosely(self, left);
    value b =
        is_among(operation->word, "<< >>") ? evaluate(self, right) : evaluate_loosely(self, right);
    return calculate(self, operation->word, a, b, operation->type);
}

static value evaluate_unary(follower *self, node *operation)
{
    node *operand = child(operation, 0);
    if (is_among(operation->word, "++ --"))
        return assign(self, operation);
    if (same(operation->word, "*"))
        return load(self, operation);
    if (same(operation->word, "&"))
        return address_of(self, operand);
    if (same(operation->word, "!"))
        return outcome_of(operation, evaluate_truth(self, operand), (value){0});
    long from = same(operation->word, "~") ? -1 : 0;
    return calculate(self, same(operation->word, "+") ? "+" : "-", just(from),
                     evaluate_loosely(self, operand), operation->type);
}

static value evaluate_choice(follower *self, node *choice)
{
    const node *a, *b;
    const char *kind = choice->type->kind == TYPE_INTEGER ? extreme_of(choice, &a, &b) : NULL;
    value condition = evaluate_truth(self, child(choice, 0));
    path before = save_path(self);
    assume(self, condition, true);
    value first = refined(evaluate(self, child(choice, 1)), self->facts);
    path taken = save_path(self);
    take_path(self, before);
    assume(self, condition, false);
    value second = refined(evaluate(self, child(choice, 2)), self->facts);
    join_path(self, taken, before.facts);
    const notes *test = child(choice, 0)->notes;
    if (kind && test->left.range && test->right.range)
        return extreme(self, same(kind, "min"), test->left, test->right);
    return join_values(self, choice, first, second);
}

/* As `fmin(fmax(x, 0), width - 1)`, whose doubles hold those integers exactly. */
static bool is_integer_clamp(const node *tree, const type *result)
{
    if (tree->type->kind != TYPE_REAL || tree->type->size != sizeof(double))
        return false;
    if (tree->kind == NODE_CAST)
        return result->kind == TYPE_INTEGER && result->size == sizeof(int) &&
               same_type(child(tree, 0)->type, result);
    return is_among(device_function(tree), "fmin fmax") && tree->children.count == 2 &&
           is_integer_clamp(child(tree, 0), result) && is_integer_clamp(child(tree, 1), result);
}

static value evaluate_clamp(follower *self, node *tree)
{
    tree->notes->first_access = self->nest->accesses.count;
    value found = tree->kind == NODE_CAST ? evaluate(self, child(tree, 0))
                                          : evaluate_clamp(self, child(tree, 0));
    if (tree->kind == NODE_CALL)
        found = extreme(self, same(device_function(tree), "fmin"), found,
                        evaluate_clamp(self, child(tree, 1)));
    tree->notes->end_access = self->nest->accesses.count;
    return found;
}

static value evaluate_cast(follower *self, node *cast)
{
    node *operand = child(cast, 0);
    if (is_integer_clamp(operand, cast->type))
        return evaluate_clamp(self, operand);
    if (cast->type->is_bool && is_address(operand->type))
        return ask_if_given(self, operand);
    if (!is_address(cast->type) && !is_address(operand->type))
        return convert(
            self, cast->type->is_bool ? evaluate(self, operand) : evaluate_loosely(self, operand),
            operand->type, cast->type);
    if (cast->type->kind != TYPE_VOID &&
        (cast->type->kind != TYPE_POINTER || !is_address(operand->type) ||
         !same_type(innermost(cast->type->element), innermost(operand->type->element)) ||
         !cast->type->element->size))
        refuse(self->nest, cast, "it converts a pointer");
    return evaluate(self, operand);
}

static value evaluate_by_kind(follower *self, node *expression)
{
    value made;
    switch (expression->kind) {
    case NODE_INTEGER:
        made = just(expression->integer);
        made.is_loose = expression->integer < 0 && !expression->type->is_signed;
        return made;
    case NODE_VARIABLE:
        return read_variable(self, expression);
    case NODE_CAST:
        return evaluate_cast(self, expression);
    case NODE_UNARY:
        return evaluate_unary(self, expression);
    case NODE_POSTFIX:
    case NODE_ASSIGN:
        return assign(self, expression);
    case NODE_BINARY:
        return evaluate_binary(self, expression);
    case NODE_CHOICE:
        return evaluate_choice(self, expression);
    case NODE_INDEX:
    case NODE_MEMBER:
        return load(self, expression);
    case NODE_CALL:
        return follow_call(self, expression);
    default:
        EACH (part, expression->children) {
            if (part->type->kind == TYPE_POINTER)
                refuse(self->nest, part, "it stores a pointer");
            evaluate(self, part);
        }
        return unknown(expression->type);
    }
}

/* An integer always has a polynomial and a range, if only those of its type. */
static value evaluate_loosely(follower *self, node *expression)
{
    expression->notes->first_access = self->nest->accesses.count;
    value found = self->nest->obstacle ? (value){0} : evaluate_by_kind(self, expression);
    expression->notes->end_access = self->nest->accesses.count;
    bool is_missing = expression->type->kind == TYPE_INTEGER && !found.range;
    return is_missing ? unknown(expression->type) : found;
}

value evaluate(follower *self, node *expression)
{
    return settle(self, evaluate_loosely(self, expression), expression->type, true);
}
