/* A nest's kernels, as a file of OpenCL C. */
#include "write.h"

variables kernel_inputs(const nest *nest)
{
    variables all = inputs_of(nest, nest->loop);
    EACH (own, nest->variables)
        if (own->role->reduction)
            PUSH(all, own);
    return all;
}

words kernel_parameters(printer *self, const kernel *kernel, bool with_types)
{
    words list = {0};
    variables inputs = kernel_inputs(self->nest);
    steps counted = counted_steps(kernel);
    EACH (own, inputs) {
        if (!is_address(own->type)) {
            PUSH(list, with_types ? declarator(self, own) : own->name);
            continue;
        }
        PUSH(list, with_types ? text("global %s *OFFLOAD_APART %s", element_name(self, own->type),
                                     own->name)
                              : own->name);
        PUSH(list, text("%s%s_at_", with_types ? "long " : "", own->name));
    }
    EACH (loop, counted)
        PUSH(list,
             text("%s%s", with_types ? "uint " : "", loop->node->notes->counting->count_name));
    return list;
}

nodes parts_of(const kernel *kernel)
{
    nodes parts = {0};
    EACH (own, kernel->steps) {
        if (own->kind == STEP_DEFINITION)
            PUSH(parts, own->node);
        for (size_t i = 0; own->kind != STEP_DEFINITION && i < 3; i++)
            PUSH(parts, child(own->node, i));
    }
    EACH (statement, kernel->body)
        PUSH(parts, statement);
    return parts;
}

void open_function(printer *self, const kernel *kernel, const char *head, const char *more,
                   nodes parts)
{
    words parameters = kernel_parameters(self, kernel, true);
    if (more)
        PUSH(parameters, more);
    list_line(self->page, text("%s(", head), parameters, ")");
    line(self->page, "{");
    variables used = {0}, declared = {0};
    EACH (part, parts) {
        variables inputs = inputs_of(self->nest, part);
        nodes inside = all_nodes(part);
        EACH (own, inputs)
            INCLUDE(used, own);
        EACH (own, inside)
            if (own->variable)
                own->kind == NODE_DECLARATION ? INCLUDE(declared, own->variable)
                                              : INCLUDE(used, own->variable);
    }
    EACH (own, used)
        if (is_input(own) && is_address(own->type))
            line(self->page, "%s = OFFLOAD_AT(%s, %s, %s_at_);", own->name,
                 element_name(self, own->type), own->name, own->name);
    EACH (own, used)
        if (!is_input(own) && !own->role->reduction && !HAS(declared, own))
            line(self->page, "%s;", declarator(self, own));
}

void close_function(printer *self)
{
    while (self->page->depth)
        line(self->page, "}");
    blank_line(self->page);
}

const char *count_of(steps loops, const char *cast)
{
    words counts = {0};
    EACH (loop, loops)
        PUSH(counts, loop->node->notes->counting->count_name);
    return counts.count ? text("%s%s", counts.count > 1 ? cast : "", joined(counts, " * ")) : "1";
}

steps parallel_steps(const kernel *kernel)
{
    steps found = {0};
    EACH (own, kernel->steps)
        if (own->kind == STEP_PARALLEL)
            PUSH(found, own);
    return found;
}

void bind_counter(printer *self, const step *loop, steps loops, const char *index)
{
    const counting *own = loop->node->notes->counting;
    size_t place = place_of(loops.items, loops.count, loop);
    steps inner = {loops.items + place + 1, loops.count - place - 1};
    if (inner.count)
        index = text(inner.count > 1 ? "%s / (%s)" : "%s / %s", index, count_of(inner, ""));
    if (place)
        index = text("%s %% %s", index, own->count_name);
    const char *value = index;
    if (own->step || own->goes_down || own->start.range != range_just(0)) {
        value = text("%s %c (%s)(%s)", operand(self, own->first, "<<"), own->goes_down ? '-' : '+',
                     own->variable->type->size == sizeof(long) ? "long" : "int", index);
        value = own->step ? text("%s * %s", value, operand(self, own->step, "*")) : value;
    }
    bool declares = child(loop->node, 0)->kind == NODE_GROUP;
    line(self->page, "%s = %s;", declares ? declarator(self, own->variable) : own->variable->name,
         value);
}

