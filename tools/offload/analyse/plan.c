/* Splitting a nest into kernels, with as many parallel loops in each as can be proved.
 *
 * A parallel loop whose body has several loops becomes a kernel for each. A serial loop around a
 * parallel one goes inside the work-items, if the inner one is parallel across all its iterations.
 */
#include "nest.h"

enum {
    FEW_TRIPS = 8, /* so few are not worth a kernel of their own */
    MOST_INPUTS = 60,
};

steps with_step(steps before, step added)
{
    steps longer = {0};
    EACH (own, before)
        PUSH(longer, own);
    PUSH(longer, copy_of(&added, sizeof added));
    return longer;
}

bool writes_to_arrays(const nest *nest, const node *tree)
{
    for (size_t i = tree->notes->first_access; i < tree->notes->end_access; i++)
        if (nest->accesses.items[i]->is_write)
            return true;
    return false;
}

bool has_effects(const nest *nest, const node *tree)
{
    nodes parts = all_nodes(tree);
    EACH (part, parts)
        if (is_change(part))
            return true;
    return writes_to_arrays(nest, tree);
}

static bool reads_what_is_written(const nest *nest, const node *tree)
{
    for (size_t i = tree->notes->first_access; i < tree->notes->end_access; i++)
        if (nest->accesses.items[i]->address.array->is_written)
            return true;
    return false;
}

variable *defined_by(const node *statement, const node *scope)
{
    bool sets = statement->kind == NODE_DECLARATION || is_operator(statement, NODE_ASSIGN, "=");
    variable *own = sets && statement->children.count ? target_of(statement) : NULL;
    return own && !is_aggregate(own->type) && !own->is_exposed && !own->role->reduction &&
                   count_writes(scope, own) == 1
               ? own
               : NULL;
}

/* Whether every work-item has its value once it has gone through those steps. */
static bool is_settled(steps chain, const variable *wanted)
{
    EACH (own, chain)
        if (wanted == (own->kind == STEP_DEFINITION ? target_of(own->node)
                                                    : own->node->notes->counting->variable))
            return true;
    return is_input(wanted);
}

static bool can_be_repeated(const nest *nest, steps chain, const node *tree, const variable *but)
{
    nodes parts = all_nodes(tree);
    EACH (part, parts)
        if (part->variable && part->variable != but && !is_settled(chain, part->variable))
            return false;
    return !has_effects(nest, tree);
}

/* A variable whose value would have to come from another work-item. */
static const variable *find_carried(const nest *nest, steps chain, nodes body)
{
    EACH (own, nest->variables)
        if (!is_settled(chain, own) && !own->role->reduction && reads_first(body, own))
            return own;
    return NULL;
}

static void add_accesses(const nest *nest, size_t first, size_t end, accesses *found)
{
    for (size_t i = first; i < end; i++)
        PUSH(*found, nest->accesses.items[i]);
}

/* A work-item finds its iteration from the first, so that may not vary with a serial loop. */
static bool starts_alike(steps chain, const counting *loop)
{
    bool has_serial = false;
    LIST(const symbol) parallel = {0};
    EACH (own, chain) {
        has_serial |= own->kind == STEP_SERIAL;
        if (own->kind == STEP_PARALLEL)
            PUSH(parallel, own->node->notes->counting->symbol);
    }
    EACH (part, loop->start.polynomial->terms)
        for (size_t i = 0; i < part->degree && has_serial; i++)
            if (!part->factors[i]->is_invariant && !HAS(parallel, part->factors[i]))
                return false;
    return true;
}

static const char *why_serial(const nest *nest, steps chain, step *own)
{
    const node *loop = own->node;
    const counting *counting = loop->notes->counting;
    const variable *carried =
        find_carried(nest, with_step(chain, *own), statements_of(body_of(loop)));
    if (carried)
        return text("iterations depend on each other through the variable %s", carried->name);
    accesses touched = {0};
    EACH (outer, chain) {
        const notes *notes = outer->node->notes;
        add_accesses(nest, notes->first_access,
                     outer->kind == STEP_DEFINITION ? notes->end_access
                                                    : body_of(outer->node)->notes->first_access,
                     &touched);
    }
    add_accesses(nest, loop->notes->first_access, loop->notes->end_access, &touched);
    const array *shared = find_dependence(touched, counting, chain, &own->layouts);
    if (shared) {
        while (shared->table)
            shared = shared->table;
        return text("iterations may depend on each other through %s", shared->variable->name);
    }
    bool may_overshoot =
        !counting->is_rectangular && counting->goes_down &&
        !(counting->variable->type->is_signed && child(child(loop, 1), 0)->type->is_signed);
    if (counting->reads_memory || !counting->trips->has_high || may_overshoot ||
        !starts_alike(chain, counting))
        return "its iterations cannot be counted before it starts";
    return NULL;
}

static bool plan_loop(nest *nest, steps chain, node *loop, kernels *made);

typedef LIST(nodes) segments;

