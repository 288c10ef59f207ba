/* The loop's own parts of a known block, for the kernels in cl_kernels/offload. */
#include "product.cl.h"
#include "write.h"

steps loops_among(const descent *way, uint64_t counters)
{
    steps found = {0};
    EACH (own, way->steps)
        if (own->kind <= STEP_SERIAL && own->counters & counters)
            PUSH(found, own);
    return found;
}

/* The steps that `parts` need, and the guards, if they depend on no more than those counters. Adds
 * those steps' own code to `parts`. */
static steps slice(const descent *way, uint64_t counters, nodes *parts)
{
    steps backward = {0}, found = {0};
    for (size_t i = way->steps.count; i--;) {
        step *own = way->steps.items[i];
        bool is_needed = own->kind != STEP_DEFINITION;
        EACH (part, *parts)
            is_needed |= count_mentions(part, target_of(own->node)) > 0;
        if (!is_needed || own->counters & ~counters)
            continue;
        PUSH(backward, own);
        for (size_t j = 0; j < (own->kind <= STEP_SERIAL ? 3 : 1); j++)
            PUSH(*parts, own->kind <= STEP_SERIAL ? child(own->node, j) : own->node);
    }
    while (backward.count)
        PUSH(found, backward.items[--backward.count]);
    return found;
}

static void print_slice(printer *self, const descent *way, steps needed, uint64_t side)
{
    EACH (own, needed) {
        if (own->kind == STEP_DEFINITION) {
            print_statement(self, own->node);
        } else if (own->kind == STEP_GUARD) {
            line(self->page, own->is_negated ? "if (%s)" : "if (!(%s))",
                 expression(self, own->node));
            line(self->page, "    return 0;");
        } else {
            bool is_summed = own->kind == STEP_SERIAL;
            bind_counter(self, own, loops_among(way, is_summed ? way->summed : side),
                         is_summed ? "term_" : "place_");
        }
    }
}

static void print_factor(printer *self, const kernel *kernel, const char *name, nodes factors,
                         uint64_t side)
{
    const descent *way = &kernel->product->descent;
    nodes parts = {0};
    words codes = {0};
    const char *real = type_name(self, kernel->product->sum.term->type);
    EACH (factor, factors) {
        PUSH(parts, factor);
        bool is_widened =
            !same_type(without_implicit_casts(factor)->type, kernel->product->sum.term->type);
        PUSH(codes, text("%s%s", is_widened ? text("(%s)", real) : "", operand(self, factor, "*")));
    }
    steps needed = slice(way, side | way->summed, &parts);
    open_function(self, kernel, text("static %s %s_%s", real, kernel->name, name),
                  "uint place_, uint term_", parts);
    print_slice(self, way, needed, side);
    line(self->page, "return %s;", joined(codes, " * "));
    close_function(self);
}

/* The definitions inside the sum's loops that are the same in all of their iterations. */
static void print_steady_definitions(printer *self, const descent *way)
{
    for (size_t i = way->kernel->steps.count; i < way->steps.count; i++) {
        const step *own = way->steps.items[i];
        if (own->kind == STEP_DEFINITION && !(own->counters & way->summed) &&
            (!way->outermost || is_inside(own->node, way->outermost)))
            print_statement(self, own->node);
    }
}

static void print_total(printer *self, const kernel *kernel)
{
    const product *block = kernel->product;
    bool has_guards = false;
    EACH (own, block->descent.steps)
        has_guards |= own->kind == STEP_GUARD;
    if (has_guards) {
        line(self->page,
             "/* A term that is left out counts as zero times a factor, which may be infinite. */");
        line(self->page, "if (isnan(total_)) {");
        self->replaced = NULL;
        print_statement(self, block->descent.outermost);
    }
    line(self->page, has_guards ? "} else {" : "{");
    print_steady_definitions(self, &block->descent);
    line(self->page, "%s %c= total_;", expression(self, block->sum.target),
         block->sum.subtracts ? '-' : '+');
    line(self->page, "}");
}

/* The kernel's own body, with `replace` for the loops of the sum. */
static void print_around_sum(printer *self, const kernel *kernel, const descent *way, uint64_t rows,
                             void (*replace)(printer *, const struct kernel *))
{
    for (size_t i = 0; i < kernel->steps.count; i++) {
        const step *own = way->steps.items[i];
        bool is_row = own->counters & rows;
        if (own->kind == STEP_PARALLEL)
            bind_counter(self, own, loops_among(way, is_row ? rows : way->parallel & ~rows),
                         is_row ? "row_" : "column_");
        else if (own->kind == STEP_DEFINITION && !(own->counters & way->summed))
            print_statement(self, own->node);
    }
    self->replaced = way->outermost;
    self->replace = replace;
    self->kernel = kernel;
    if (way->outermost)
        print_body(self, kernel);
    else
        replace(self, kernel);
    self->replaced = NULL;
}

