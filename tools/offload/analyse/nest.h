/* A loop with all that is in it, and what it takes to run it on a device.
 *
 * A nest has its own copy of the loop, of its variables, and of a helper for each call. Following
 * that copy once gives a polynomial and a range for every subscript. Planning then proves loops
 * parallel, and splits the nest into kernels. What can be told only at run time is left in `checks`
 * and `layouts`, for the host code. */
#ifndef OFFLOAD_NEST_H
#define OFFLOAD_NEST_H

#include "symbols.h"

/* Whatever one pointer from outside leads to. Two arrays may overlap; the host code looks. */
typedef struct array {
    variable *variable;
    const char *site;           /* its name where the loop is, if it has one */
    long size;                  /* in bytes, if it is declared with one */
    struct array *table, *rows; /* the rows are what all the pointers in a table lead to */
    variable *is_given;         /* whether the pointer is not null, once the loop has asked */
    range *offsets;             /* NULL if nothing in it is touched */
    long element_size;
    bool is_written;
} array;

/* What is known of an integer; or of a pointer, in bytes from its array's base. */
typedef struct value {
    const polynomial *polynomial;
    range *range;
    bool is_loose; /* right only modulo the width of its type */
    array *array;
    const struct value *slot; /* in the table, where a row's pointer came from */
    bool is_private;          /* it points to a variable of the work-item's own */
    const node *condition;    /* the comparison that it is the outcome of */
} value;

typedef enum origin {
    DECLARED_INSIDE,
    WRITTEN_INSIDE, /* declared outside; each work-item has its own */
    PASSED,         /* to the host code, from the program */
    FETCHED,        /* by the host code, from memory */
    DERIVED,        /* by the host code, from another input */
} origin;

typedef struct role {
    origin origin;
    const char *expression;   /* that gives one which is passed or derived */
    value place;              /* of one that is fetched */
    array *array;             /* that an input points to */
    bool stands_for_variable; /* it is the address of a variable, which the tree reads through it */
    const char *reduction;    /* "+", "*", "&", "|", "^", "min", "max", "fmin" or "fmax" */
    bool points_to_private, points_to_array;
    value value; /* while the nest is followed */
} role;

typedef struct contact {
    value address;
    const type *type;
    long size;
    bool is_write;
    const fact *facts;
} contact;

typedef LIST(contact) accesses;

/* A `for` loop whose iterations are known before it starts. */
typedef struct counting {
    variable *variable;
    node *first, *step; /* the latter is NULL for 1 */
    bool goes_down;
    bool may_stop_early; /* by a break, or a second condition */
    bool is_rectangular; /* it is the same wherever it is reached */
    bool reads_memory;   /* for its bounds */
    const symbol *symbol;
    value start, stride;
    range *trips;
    const char *count_name; /* of a kernel's parameter, once one needs `trips` */
} counting;

typedef struct notes {
    size_t first_access, end_access; /* in the nest's list */
    value left, right;               /* of a comparison */
    counting *counting;
    array *rows;        /* that a pointer which is loaded here leads to */
    bool gives_private; /* of a call that returns a pointer */

} notes;

/* Subscripts whose independence rests on no row running into the next. */
typedef struct layout {
    const array *array;
    ranges strides, subscripts;
} layout;

typedef LIST(layout) layouts;

typedef enum step_kind {
    STEP_PARALLEL, /* a loop whose iterations are work-items */
    STEP_SERIAL,   /* a loop that each work-item goes through */
    STEP_DEFINITION,
    STEP_GUARD, /* a condition for going on; only in a known block */
} step_kind;

typedef struct step {
    step_kind kind;
    node *node;
    bool is_negated;    /* of a guard */
    const char *reason; /* why it is serial */
    layouts layouts;
    uint64_t counters; /* in a known block: those that it depends on, as bits by place */
} step;

typedef LIST(step) steps;

/* Each step lies inside the one before, and the body inside the last. */
typedef struct kernel {
    const char *name;
    steps steps;
    nodes body;
    variables reductions;
    struct product *product; /* see blocks.h */
    struct fourier *fourier;
} kernel;

typedef LIST(kernel) kernels;

/* So many operations and bytes for each iteration of some loops. */
typedef struct weight {
    long operations, bytes;
    ranges trips;
} weight;

typedef struct nest {
    const program *program;
    const function *function;
    const node *original;
    const char *name, *place;
    const char *obstacle; /* why it cannot move; NULL if it can */

    node *loop;
    variables variables;          /* every input comes after those that it is found from */
    LIST(const function) helpers; /* the originals */
    LIST(array) arrays;
    accesses accesses;
    LIST(weight) weights;
    ranges checks;
    layouts layouts;
    kernels kernels;
    variable *surviving_counter; /* the program reads it after the loop */
    bool needs_doubles;
} nest;

typedef LIST(nest) nests;

/* nest.c. Every loop of the program, outer ones first. */
nests analyse_program(const program *program);
bool starts_cleanly(const node *statement);
bool uses_openmp(const program *program, const function *function);
/* Keeps the first reason. */
void refuse(nest *nest, const node *where, const char *format, ...) WEIR_PRINTF(3, 4);
/* Has the host code make those that a range rests on, even if nothing else needs the range. */
void keep_checks(nest *nest, range *checked);
variable *add_variable(nest *nest, const char *name, const type *type, origin origin);
/* Operations for each byte read or written, in its deepest loop. */
double intensity_of(const nest *nest);
/* The nest's tree, and then those of its helpers. */
nodes nodes_with_helpers(const node *tree);

static inline bool is_input(const variable *variable)
{
    return variable->role->origin >= PASSED;
}

/* copy.c */
void copy_loop(nest *nest);
/* names.c. Gives the variables names that a kernel can use. */
void choose_names(nest *nest);
bool is_reserved(const char *name);

/* flow.c. Whether `tree` may read it before setting it. */
bool reads_first(nodes tree, const variable *variable);
/* Whether the program may read what the loop leaves in a variable. */
bool is_read_after(const nest *nest, const variable *original);

/* reduction.c */
const char *reduction_of(const node *loop, const variable *variable);
/* "min", "max", "fmin" or "fmax" if it chooses so between two operands, or NULL. */
const char *extreme_of(const node *choice, const node **a, const node **b);

/* follow.c */
void follow_nest(nest *nest);
/* memory.c */
void find_extents(nest *nest);

/* depend.c. An array by which two iterations of `loop` may meet, or NULL. They have the same
 * values of the parallel counters among `around`. What that rests on is added to `needed`. */
const array *find_dependence(accesses touched, const counting *loop, steps around, layouts *needed);
/* dimensions.c. Splits each offset into subscripts; NULL if that shows nothing new. */
typedef LIST(const polynomial) subscripts;
layout *split_offsets(accesses touched, subscripts *split);

/* plan.c */
void plan_kernels(nest *nest);
/* The variable that a statement gives its only value within `scope`, or NULL. */
variable *defined_by(const node *statement, const node *scope);
bool writes_to_arrays(const nest *nest, const node *tree);
bool has_effects(const nest *nest, const node *tree);
steps with_step(steps before, step added);

#endif
