/* Writing kernels, host code and the changed sources: what those files share. */
#ifndef OFFLOAD_WRITE_H
#define OFFLOAD_WRITE_H

#include "../job.h"
#include "../page.h"

/* One for all the kernels of a nest. */
typedef struct printer {
    const nest *nest;
    page *page;  /* where statements go */
    page shared; /* the structs and helpers that they have needed so far */
    LIST(const type) records;
    words record_names, helper_texts, helper_names;
    bool is_for_host;

    /* For known blocks. */
    const node *replaced; /* a statement, which `replace` prints instead */
    void (*replace)(struct printer *self, const kernel *kernel);
    const kernel *kernel;
    const descent *expanded;   /* its definitions are written out where they are used */
    const char *cosine, *sine; /* stand for those functions' results */
} printer;

/* types.c */
const char *type_name(printer *self, const type *type);
/* The type that a pointer or an array finally leads to, as a kernel sees it. */
const char *element_name(printer *self, const type *address);
const char *member_name(const field *member);
const char *declarator(printer *self, const variable *variable);
const char *literal(printer *self, const node *number);

/* expressions.c */
const char *expression(printer *self, const node *tree);
/* In brackets, unless it binds at least as tightly as an operand of `operation` must. */
const char *operand(printer *self, const node *tree, const char *operation);

/* statements.c */
void print_statement(printer *self, const node *statement);
void open_loop(printer *self, const node *loop);
/* Defines it the first time, and gives its name. */
const char *helper_for(printer *self, const node *call);
/* Those that a tree and its helpers use, in the nest's order. */
variables inputs_of(const nest *nest, const node *tree);

/* kernels.c */
static const char KERNELS_TITLE[] = "/* The loop at line";
const char *write_kernels(const nest *nest);
/* What every kernel of the nest is given, besides its own counts. */
variables kernel_inputs(const nest *nest);
words kernel_parameters(printer *self, const kernel *kernel, bool with_types);
/* Opens a function that has those parameters and perhaps more, and declares what `parts` need. */
void open_function(printer *self, const kernel *kernel, const char *head, const char *more,
                   nodes parts);
void close_function(printer *self);
/* Gives a loop's counter its value in the iteration that `index` numbers among all of `loops`. */
void bind_counter(printer *self, const step *loop, steps loops, const char *index);
void print_body(printer *self, const kernel *kernel);
nodes parts_of(const kernel *kernel);
/* Their counts multiplied, as the type `cast`. */
const char *count_of(steps loops, const char *cast);
steps parallel_steps(const kernel *kernel);

static inline steps take_last(steps *list)
{
    return (steps){list->items + --list->count, 1};
}

/* Joins a_ and b_. */
const char *join_of(const variable *reduced, bool is_for_host);

/* known.c */
void print_product(printer *self, const kernel *kernel);
void print_fourier(printer *self, const kernel *kernel);
steps loops_among(const descent *way, uint64_t counters);

/* A kernel that is embedded in this program, as it was in its file. */
static inline const char *without_line_mark(const char *embedded)
{
    return strchr(embedded + 1, '\n') + 1;
}

/* host.c */
/* `place` is the nest's among offload_loops. */
const char *write_host_code(const nest *nest, size_t place);
const char *prototype_of(const nest *nest);
const char *call_of(const nest *nest);

/* ranges.c */
typedef struct range_writer {
    page *page;
    const nest *nest;
    ranges seen, repeated, named;
    words names;
} range_writer;

/* Every range that will be written is foreseen first, so that those used twice get names. */
void foresee_range(range_writer *self, range *wanted);
const char *range_code(range_writer *self, range *wanted);

/* Text that goes into a source, before what is at `offset`. */
typedef struct insertion {
    const source *file;
    unsigned offset;
    enum {
        RESUMES,
        RELEASES,
        HOLDS,
        CALLS
    } rank; /* the order at one place */
    const char *code;
} insertion;

typedef LIST(insertion) insertions;

/* holds.c */
void place_holds(const program *program, nests moved, insertions *found);

/* makefile.c */
const char *write_makefile(const job *job, nests embedded);

#endif