/* Each loop is one, and so is each run of other statements. */
static segments split_body(nodes statements, size_t first)
{
    segments found = {0};
    for (size_t i = first; i < statements.count; i++) {
        if (i == first || is_loop(statements.items[i]) || is_loop(statements.items[i - 1]))
            PUSH(found, NEW(nodes, 0));
        PUSH(*LAST(found), statements.items[i]);
    }
    return found;
}

static bool may_be_split(const nest *nest, steps chain, const node *loop, segments parts)
{
    EACH (own, chain)
        if (own->kind == STEP_SERIAL ||
            (own->kind == STEP_DEFINITION && reads_what_is_written(nest, own->node)))
            return false;
    nodes inside = all_nodes(loop);
    EACH (part, inside)
        if (part->kind == NODE_CONTINUE && jump_target(part) == loop)
            return false;
    bool has_long_loop = false;
    EACH (part, parts) {
        const counting *inner = part->items[0]->notes->counting;
        if (find_carried(nest, chain, *part))
            return false;
        has_long_loop |= inner && (inner->trips->recipe != RANGE_CONSTANT ||
                                   inner->trips->constant.high > FEW_TRIPS);
    }
    return has_long_loop;
}

/* False, with nothing made, unless it finds a parallel loop in the body of the last step. */
static bool plan_body(nest *nest, steps chain, kernels *made)
{
    const node *loop = LAST(chain)->node;
    nodes statements = statements_of(body_of(loop));
    size_t first = 0;
    for (; first < statements.count; first++) {
        node *next = statements.items[first];
        /* Kernels declare such a variable for themselves. */
        if (next->kind == NODE_DECLARATION && !next->children.count && !is_aggregate(next->type))
            continue;
        if (!defined_by(next, loop) || !can_be_repeated(nest, chain, LAST(next->children), NULL))
            break;
        chain = with_step(chain, (step){STEP_DEFINITION, next, .reason = NULL});
    }
    segments parts = split_body(statements, first);
    if (parts.count > 1 && !may_be_split(nest, chain, loop, parts))
        return false;
    kernels found = {0};
    bool has_gained = false;
    EACH (part, parts) {
        if (plan_loop(nest, chain, part->items[0], &found))
            has_gained = true;
        else
            PUSH(found, NEW(kernel, .steps = chain, .body = *part));
    }
    for (size_t i = 0; has_gained && i < found.count; i++)
        PUSH(*made, found.items[i]);
    return has_gained;
}

static bool plan_loop(nest *nest, steps chain, node *loop, kernels *made)
{
    const counting *counting = loop->notes->counting;
    if (!counting || counting->may_stop_early ||
        !can_be_repeated(nest, chain, counting->first, NULL) ||
        !can_be_repeated(nest, chain, child(loop, 1), counting->variable) ||
        (counting->step && !can_be_repeated(nest, chain, counting->step, NULL)))
        return false;
    step own = {STEP_PARALLEL, loop, .reason = NULL};
    if ((own.reason = why_serial(nest, chain, &own)))
        own = (step){STEP_SERIAL, loop, .reason = own.reason};
    chain = with_step(chain, own);
    if (plan_body(nest, chain, made))
        return true;
    if (own.kind == STEP_PARALLEL)
        PUSH(*made, NEW(kernel, .steps = chain, .body = statements_of(body_of(loop))));
    else if (loop == nest->loop)
        refuse(nest, NULL, "%s", own.reason);
    return own.kind == STEP_PARALLEL;
}

/* Work-items past the end of a shorter row still work out a counter, which may not wrap. */
static void check_overshoot(nest *nest, const counting *loop)
{
    range *furthest = range_make(loop->goes_down ? RANGE_DIFFERENCE : RANGE_SUM, loop->start.range,
                                 range_make(RANGE_PRODUCT, loop->trips, loop->stride.range));
    keep_checks(nest, range_make(RANGE_CHECKED, furthest, range_of_type(loop->variable->type)));
}

static void gather_needs(nest *nest, kernel *made)
{
    EACH (own, made->steps) {
        EACH (assumed, own->layouts)
            INCLUDE(nest->layouts, assumed);
        if (own->kind == STEP_PARALLEL && !own->node->notes->counting->is_rectangular)
            check_overshoot(nest, own->node->notes->counting);
    }
    EACH (own, nest->variables)
        EACH (statement, made->body)
            if (own->role->reduction && count_mentions(statement, own))
                INCLUDE(made->reductions, own);
}

void plan_kernels(nest *nest)
{
    size_t inputs = 0;
    EACH (own, nest->variables)
        inputs += is_input(own);
    if (inputs > MOST_INPUTS)
        refuse(nest, NULL, "it uses more variables than a kernel can be given");
    else if (nest->loop->notes->counting->may_stop_early)
        refuse(nest, NULL, "it may exit early, by its second condition");
    else if (!plan_loop(nest, (steps){0}, nest->loop, &nest->kernels))
        refuse(nest, NULL, "its iterations cannot be counted before it starts");
    EACH (made, nest->kernels)
        gather_needs(nest, made);
}
