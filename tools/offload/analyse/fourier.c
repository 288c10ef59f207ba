/* Recognising a discrete Fourier transform that is written as its definition. */
#include "blocks.h"

static bool is_wave(const node *tree)
{
    return is_among(device_function(tree), "cos sin");
}

static bool has_wave(const descent *way, const node *tree)
{
    tree = definition_of(way, tree);
    EACH (part, tree->children)
        if (has_wave(way, part))
            return true;
    return is_wave(tree);
}

/* Whether it is a constant times each counter in `counters`, once. */
static bool is_multiple(const descent *way, const node *tree, uint64_t counters)
{
    tree = definition_of(way, tree);
    if (counters_in(way, tree) != counters || tree->callee || tree->kind == NODE_INDEX ||
        tree->kind == NODE_MEMBER || !is_number(tree->type))
        return false;
    if (tree->kind <= NODE_VARIABLE)
        return true;
    const node *first = tree->children.count ? child(tree, 0) : NULL;
    if (first && (is_operator(tree, NODE_UNARY, "-") ||
                  (tree->kind == NODE_CAST && tree->type->size >= first->type->size &&
                   tree->type->kind >= first->type->kind && tree->type->size == sizeof(double))))
        return is_multiple(way, first, counters);
    if (!first || !is_operator(tree, NODE_BINARY, tree->type->kind == TYPE_REAL ? "* /" : "*") ||
        (tree->type->size < (long)sizeof(double) && !tree->type->is_signed))
        return false;
    uint64_t left = counters_in(way, first), right = counters_in(way, child(tree, 1));
    return !(left & right) && (!right || same(tree->word, "*")) && is_multiple(way, first, left) &&
           is_multiple(way, child(tree, 1), right);
}

static bool is_linear(fourier *found, const node *tree)
{
    const descent *way = &found->descent;
    tree = definition_of(way, tree);
    if (tree->type->kind != TYPE_REAL || tree->type->size != sizeof(double))
        return false;
    if (is_wave(tree)) {
        const node *angle = definition_of(way, child(tree, 0));
        found->angle = found->angle ? found->angle : angle;
        return same_tree(angle, found->angle) &&
               is_multiple(way, angle, way->parallel | way->summed);
    }
    if (is_operator(tree, NODE_UNARY, "-"))
        return is_linear(found, child(tree, 0));
    if (is_operator(tree, NODE_BINARY, "+ -"))
        return is_linear(found, child(tree, 0)) && is_linear(found, child(tree, 1));
    if (!is_operator(tree, NODE_BINARY, "* /"))
        return false;
    bool is_right = same(tree->word, "*") && has_wave(way, child(tree, 1));
    return !(counters_in(way, child(tree, !is_right)) & way->parallel) &&
           is_linear(found, child(tree, is_right));
}

static bool counts_from_zero(const counting *loop)
{
    return loop->start.range == range_just(0) && loop->stride.range == range_just(1) &&
           !loop->goes_down;
}

fourier *find_fourier(const descent *way)
{
    fourier made = {*way, .angle = NULL};
    EACH (own, way->steps) {
        const counting **loop = own->kind == STEP_PARALLEL ? &made.outer : &made.inner;
        if (own->kind == STEP_DEFINITION)
            continue;
        if (own->kind == STEP_GUARD || *loop || !counts_from_zero(own->node->notes->counting))
            return NULL;
        *loop = own->node->notes->counting;
    }
    EACH (statement, way->innermost) {
        accumulation sum;
        if (!way->outermost || !read_accumulation(way, statement, &sum) ||
            !is_linear(&made, sum.term))
            return NULL;
        PUSH(made.sums, copy_of(&sum, sizeof sum));
    }
    return copy_of(&made, sizeof made);
}