static void define_call(printer *self, const kernel *kernel, const char *macro, const char *name,
                        const char *own)
{
    words arguments = kernel_parameters(self, kernel, false);
    PUSH(arguments, own);
    list_line(self->page, text("#define %s(%s) %s_%s(", macro, own, kernel->name, name), arguments,
              ")");
}

void print_product(printer *self, const kernel *kernel)
{
    const product *block = kernel->product;
    const descent *way = &block->descent;
    const char *real = type_name(self, block->sum.term->type);
    line(self->page, "/* A %s: the two factors of each term, and what becomes of each sum. */",
         block_name(kernel));
    print_factor(self, kernel, "left", block->left, block->rows);
    print_factor(self, kernel, "right", block->right, block->columns);
    open_function(self, kernel, text("static void %s_finish", kernel->name),
                  text("uint row_, uint column_, %s total_", real), parts_of(kernel));
    print_around_sum(self, kernel, way, block->rows, print_total);
    close_function(self);

    line(self->page, "#define OFFLOAD_PRODUCT loop_%s", kernel->name);
    list_line(self->page, "#define OFFLOAD_PARAMETERS ", kernel_parameters(self, kernel, true), "");
    line(self->page, "#define OFFLOAD_REAL %s", real);
    line(self->page, "#define OFFLOAD_REALS %s16", real);
    line(self->page, "#define OFFLOAD_ROWS (%s)", count_of(loops_among(way, block->rows), ""));
    line(self->page, "#define OFFLOAD_COLUMNS (%s)",
         count_of(loops_among(way, block->columns), ""));
    line(self->page, "#define OFFLOAD_TERMS (%s)", count_of(loops_among(way, way->summed), ""));
    define_call(self, kernel, "OFFLOAD_LEFT", "left", "row_, term_");
    define_call(self, kernel, "OFFLOAD_RIGHT", "right", "column_, term_");
    define_call(self, kernel, "OFFLOAD_FINISH", "finish", "row_, column_, total_");
    blank_line(self->page);
    PUSH(self->page->lines, without_line_mark(product_cl));
}

static void print_spectrum(printer *self, const kernel *kernel)
{
    const fourier *block = kernel->fourier;
    const char *length = block->inner->count_name;
    self->expanded = &block->descent;
    for (size_t i = 0; i < block->sums.count; i++)
        line(self->page, "%s %c= spectra_[%zuL * %s + column_ %% %s].x;",
             expression(self, block->sums.items[i]->target),
             block->sums.items[i]->subtracts ? '-' : '+', i, length, length);
    self->expanded = NULL;
}

static const char *coefficient(printer *self, const node *term, bool of_cosine)
{
    self->cosine = of_cosine ? "1.0" : "0.0";
    self->sine = of_cosine ? "0.0" : "1.0";
    const char *code = operand(self, term, "*");
    self->cosine = self->sine = NULL;
    return code;
}

/* A sum of a cos + b sin is the real part of the transform of a - ib. */
void print_fourier(printer *self, const kernel *kernel)
{
    const fourier *block = kernel->fourier;
    const descent *way = &block->descent;
    const char *length = block->inner->count_name;
    nodes parts = parts_of(kernel);
    line(self->page,
         "/* The same by FFT. A work-item for each term, and afterwards for each result. */");
    open_function(self, kernel, text("kernel void terms_%s", kernel->name),
                  "global double2 *terms_", parts);
    line(self->page, "const uint term_ = OFFLOAD_COLUMN;");
    line(self->page, "if (term_ < %s) {", length);
    print_slice(self, way, loops_among(way, way->summed), 0);
    self->expanded = way;
    for (size_t i = 0; i < block->sums.count; i++) {
        const node *term = block->sums.items[i]->term;
        line(self->page, "terms_[%zuL * %s + term_].x = %s;", i, length,
             coefficient(self, term, true));
        line(self->page, "terms_[%zuL * %s + term_].y = -(%s);", i, length,
             coefficient(self, term, false));
    }
    self->expanded = NULL;
    close_function(self);

    open_function(self, kernel, text("kernel void results_%s", kernel->name),
                  "global const double2 *spectra_", parts);
    line(self->page, "const uint column_ = OFFLOAD_COLUMN;");
    line(self->page, "if (column_ < %s) {", block->outer->count_name);
    print_around_sum(self, kernel, way, 0, print_spectrum);
    close_function(self);
}
