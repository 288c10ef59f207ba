/* Questions about types and trees. */
#include "tree.h"

const type *long_type(void)
{
    static const type it = {TYPE_INTEGER, "long", .size = sizeof(long), .is_signed = true};
    return &it;
}

const type *pointer_to(const type *element)
{
    return NEW(type, TYPE_POINTER, text("%s *", element->spelling), .size = sizeof(void *),
               .element = element);
}

const type *innermost(const type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    return type;
}

bool same_type(const type *a, const type *b)
{
    if (a->kind != b->kind || a->size != b->size || a->is_signed != b->is_signed ||
        a->is_bool != b->is_bool || a->fields.count != b->fields.count)
        return false;
    for (size_t i = 0; i < a->fields.count; i++) {
        const field *own = a->fields.items[i], *other = b->fields.items[i];
        /* A pointer may lead back to its own record. */
        bool are_pointers = innermost(own->type)->kind == TYPE_POINTER &&
                            innermost(other->type)->kind == TYPE_POINTER;
        if (!same(own->name, other->name) || own->offset != other->offset ||
            !(are_pointers || same_type(own->type, other->type)))
            return false;
    }
    return !a->element || same_type(a->element, b->element);
}

node *body_of(const node *loop)
{
    return loop->kind == NODE_DO ? child(loop, 0) : LAST(loop->children);
}

node *without_implicit_casts(const node *tree)
{
    while (tree->kind == NODE_CAST && tree->is_implicit)
        tree = child(tree, 0);
    return (node *)tree;
}

bool is_just(const node *tree, const variable *variable)
{
    tree = without_implicit_casts(tree);
    return tree->kind == NODE_VARIABLE && tree->variable == variable;
}

variable *target_of(const node *node)
{
    if (node->kind == NODE_DECLARATION)
        return node->variable;
    return is_change(node) && child(node, 0)->kind == NODE_VARIABLE ? child(node, 0)->variable
                                                                    : NULL;
}

bool is_plain_struct(const variable *variable)
{
    EACH (member, variable->type->fields)
        if (!is_number(member->type))
            return false;
    return variable->type->kind == TYPE_RECORD && !variable->is_exposed;
}

bool is_member_of(const node *place, const variable *variable)
{
    return is_operator(place, NODE_MEMBER, ".") && child(place, 0)->variable == variable;
}

size_t count_mentions(const node *tree, const variable *variable)
{
    size_t count = tree->variable == variable;
    EACH (part, tree->children)
        count += count_mentions(part, variable);
    return count;
}

size_t count_writes(const node *tree, const variable *variable)
{
    size_t count = target_of(tree) == variable;
    EACH (part, tree->children)
        count += count_writes(part, variable);
    return count;
}

bool is_inside(const node *inner, const node *outer)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner;
}

bool same_tree(const node *a, const node *b)
{
    if (a->kind != b->kind || a->kind == NODE_OTHER || a->children.count != b->children.count ||
        (a->word && !same(a->word, b->word)) || a->integer != b->integer || a->real != b->real ||
        a->variable != b->variable || (a->field && !same(a->field->name, b->field->name)) ||
        !same_type(a->type, b->type))
        return false;
    for (size_t i = 0; i < a->children.count; i++)
        if (!same_tree(child(a, i), child(b, i)))
            return false;
    return true;
}

static void gather(const node *tree, nodes *found)
{
    PUSH(*found, (node *)tree);
    EACH (part, tree->children)
        gather(part, found);
}

nodes all_nodes(const node *tree)
{
    nodes found = {0};
    gather(tree, &found);
    return found;
}

static void open_groups(const node *statement, bool opens, nodes *found)
{
    if (!opens) {
        PUSH(*found, (node *)statement);
        return;
    }
    EACH (part, statement->children)
        open_groups(part, part->kind == NODE_GROUP, found);
}

nodes statements_of(const node *body)
{
    nodes found = {0};
    open_groups(body, body->kind == NODE_BLOCK || body->kind == NODE_GROUP, &found);
    return found;
}

const node *jump_target(const node *jump)
{
    const node *around = jump->parent;
    while (around && !is_loop(around) && !(jump->kind == NODE_BREAK && around->kind == NODE_SWITCH))
        around = around->parent;
    return around;
}

static bool search_calls(const node *tree, const function *callee, nodes *seen)
{
    if (tree->callee == callee)
        return true;
    if (tree->callee && !HAS(*seen, tree->callee->body)) {
        PUSH(*seen, tree->callee->body);
        if (search_calls(tree->callee->body, callee, seen))
            return true;
    }
    EACH (part, tree->children)
        if (search_calls(part, callee, seen))
            return true;
    return false;
}

bool reaches(const node *tree, const function *callee)
{
    return search_calls(tree, callee, &(nodes){0});
}
