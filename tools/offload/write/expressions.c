/* Expressions as OpenCL C, with no more brackets than they need. */
#include "write.h"

/* From the loosest. */
static const char *const levels[] = {",",     "=",         "?",     "||",  "&&",    "|", "^", "&",
                                     "== !=", "< <= > >=", "<< >>", "+ -", "* / %", "!", "."};

static size_t level_of(const char *operation)
{
    size_t level = 0;
    while (level + 1 < LENGTH(levels) && !is_among(operation, levels[level]))
        level++;
    return level;
}

/* C and OpenCL C make the same conversions by themselves, except to bool. */
static const node *as_printed(const printer *self, const node *tree)
{
    const node *defined = self->expanded ? definition_of(self->expanded, tree) : tree;
    bool is_silent = tree->kind == NODE_CAST && !tree->type->is_bool &&
                     ((tree->is_implicit && !self->expanded) || is_address(tree->type));
    return defined != tree ? as_printed(self, defined)
           : is_silent     ? as_printed(self, child(tree, 0))
                           : tree;
}

static bool is_float(const node *tree)
{
    return tree->type->kind == TYPE_REAL && tree->type->size == sizeof(float);
}

static size_t tightness(const node *tree)
{
    switch (tree->kind) {
    case NODE_BINARY:
        return level_of(same(tree->word, "/") && is_float(tree) ? "." : tree->word);
    case NODE_ASSIGN:
        return level_of("=");
    case NODE_CHOICE:
        return level_of("?");
    case NODE_INDEX:
        return level_of(tree->type->kind == TYPE_ARRAY ? "+" : ".");
    case NODE_MEMBER:
    case NODE_VARIABLE:
    case NODE_POSTFIX:
        return level_of(".");
    default:
        return level_of("!");
    }
}

static const char *at_level(printer *self, const node *tree, size_t least)
{
    tree = as_printed(self, tree);
    const char *code = expression(self, tree);
    return tightness(tree) < least ? text("(%s)", code) : code;
}

const char *operand(printer *self, const node *tree, const char *operation)
{
    return at_level(self, tree, level_of(operation) + 1);
}

static const char *converted(printer *self, const node *tree)
{
    if (tree->kind != NODE_CAST || !is_number(tree->type) || tree->type->is_bool)
        return operand(self, tree, ",");
    return text("(%s)%s", type_name(self, tree->type), operand(self, child(tree, 0), "*"));
}

/* Gives the array, and adds up the subscripts of all its rows. */
static const node *flatten(printer *self, const node *index, words *terms)
{
    const node *whole = as_printed(self, child(index, 0));
    if (whole->kind == NODE_INDEX && whole->type->kind == TYPE_ARRAY)
        whole = flatten(self, whole, terms);
    if (index->children.count == 3)
        PUSH(*terms, text("%s * %s", operand(self, child(index, 1), "+"),
                          expression(self, child(index, 2))));
    else
        PUSH(*terms, operand(self, child(index, 1), terms->count ? "+" : ","));
    return whole;
}

static const char *indexed(printer *self, const node *index)
{
    words terms = {0};
    const char *whole = at_level(self, flatten(self, index, &terms), level_of("."));
    return text(index->type->kind == TYPE_ARRAY ? "%s + %s" : "%s[%s]", whole,
                joined(terms, " + "));
}

static const char *called(printer *self, const node *call)
{
    const char *name = device_function(call);
    name = same(name, "sqrt") && is_float(call) ? "offload_sqrt" : name;
    if (self->cosine && is_among(name, "cos sin"))
        return same(name, "cos") ? self->cosine : self->sine;
    words arguments = {0};
    EACH (argument, call->children)
        PUSH(arguments, name ? converted(self, argument) : operand(self, argument, ","));
    if (name) {
        bool changes_type = is_among(name, "abs round rint") && call->type->kind == TYPE_INTEGER;
        return text("%s%s(%s)", changes_type ? text("(%s)", type_name(self, call->type)) : "", name,
                    joined(arguments, ", "));
    }
    variables more = inputs_of(self->nest, call->callee->body);
    EACH (input, more)
        PUSH(arguments, input->name);
    return text("%s(%s)", helper_for(self, call), joined(arguments, ", "));
}

