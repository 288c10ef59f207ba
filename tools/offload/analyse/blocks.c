/* Finding the sum in a kernel, and whether it is a matrix product or a convolution. */
#include "blocks.h"

enum {
    MOST_STEPS = 60,
    LEAST_SIDE = 8, /* fewer rows, columns or terms leave a tile mostly empty */
};

static const variable *variable_of(const step *own)
{
    if (own->kind == STEP_GUARD)
        return NULL;
    return own->kind == STEP_DEFINITION ? target_of(own->node)
                                        : own->node->notes->counting->variable;
}

static const step *step_for(const descent *way, const variable *wanted)
{
    for (size_t i = way->steps.count; i--;)
        if (variable_of(way->steps.items[i]) == wanted)
            return way->steps.items[i];
    return NULL;
}

const node *definition_of(const descent *way, const node *tree)
{
    const step *own = tree->kind == NODE_VARIABLE ? step_for(way, tree->variable) : NULL;
    return own && own->kind == STEP_DEFINITION ? definition_of(way, LAST(own->node->children))
                                               : tree;
}

static bool is_written_in_kernel(const descent *way, const array *whole)
{
    EACH (statement, way->kernel->body)
        for (size_t i = statement->notes->first_access; i < statement->notes->end_access; i++)
            if (way->nest->accesses.items[i]->is_write &&
                way->nest->accesses.items[i]->address.array == whole)
                return true;
    return false;
}

/* A factor may be worked out where the loops would not have, so it must not be able to trap. */
static bool may_trap(const node *tree)
{
    nodes parts = nodes_with_helpers(tree);
    EACH (part, parts)
        if (is_loop(part) ||
            (part->type->kind == TYPE_INTEGER && is_among(part->word, "/ % /= %=") &&
             child(part, 1)->kind != NODE_INTEGER))
            return true;
    return false;
}

uint64_t counters_in(const descent *way, const node *tree)
{
    uint64_t counters = has_effects(way->nest, tree) || may_trap(tree) ? UNSTEADY : 0;
    for (size_t i = tree->notes->first_access; i < tree->notes->end_access; i++)
        if (is_written_in_kernel(way, way->nest->accesses.items[i]->address.array))
            counters |= UNSTEADY;
    nodes parts = all_nodes(tree);
    EACH (part, parts) {
        if (!part->variable || is_input(part->variable))
            continue;
        const step *own = step_for(way, part->variable);
        counters |= own ? own->counters : UNSTEADY;
    }
    return counters;
}

static bool add_step(descent *way, step added)
{
    if (way->steps.count == MOST_STEPS)
        return false;
    if (added.kind == STEP_DEFINITION || added.kind == STEP_GUARD) {
        added.counters =
            counters_in(way, added.kind == STEP_GUARD ? added.node : LAST(added.node->children));
    } else {
        const counting *loop = added.node->notes->counting;
        if (!loop || !loop->is_rectangular || loop->may_stop_early ||
            counters_in(way, loop->first) || (loop->step && counters_in(way, loop->step)))
            return false;
        added.counters = UINT64_C(1) << way->steps.count;
        *(added.kind == STEP_PARALLEL ? &way->parallel : &way->summed) |= added.counters;
    }
    way->steps = with_step(way->steps, added);
    return true;
}

/* Each part of a condition is a guard of its own, since each may belong to another factor. */
static bool add_guards(descent *way, node *test, bool is_negated)
{
    if (is_operator(test, NODE_BINARY, is_negated ? "||" : "&&"))
        return add_guards(way, child(test, 0), is_negated) &&
               add_guards(way, child(test, 1), is_negated);
    return way->outermost && add_step(way, (step){STEP_GUARD, test, is_negated, .reason = NULL}) &&
           LAST(way->steps)->counters & way->summed && !(LAST(way->steps)->counters & UNSTEADY);
}

static bool skips_the_rest(const node *statement)
{
    nodes taken = statement->kind == NODE_IF && statement->children.count == 2
                      ? statements_of(child(statement, 1))
                      : (nodes){0};
    return taken.count == 1 && taken.items[0]->kind == NODE_CONTINUE;
}

/* Nothing after the sum may want what the sum's loops would have left in a variable. */
static bool descend(descent *way, nodes statements, const node *scope)
{
    way->innermost = (nodes){0};
    EACH (own, statements) {
        bool is_last = own == LAST(statements) && !way->innermost.count, fits = true;
        if (defined_by(own, scope))
            fits = add_step(way, (step){STEP_DEFINITION, own, .reason = NULL}) &&
                   !(LAST(way->steps)->counters & UNSTEADY);
        else if (skips_the_rest(own) && !way->innermost.count)
            fits = add_guards(way, child(own, 0), true);
        else if (is_last && own->kind == NODE_FOR)
            return add_step(way, (step){STEP_SERIAL, own, .reason = NULL}) &&
                   descend(way, statements_of(body_of(own)), own);
        else if (is_last && own->kind == NODE_IF && own->children.count == 2)
            return add_guards(way, child(own, 0), false) &&
                   descend(way, statements_of(child(own, 1)), scope);
        else
            PUSH(way->innermost, own);
        if (!fits)
            return false;
    }
    return way->innermost.count;
}

