/* Integers that are known only at run time, in two forms: polynomials, for proofs; and recipes for
 * their ranges, which the host code follows. */
#ifndef OFFLOAD_SYMBOLS_H
#define OFFLOAD_SYMBOLS_H

#include "../read/tree.h"
#include "../runtime/range.h"

typedef enum recipe {
    RANGE_CONSTANT,
    RANGE_INPUT,
    RANGE_SUM,
    RANGE_DIFFERENCE,
    RANGE_PRODUCT,
    RANGE_QUOTIENT,
    RANGE_REMAINDER,
    RANGE_MASKED,
    RANGE_SCALED,
    RANGE_EITHER,
    RANGE_AT_LEAST,
    RANGE_AT_MOST,
    RANGE_OTHER_THAN,
    RANGE_FROM_TO,
    RANGE_CONVERTED,
    RANGE_TRIPS,
    RANGE_CHECKED,
} recipe;

/* Equal recipes are one object. */
typedef struct range {
    recipe recipe;
    struct range *a, *b;
    offload_range constant;
    const variable *input;
    bool has_low, has_high; /* as far as can be told now */
    bool has_check;         /* it, or a part of it, is RANGE_CHECKED */
    struct range *next;     /* with the same hash */
} range;

typedef LIST(range) ranges;

/* range.c */
range *range_between(long low, long high);
range *range_just(long value);
range *range_of_input(const variable *input);
range *range_of_type(const type *type);
range *range_make(recipe recipe, range *a, range *b);
/* As far as can be told now. */
bool is_never_negative(const range *whole);
/* Its function in runtime/range.h. */
const char *recipe_name(recipe recipe);

typedef struct polynomial polynomial;

/* What holds at some place: each link is at least zero, or else is not zero. */
typedef struct fact {
    const polynomial *about;
    bool is_unequal;
    bool is_bound; /* of a counter, whose range has it already */
    const struct fact *next;
} fact;

typedef struct symbol {
    size_t number;
    range *range;
    bool is_invariant; /* the same throughout the nest */
    bool is_counter;
    const fact *facts; /* that hold wherever it exists */
} symbol;

enum {
    MOST_FACTORS = 6
};

typedef struct term {
    long coefficient;
    size_t degree;
    const symbol *factors[MOST_FACTORS]; /* by number */
} term;

struct polynomial {
    LIST(term) terms;
};

/* polynomial.c. What grows too large is NULL, and so is whatever is made from NULL. */
symbol *new_symbol(range *range, bool is_invariant);
const polynomial *constant(long value);
const polynomial *of_symbol(const symbol *symbol);
const polynomial *of_term(term term);
/* a + times * b */
const polynomial *add_times(const polynomial *a, long times, const polynomial *b);
const polynomial *plus(const polynomial *a, long value);
const polynomial *multiply(const polynomial *a, const polynomial *b);
bool same_factors(const term *a, const term *b);
/* The coefficient with the invariant factors; or 1 with the others. */
term part_of(const term *whole, bool invariant);
bool is_constant(const polynomial *polynomial, long *value);
bool is_invariant(const polynomial *polynomial);
/* It is made of nothing but counters and invariants. */
bool is_regular(const polynomial *polynomial);
range *range_of(const polynomial *polynomial);
const fact *with_fact(const fact *facts, const polynomial *not_negative);
/* Narrows the range of `subject` by the facts that are about it. */
range *refine(const polynomial *subject, range *whole, const fact *facts);

/* system.c: inequalities over two iterations, 0 and 1, each with its own values of what varies. */
typedef struct system_of system_of;
system_of *new_system(void);
/* Both iterations have the same value of it. Comes before any inequality. */
void share_symbol(system_of *self, const symbol *symbol);
void assume_facts(system_of *self, const fact *facts, int iteration);
/* `first` in iteration 0 is at least `second` in iteration 1. */
void assume_at_least(system_of *self, const polynomial *first, const polynomial *second);
void assume_equal(system_of *self, const polynomial *first, const polynomial *second);
/* False only if there is certainly no solution. Frees the system. */
bool may_be_solved(system_of *self);

#endif
