/* Copying a loop and its helpers into a nest, and refusing what no device can do. */
#include "nest.h"

enum {
    MOST_NODES = 20000,
    MOST_PRIVATE_BYTES = 4096, /* in one variable */
};

/* One for the loop, and one for each call. */
typedef struct copier {
    nest *nest;
    const function *helper;
    const struct copier *caller;
    variables own;
    size_t *count;
} copier;

static node *copy_node(copier *self, const node *original);

static variable *copy_variable(nest *nest, variable *original, origin origin)
{
    variable *made = add_variable(nest, original->name, original->type, origin);
    made->original = original;
    made->is_exposed = original->is_exposed;
    made->is_register = original->is_register;
    return made;
}

static variable *declare(copier *self, variable *original, const node *where)
{
    if (original->is_static && !(original->is_constant && where->children.count))
        refuse(self->nest, where, "it has the static variable %s", original->name);
    if (!original->type->size || original->type->size > MOST_PRIVATE_BYTES)
        refuse(self->nest, where, "%s is too large for each iteration to have one", original->name);
    PUSH(self->own, copy_variable(self->nest, original, DECLARED_INSIDE));
    return LAST(self->own);
}

static bool is_visible(const nest *nest, const variable *global)
{
    EACH (local, nest->function->locals)
        if (same(local->name, global->name))
            return false;
    return HAS(nest->function->globals, global);
}

static bool is_set_by(const node *loop, const variable *original)
{
    if (!is_aggregate(original->type))
        return count_writes(loop, original) > 0;
    nodes parts = original->owner && is_plain_struct(original) ? all_nodes(loop) : (nodes){0};
    EACH (part, parts)
        if (part->kind == NODE_ASSIGN &&
            (target_of(part) == original || is_member_of(child(part, 0), original)))
            return true;
    return false;
}

/* A struct that is no temporary, or a variable that a pointer may reach, goes by its address. */
static variable *import(copier *self, variable *original, const node *where)
{
    nest *nest = self->nest;
    if (self->helper && !is_visible(nest, original))
        refuse(nest, where, "%s uses %s, which cannot be named where the loop is",
               self->helper->name, original->name);
    EACH (known, nest->variables)
        if (known->original == original && known->role->origin != DECLARED_INSIDE)
            return known;
    bool is_written = is_set_by(nest->original, original);
    variable *made = copy_variable(nest, original, is_written ? WRITTEN_INSIDE : PASSED);
    made->type = where->type;
    made->role->expression = made->name;
    if (is_written || original->type->kind == TYPE_ARRAY ||
        (original->type->kind != TYPE_RECORD && !original->is_exposed))
        return made;
    if (original->is_register)
        refuse(nest, where, "%s is declared `register`", original->name);
    made->type = pointer_to(where->type);
    made->role->expression = text("&%s", made->name);
    made->role->stands_for_variable = true;
    return made;
}

static void copy_reference(copier *self, const node *original, node *made)
{
    EACH (known, self->own) {
        if (known->original == original->variable) {
            made->variable = known;
            return;
        }
    }
    variable *outer = made->variable = import(self, original->variable, original);
    if (self->helper && (outer->role->origin == WRITTEN_INSIDE ||
                         target_of(original->parent) == original->variable))
        refuse(self->nest, original, "iterations depend on each other through %s, which %s shares",
               outer->name, self->helper->name);
    if (!outer->role->stands_for_variable)
        return;
    node *pointer = copy_of(made, sizeof *made);
    pointer->type = outer->type;
    pointer->parent = made;
    pointer->notes = NEW(notes, 0);
    made->kind = NODE_UNARY;
    made->word = "*";
    made->variable = NULL;
    PUSH(made->children, pointer);
}

static void copy_helper(copier *self, node *call)
{
    const function *original = call->callee;
    call->callee = NULL;
    for (const copier *outer = self; outer; outer = outer->caller)
        if (outer->helper == original || original == self->nest->function)
            refuse(self->nest, call, "%s is recursive", original->name);
    if (original->is_variadic || original->parameters.count != call->children.count)
        refuse(self->nest, call, "%s takes varying arguments", original->name);
    if (self->nest->obstacle)
        return;
    copier inner = {self->nest, original, self, .count = self->count};
    function *made = NEW(function, original->name, .result = original->result);
    EACH (parameter, original->parameters)
        PUSH(made->parameters, declare(&inner, parameter, call));
    made->body = copy_node(&inner, original->body);
    made->locals = inner.own;
    call->callee = made;
    INCLUDE(self->nest->helpers, original);
}

