/* Proving that no iteration of a loop writes what another one touches. */
#include "nest.h"

typedef struct question {
    const counting *loop;
    steps around;
    accesses touched;  /* of one array */
    subscripts *split; /* for each of them */
} question;

/* With `a` in the iteration whose counter is the greater. */
static bool may_meet(const question *asked, size_t a, size_t b)
{
    const contact *first = asked->touched.items[a], *second = asked->touched.items[b];
    const polynomial *counter = of_symbol(asked->loop->symbol);
    system_of *system = new_system();
    EACH (outer, asked->around)
        if (outer->kind == STEP_PARALLEL)
            share_symbol(system, outer->node->notes->counting->symbol);
    assume_at_least(system, counter, plus(counter, 1));
    assume_at_least(system, counter, add_times(counter, 1, asked->loop->stride.polynomial));
    for (size_t i = 0; i < asked->split[a].count; i++)
        assume_equal(system, asked->split[a].items[i], asked->split[b].items[i]);
    /* The host code checks that rows from different slots are apart. */
    for (const value *own = first->address.slot, *other = second->address.slot; own && other;
         own = own->slot, other = other->slot)
        assume_equal(system, own->polynomial, other->polynomial);
    assume_facts(system, first->facts, 0);
    assume_facts(system, second->facts, 1);
    return may_be_solved(system);
}

static bool may_any_meet(const question *asked)
{
    accesses all = asked->touched;
    for (size_t a = 0; a < all.count; a++)
        for (size_t b = 0; b < all.count; b++)
            if ((all.items[a]->is_write || all.items[b]->is_write) && may_meet(asked, a, b))
                return true;
    return false;
}

static bool is_independent(question *asked, layouts *needed)
{
    size_t count = asked->touched.count;
    asked->split = keep(allocate(count, sizeof *asked->split));
    for (size_t i = 0; i < count; i++)
        PUSH(asked->split[i], asked->touched.items[i]->address.polynomial);
    if (!may_any_meet(asked))
        return true;
    memset(asked->split, 0, count * sizeof *asked->split);
    layout *assumed = split_offsets(asked->touched, asked->split);
    if (!assumed || may_any_meet(asked))
        return false;
    PUSH(*needed, assumed);
    return true;
}

const array *find_dependence(accesses touched, const counting *loop, steps around, layouts *needed)
{
    LIST(const array) written = {0};
    EACH (own, touched)
        if (own->is_write)
            INCLUDE(written, own->address.array);
    EACH (whole, written) {
        question asked = {loop, around, .split = NULL};
        EACH (own, touched)
            if (own->address.array == whole)
                PUSH(asked.touched, own);
        if (!is_independent(&asked, needed))
            return whole;
    }
    return NULL;
}