static bool leaves_nothing(const descent *way, size_t first_step, nodes after)
{
    for (size_t i = first_step; i < way->steps.count; i++)
        if (variable_of(way->steps.items[i]) &&
            reads_first(after, variable_of(way->steps.items[i])))
            return false;
    return true;
}

static bool find_sum(descent *way)
{
    const kernel *own = way->kernel;
    EACH (outer, own->steps)
        if (!add_step(way, *outer))
            return false;
    const node *scope = own->body.count ? own->body.items[0]->parent : NULL;
    while (scope && !is_loop(scope))
        scope = scope->parent;
    if (way->summed)
        return descend(way, own->body, scope);
    for (size_t i = 0; i < own->body.count; i++) {
        node *next = own->body.items[i];
        size_t before = way->steps.count;
        if (defined_by(next, scope) &&
            !add_step(way, (step){STEP_DEFINITION, next, .reason = NULL}))
            return false;
        if (next->kind == NODE_FOR) {
            way->outermost = next;
            return descend(way, (nodes){&next, 1}, scope) &&
                   leaves_nothing(way, before,
                                  (nodes){own->body.items + i + 1, own->body.count - i - 1});
        }
        /* After a condition, the sum may not be reached at all. */
        if (next->kind > NODE_DECLARATION || next->kind == NODE_BLOCK)
            return false;
    }
    return false;
}

bool read_accumulation(const descent *way, node *statement, accumulation *sum)
{
    if (statement->kind != NODE_ASSIGN || statement->type->kind != TYPE_REAL)
        return false;
    *sum = (accumulation){statement, child(statement, 0), child(statement, 1),
                          *statement->word == '-'};
    if (same(statement->word, "=") && is_operator(sum->term, NODE_BINARY, "+ -") &&
        same_tree(child(sum->term, 0), sum->target)) {
        sum->subtracts = *sum->term->word == '-';
        sum->term = child(sum->term, 1);
    } else if (!is_among(statement->word, "+= -=")) {
        return false;
    }
    uint64_t place = 0;
    EACH (part, sum->target->children)
        place |= counters_in(way, part);
    return !(place & (way->summed | UNSTEADY)) && !(counters_in(way, sum->term) & UNSTEADY) &&
           !has_effects(way->nest, sum->target);
}

static void list_factors(node *term, nodes *factors)
{
    if (is_operator(term, NODE_BINARY, "*")) {
        list_factors(child(term, 0), factors);
        list_factors(child(term, 1), factors);
    } else {
        PUSH(*factors, term);
    }
}

static bool is_short(const descent *way, uint64_t counters)
{
    double count = 1;
    EACH (own, way->steps) {
        if (own->kind > STEP_SERIAL || !(own->counters & counters))
            continue;
        const range *trips = own->node->notes->counting->trips;
        count *= trips->recipe == RANGE_CONSTANT ? (double)trips->constant.high : LEAST_SIDE;
    }
    return count < LEAST_SIDE;
}

static product *find_product(const descent *way)
{
    product made = {*way, .is_convolution = __builtin_popcountll(way->summed) > 1};
    if (way->innermost.count != 1 || !read_accumulation(way, way->innermost.items[0], &made.sum) ||
        !same_type(made.sum.term->type, made.sum.target->type))
        return NULL;
    nodes factors = {0};
    list_factors(made.sum.term, &factors);
    uint64_t last = UINT64_C(1) << (63 - __builtin_clzll(way->parallel));
    EACH (factor, factors) {
        uint64_t counters = counters_in(way, factor) & way->parallel;
        PUSH(*(counters & last ? &made.right : &made.left), factor);
        *(counters & last ? &made.columns : &made.rows) |= counters;
    }
    if (!made.rows || !made.columns || made.rows & made.columns)
        return NULL;
    made.columns = way->parallel & ~made.rows;
    EACH (own, way->steps)
        if (own->kind == STEP_GUARD && own->counters & made.rows && own->counters & made.columns)
            return NULL;
    if (is_short(way, made.rows) || is_short(way, made.columns) || is_short(way, way->summed))
        return NULL;
    return copy_of(&made, sizeof made);
}

void find_known_blocks(nest *nest)
{
    EACH (own, nest->kernels) {
        descent way = {nest, own, .outermost = NULL};
        if (!own->reductions.count && find_sum(&way) && !(own->product = find_product(&way)))
            own->fourier = find_fourier(&way);
    }
}

const char *block_name(const kernel *kernel)
{
    if (kernel->product)
        return kernel->product->is_convolution ? "convolution" : "matrix product";
    return kernel->fourier ? "FFT" : kernel->reductions.count ? "reduction" : NULL;
}

steps counted_steps(const kernel *kernel)
{
    const descent *way = kernel->product   ? &kernel->product->descent
                         : kernel->fourier ? &kernel->fourier->descent
                                           : NULL;
    steps found = {0}, all = way ? way->steps : kernel->steps;
    EACH (own, all)
        if (own->kind == STEP_PARALLEL || (way && own->kind == STEP_SERIAL))
            PUSH(found, own);
    return found;
}
