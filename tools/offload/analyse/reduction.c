/* Recognising a variable that a loop only adds to, or only takes a least or greatest value in. */
#include "nest.h"

/* A helper may set its own variables, but what it stores can change its next result. */
static bool same_value(const node *a, const node *b)
{
    nodes parts = nodes_with_helpers(a);
    EACH (part, parts)
        if (is_change(part) && (is_inside(part, a) || !target_of(part)))
            return false;
    return same_tree(without_implicit_casts(a), without_implicit_casts(b));
}

/* If `test` holds the result is `chosen`, and otherwise `other`. */
static const char *extreme_by(const node *test, const node *chosen, const node *other)
{
    if (!is_operator(test, NODE_BINARY, "< <= > >="))
        return NULL;
    bool is_less = *test->word == '<';
    if (same_value(child(test, 0), chosen) && same_value(child(test, 1), other))
        return is_less ? "min" : "max";
    if (same_value(child(test, 1), chosen) && same_value(child(test, 0), other))
        return is_less ? "max" : "min";
    return NULL;
}

static const char *extreme_of_helper(const function *helper)
{
    nodes body = statements_of(helper->body);
    const node *a, *b;
    if (body.count != 1 || body.items[0]->kind != NODE_RETURN || !body.items[0]->children.count)
        return NULL;
    const char *kind = extreme_of(child(body.items[0], 0), &a, &b);
    variable **both = helper->parameters.items;
    return kind && same_type(both[0]->type, helper->result) &&
                   same_type(both[1]->type, helper->result) &&
                   ((is_just(a, both[0]) && is_just(b, both[1])) ||
                    (is_just(a, both[1]) && is_just(b, both[0])))
               ? kind
               : NULL;
}

const char *extreme_of(const node *choice, const node **a, const node **b)
{
    if (choice->kind == NODE_CHOICE) {
        *a = child(choice, 1);
        *b = child(choice, 2);
        return extreme_by(child(choice, 0), *a, *b);
    }
    if (choice->kind != NODE_CALL || choice->children.count != 2)
        return NULL;
    *a = child(choice, 0);
    *b = child(choice, 1);
    if (choice->callee)
        return extreme_of_helper(choice->callee);
    return is_among(device_function(choice), "fmin fmax") ? device_function(choice) : NULL;
}

/* Narrowing a real keeps its order; narrowing an integer does not. */
static bool compares_alike(const type *compared, const variable *variable)
{
    return same_type(compared, variable->type) ||
           (compared->kind == TYPE_REAL && variable->type->kind == TYPE_REAL &&
            compared->size > variable->type->size);
}

static bool is_extreme_safe(const node *a, const node *b, const variable *variable)
{
    const node *other = is_just(a, variable) ? b : is_just(b, variable) ? a : NULL;
    return other && !count_mentions(other, variable) &&
           (compares_alike(other->type, variable) ||
            (variable->type->size < (long)sizeof(int) &&
             same_type(without_implicit_casts(other)->type, variable->type)));
}

/* `variable + a - b`, in any order that leaves it positive. */
static const char *accumulation_in(const node *sum, const variable *variable)
{
    if (!is_operator(sum, NODE_BINARY, "+ - * & | ^") || sum->type->kind != variable->type->kind)
        return NULL;
    const char *kind = same(sum->word, "-") ? "+" : sum->word;
    bool is_left = count_mentions(child(sum, 0), variable);
    const node *own = without_implicit_casts(child(sum, !is_left));
    return (is_left || !same(sum->word, "-")) &&
                   (is_just(own, variable) || same(accumulation_in(own, variable), kind))
               ? kind
               : NULL;
}

static const char *update_by(const node *change, const variable *variable)
{
    if (change->kind != NODE_ASSIGN)
        return "+";
    const node *right = child(change, 1), *value = without_implicit_casts(right), *a, *b;
    if (is_among(change->word, "+= -= *= &= |= ^=")) {
        bool truncates = variable->type->kind == TYPE_INTEGER && right->type->kind == TYPE_REAL;
        return truncates || count_mentions(right, variable)
                   ? NULL
                   : text("%c", *change->word == '-' ? '+' : *change->word);
    }
    if (!same(change->word, "="))
        return NULL;
    const char *kind = extreme_of(value, &a, &b);
    if (kind)
        return is_extreme_safe(a, b, variable) ? kind : NULL;
    return count_mentions(value, variable) == 1 ? accumulation_in(value, variable) : NULL;
}

/* `if (x > most) most = x;` */
static const char *update_if(const node *choice, const variable *variable)
{
    nodes body = statements_of(child(choice, 1));
    const node *test = child(choice, 0), *change = body.count == 1 ? body.items[0] : NULL;
    if (choice->children.count != 2 || !change || !is_operator(change, NODE_ASSIGN, "=") ||
        target_of(change) != variable)
        return NULL;
    const char *kind = extreme_by(test, child(change, 1), child(change, 0));
    return kind && is_extreme_safe(child(test, 0), child(test, 1), variable) ? kind : NULL;
}

static bool join(const char **kind, const char *own)
{
    bool agrees = own && (!*kind || same(*kind, own));
    *kind = own;
    return agrees;
}

/* Whether every mention in a statement is such an update, and all are of one kind. */
static bool only_updates(const node *statement, const variable *variable, const char **kind)
{
    if (!count_mentions(statement, variable))
        return true;
    if (statement->kind < NODE_BLOCK)
        return target_of(statement) == variable && join(kind, update_by(statement, variable));
    if (statement->kind == NODE_IF && update_if(statement, variable))
        return join(kind, update_if(statement, variable));
    EACH (part, statement->children) {
        bool is_statement = statement->kind == NODE_BLOCK ||
                            (statement->kind == NODE_IF && part != child(statement, 0)) ||
                            (is_loop(statement) && part == body_of(statement));
        if (is_statement ? !only_updates(part, variable, kind) : count_mentions(part, variable) > 0)
            return false;
    }
    return true;
}

const char *reduction_of(const node *loop, const variable *variable)
{
    const char *kind = NULL;
    return is_number(variable->type) && !variable->type->is_bool &&
                   only_updates(loop, variable, &kind)
               ? kind
               : NULL;
}
