/* Whether a variable may be read while its value is stale: one that a device would not have, or
 * would not give back. */
#include "nest.h"

typedef struct tracer {
    const variable *variable;
    const nest *source;      /* it leaves the variable stale */
    bool at_jump, at_switch; /* whether it may be stale there */
    bool is_read;
    const char *member; /* the only one that counts, of a plain struct */
} tracer;

/* Each of these takes whether it may be stale before, and gives the same for afterwards. */
static bool trace(tracer *self, const node *tree, bool stale);

static bool trace_all(tracer *self, nodes parts, bool stale)
{
    EACH (part, parts)
        stale = trace(self, part, stale);
    return stale;
}

/* Any of them may be left out. */
static bool trace_optional(tracer *self, const node *parent, size_t first, bool stale)
{
    for (size_t i = first; i < parent->children.count; i++)
        stale |= trace(self, child(parent, i), stale);
    return stale;
}

static bool trace_loop(tracer *self, const node *loop, bool stale)
{
    bool outer_jump = self->at_jump, has_start = loop->kind == NODE_FOR;
    self->at_jump = false;
    stale = has_start ? trace(self, child(loop, 0), stale) : stale;
    bool after = trace_optional(self, loop, has_start, stale);
    after |= self->at_jump;
    if (after && !stale)
        trace_optional(self, loop, has_start, true);
    self->at_jump = outer_jump;
    return after;
}

static bool trace_switch(tracer *self, const node *choice, bool stale)
{
    bool outer = self->at_switch;
    stale = self->at_switch = trace(self, child(choice, 0), stale);
    stale = trace_optional(self, choice, 1, stale);
    self->at_switch = outer;
    return stale || self->at_jump;
}

static bool trace_branches(tracer *self, const node *choice, bool stale)
{
    stale = trace(self, child(choice, 0), stale);
    bool first = trace(self, child(choice, 1), stale);
    return (choice->children.count > 2 ? trace(self, child(choice, 2), stale) : stale) || first;
}

static bool may_run_source(const tracer *self, const node *call)
{
    return self->source && self->variable->is_static &&
           (!call->word || reaches(call, self->source->function));
}

static bool is_traced_member(const tracer *self, const node *place)
{
    return is_member_of(place, self->variable) && same(place->field->name, self->member);
}

static bool trace_expression(tracer *self, const node *tree, bool stale)
{
    if (tree->kind == NODE_VARIABLE)
        self->is_read |= stale && tree->variable == self->variable;
    if (self->member && is_member_of(tree, self->variable) && !is_traced_member(self, tree))
        return stale;
    if (is_operator(tree, NODE_ASSIGN, "=") &&
        (target_of(tree) == self->variable || is_traced_member(self, child(tree, 0)))) {
        trace(self, child(tree, 1), stale);
        return false;
    }
    if (is_operator(tree, NODE_BINARY, "&& ||"))
        return trace_branches(self, tree, stale);
    if (tree->kind == NODE_OTHER)
        return trace_optional(self, tree, 0, stale);
    stale = trace_all(self, tree->children, stale);
    return stale || (tree->kind == NODE_CALL && may_run_source(self, tree));
}

static bool trace(tracer *self, const node *tree, bool stale)
{
    if (is_loop(tree))
        return trace_loop(self, tree, stale) || (self->source && tree == self->source->original);
    switch (tree->kind) {
    case NODE_IF:
    case NODE_CHOICE:
        return trace_branches(self, tree, stale);
    case NODE_SWITCH:
        return trace_switch(self, tree, stale);
    case NODE_CASE:
        return trace_all(self, tree->children, stale || self->at_switch);
    case NODE_LABEL:
        return trace_all(self, tree->children, true);
    case NODE_BREAK:
    case NODE_CONTINUE:
        self->at_jump |= stale;
        return false;
    case NODE_RETURN:
        trace_all(self, tree->children, stale);
        return false;
    case NODE_DECLARATION:
        return trace_all(self, tree->children, stale) &&
               (tree->variable != self->variable || tree->variable->is_static);
    default:
        return trace_expression(self, tree, stale);
    }
}

static bool reads_stale(nodes tree, const variable *variable, const nest *source, bool stale)
{
    size_t members = is_plain_struct(variable) ? variable->type->fields.count : 0;
    for (size_t i = 0; i < members || !i; i++) {
        tracer self = {variable, source,
                       .member = members ? variable->type->fields.items[i]->name : NULL};
        trace_all(&self, tree, stale);
        if (self.is_read)
            return true;
    }
    return false;
}

bool reads_first(nodes tree, const variable *variable)
{
    return reads_stale(tree, variable, NULL, true);
}

bool is_read_after(const nest *nest, const variable *original)
{
    EACH (function, nest->program->functions)
        if ((function == nest->function ||
             (!original->owner && count_mentions(function->body, original))) &&
            reads_stale((nodes){&function->body, 1}, original, nest, original->is_static))
            return true;
    return false;
}