void print_body(printer *self, const kernel *kernel)
{
    bool continues = false;
    EACH (statement, kernel->body) {
        nodes parts = all_nodes(statement);
        EACH (part, parts)
            continues |= part->kind == NODE_CONTINUE && !is_inside(jump_target(part), statement);
    }
    if (continues)
        line(self->page, "do {");
    EACH (statement, kernel->body)
        print_statement(self, statement);
    if (continues)
        line(self->page, "} while (0);");
}

const char *join_of(const variable *reduced, bool is_for_host)
{
    const char *kind = reduced->role->reduction;
    if (is_among(kind, "fmin fmax"))
        return text("%s%s(a_, b_)", is_for_host ? "__builtin_" : "", kind);
    if (is_among(kind, "min max"))
        return text("b_ %c a_ ? b_ : a_", same(kind, "min") ? '<' : '>');
    return text("a_ %s b_", kind);
}

static void print_work_item(printer *self, const kernel *kernel)
{
    steps rows = parallel_steps(kernel), column = take_last(&rows);
    int depth = self->page->depth;
    line(self->page, "if (%sOFFLOAD_COLUMN < %s) {",
         rows.count ? text("OFFLOAD_ROW < %s && ", count_of(rows, "")) : "", count_of(column, ""));
    EACH (own, kernel->steps) {
        if (own->kind == STEP_DEFINITION)
            print_statement(self, own->node);
        else if (own->kind == STEP_SERIAL)
            open_loop(self, own->node);
        else if (HAS(column, own))
            bind_counter(self, own, column, "OFFLOAD_COLUMN");
        else
            bind_counter(self, own, rows, "(uint)OFFLOAD_ROW");
        if (own->kind == STEP_PARALLEL && !own->node->notes->counting->is_rectangular)
            line(self->page, "if (%s) {", expression(self, child(own->node, 1)));
    }
    print_body(self, kernel);
    while (self->page->depth > depth)
        line(self->page, "}");
}

static void print_plain(printer *self, const kernel *kernel, const char *name)
{
    variables reduced = kernel->reductions;
    steps parallel = parallel_steps(kernel);
    words counters = {0};
    EACH (loop, parallel)
        PUSH(counters, loop->node->notes->counting->variable->name);
    line(self->page, "/* A work-item for each %s. */", joined(counters, " and "));
    open_function(self, kernel, text("kernel void %s", name),
                  reduced.count ? "global long *results_" : NULL, parts_of(kernel));
    EACH (own, reduced) {
        line(self->page, "local %s %s_shared_[OFFLOAD_GROUP];", type_name(self, own->type),
             own->name);
        if (is_among(own->role->reduction, "+ ^ *"))
            line(self->page, "%s = %d;", own->name, same(own->role->reduction, "*"));
    }
    print_work_item(self, kernel);
    for (size_t i = 0; i < reduced.count; i++) {
        const variable *own = reduced.items[i];
        line(self->page, "OFFLOAD_REDUCE(%s, %s, (%s), %s_shared_,", type_name(self, own->type),
             own->name, join_of(own, false), own->name);
        line(self->page, "               results_ + OFFLOAD_GROUP_NUMBER * %zu + %zu);",
             reduced.count, i);
    }
    close_function(self);
}

const char *write_kernels(const nest *nest)
{
    page kernels = {0};
    printer self = {nest, &kernels, .is_for_host = false};
    EACH (own, nest->kernels) {
        if (own->product)
            print_product(&self, own);
        else
            print_plain(&self, own, text("loop_%s", own->name));
        if (own->fourier)
            print_fourier(&self, own);
    }
    return text("%s %u, in %s(). */\n%s\n%s%s%s", KERNELS_TITLE, nest->original->line,
                nest->function->name, nest->needs_doubles ? "#ifdef cl_khr_fp64\n" : "",
                page_text(&self.shared), page_text(&kernels),
                nest->needs_doubles ? "#endif\n" : "");
}