static void check_call(const copier *self, const node *call)
{
    nest *nest = self->nest;
    if (!call->word)
        refuse(nest, call, "it calls an unknown function through a pointer");
    else if (is_input_or_output(call->word))
        refuse(nest, call, "it does I/O, with %s", call->word);
    else if (is_among(call->word, "exit _exit _Exit abort __assert_fail longjmp"))
        refuse(nest, call, "it may exit early, by %s", call->word);
    else if (!device_function(call))
        refuse(nest, call, "it calls %s, an unknown function", call->word);
    else if (calls_any(nest->program, "__errno_location") &&
             !is_among(device_function(call), "abs fabs fmin fmax floor ceil isnan isfinite"))
        refuse(nest, call, "%s may set errno, which the program uses", call->word);
}

/* What a person would name first. */
static void check_flow(const copier *self, const node *tree)
{
    nodes parts = all_nodes(tree);
    EACH (part, parts) {
        if (part->kind == NODE_CALL && !part->callee)
            check_call(self, part);
        else if (part->kind == NODE_GOTO || part->kind == NODE_LABEL)
            refuse(self->nest, part, "it may exit early, or be entered, by goto");
        else if (!self->helper && part->kind == NODE_RETURN)
            refuse(self->nest, part, "it may exit early, by return");
        else if (part->kind == NODE_RETURN && !part->children.count &&
                 self->helper->result->kind != TYPE_VOID)
            refuse(self->nest, part, "%s may return without a value", self->helper->name);
        else if (part->kind == NODE_BREAK && jump_target(part) == tree)
            refuse(self->nest, part, "it may exit early, by break");
    }
}

/* Arrays of arrays become flat, so their lists may leave no gaps. */
static bool has_gaps(const node *list)
{
    const type *whole = list->type;
    if (whole->kind != TYPE_ARRAY || !list->parent || list->parent->kind != NODE_LIST ||
        list->parent->type->kind != TYPE_ARRAY)
        return false;
    return (long)list->children.count * whole->element->size != whole->size;
}

static bool is_plain_case(const nest *nest, const node *label)
{
    const node *around = label->parent;
    while (around->kind == NODE_CASE)
        around = around->parent;
    return label->children.count <= 2 && around->kind == NODE_BLOCK && around->parent &&
           around->parent->kind == NODE_SWITCH && !is_inside(nest->original, around->parent);
}

static void check_node(const copier *self, const node *part)
{
    nest *nest = self->nest;
    bool has_type = part->kind < NODE_BLOCK || part->kind == NODE_DECLARATION;
    if (part->kind == NODE_OTHER)
        refuse(nest, part, "it has %s", part->word);
    else if (part->kind == NODE_CASE && !is_plain_case(nest, part))
        refuse(nest, part, "it has a case that is a range, or that lies inside a statement");
    else if (part->kind == NODE_ODD_LOOP && part != nest->original)
        refuse(nest, part, "it has a `for` without all of its three parts");
    else if (part->kind == NODE_LIST && has_gaps(part))
        refuse(nest, part, "it gives only some of a row's initial values");
    else if (has_type && innermost(part->type)->kind == TYPE_OTHER)
        refuse(nest, part, "it uses the type %s", part->type->spelling);
    if (++*self->count > MOST_NODES)
        refuse(nest, NULL, "it is too large");
}

static node *copy_node(copier *self, const node *original)
{
    node *made = copy_of(original, sizeof *original);
    made->children = (nodes){0};
    made->notes = NEW(notes, 0);
    if (!original->parent || original == self->nest->original)
        check_flow(self, original);
    check_node(self, original);
    if (self->nest->obstacle)
        return made;
    if (made->kind == NODE_DECLARATION)
        made->variable = declare(self, original->variable, original);
    EACH (part, original->children) {
        PUSH(made->children, copy_node(self, part));
        LAST(made->children)->parent = made;
    }
    if (made->kind == NODE_VARIABLE)
        copy_reference(self, original, made);
    if (made->callee)
        copy_helper(self, made);
    return made;
}

void copy_loop(nest *nest)
{
    size_t count = 0;
    nest->loop = copy_node(&(copier){nest, .count = &count}, nest->original);
    nest->loop->parent = NULL;
    if (nest->obstacle)
        return;
    EACH (own, nest->variables)
        if (own->role->origin == WRITTEN_INSIDE && !own->is_register)
            own->role->reduction = reduction_of(nest->loop, own);
}