static void list_values(printer *self, const node *list, words *values)
{
    EACH (item, list->children) {
        if (item->kind == NODE_LIST && item->type->kind == TYPE_ARRAY &&
            list->type->kind == TYPE_ARRAY)
            list_values(self, item, values);
        else
            PUSH(*values, converted(self, item));
    }
}

static const char *quotient(printer *self, const node *tree)
{
    return text("offload_divide(%s, %s)", operand(self, child(tree, 0), ","),
                operand(self, child(tree, 1), ","));
}

static const char *assignment(printer *self, const node *tree)
{
    const node *target = child(tree, 0);
    if (same(tree->word, "/=") && is_float(child(tree, 1)) && !has_effects(self->nest, target))
        return text("%s = %s", operand(self, target, "*"), quotient(self, tree));
    return text("%s %s %s", operand(self, target, "*"), tree->word,
                operand(self, child(tree, 1), ","));
}

static const char *binary(printer *self, const node *tree)
{
    if (same(tree->word, "/") && is_float(tree))
        return quotient(self, tree);
    size_t level = level_of(tree->word);
    /* People put brackets round the operands of these, whatever C needs. */
    bool is_obscure = is_among(tree->word, "| ^ & << >>");
    return text("%s%s%s %s", at_level(self, child(tree, 0), is_obscure ? level_of("!") : level),
                level ? " " : "", tree->word,
                at_level(self, child(tree, 1), is_obscure ? level_of("!") : level + 1));
}

static const char *unary(printer *self, const node *tree)
{
    const char *code = operand(self, child(tree, 0), "*");
    /* An array is its own address already. */
    if (tree->type->kind == TYPE_ARRAY ||
        (same(tree->word, "&") && child(tree, 0)->type->kind == TYPE_ARRAY))
        return code;
    return text(*code == *tree->word ? "%s(%s)" : "%s%s", tree->word, code);
}

static const char *by_kind(printer *self, const node *tree)
{
    words values = {0};
    switch (tree->kind) {
    case NODE_VARIABLE:
        return tree->variable->name;
    case NODE_CAST:
        return tree->type->is_bool ? text("(%s != 0)", operand(self, child(tree, 0), "!="))
                                   : text("(%s)%s", type_name(self, tree->type),
                                          operand(self, child(tree, 0), "*"));
    case NODE_UNARY:
        return unary(self, tree);
    case NODE_POSTFIX:
        return text("%s%s", operand(self, child(tree, 0), "!"), tree->word);
    case NODE_BINARY:
        return binary(self, tree);
    case NODE_ASSIGN:
        return assignment(self, tree);
    case NODE_CHOICE:
        /* OpenCL C takes no real as the condition. */
        return text(
            "%s%s ? %s : %s",
            operand(self, child(tree, 0), child(tree, 0)->type->kind == TYPE_REAL ? "!=" : "?"),
            child(tree, 0)->type->kind == TYPE_REAL ? " != 0" : "",
            operand(self, child(tree, 1), "?"), operand(self, child(tree, 2), "="));
    case NODE_INDEX:
        return indexed(self, tree);
    case NODE_MEMBER:
        return text("%s%s%s", operand(self, child(tree, 0), "!"), tree->word,
                    member_name(tree->field));
    case NODE_CALL:
        return called(self, tree);
    case NODE_LIST:
        list_values(self, tree, &values);
        return text("{%s}", values.count ? joined(values, ", ") : "0");
    default:
        return literal(self, tree);
    }
}

const char *expression(printer *self, const node *tree)
{
    tree = as_printed(self, tree);
    const char *code = by_kind(self, tree);
    if (!tree->notes->rows)
        return code;
    return text("OFFLOAD_AT(%s, %s, %s)", element_name(self, tree->type),
                tree->notes->rows->variable->name, code);
}
