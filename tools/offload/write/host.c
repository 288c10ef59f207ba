/* The host code of a nest: a function that runs it on the device, or says that it has not. */
#include "write.h"

typedef struct host {
    const nest *nest;
    page page;
    printer printer;
    range_writer ranges;
    words counts; /* those that are declared */
} host;

static bool is_result(const nest *nest, const variable *own)
{
    return own->role->reduction || own == nest->surviving_counter;
}

typedef enum form {
    TYPES,
    PARAMETERS,
    ARGUMENTS
} form;

/* The prototype has no names, which the program's macros could change. */
static words signature(const nest *nest, form wanted)
{
    printer self = {nest, .is_for_host = true};
    words list = {0};
    EACH (own, nest->variables) {
        bool gives = is_result(nest, own);
        if (own->role->origin != PASSED && !gives)
            continue;
        const char *type = gives                   ? "void *"
                           : is_address(own->type) ? "const void *"
                                                   : text("%s%s", type_name(&self, own->type),
                                                          wanted == TYPES ? "" : " ");
        PUSH(list, wanted == TYPES        ? type
                   : wanted == PARAMETERS ? text("%s%s%s", type, own->name, gives ? "_out_" : "")
                   : gives                ? text("&%s", own->original->name)
                                          : own->role->expression);
    }
    return list;
}

const char *prototype_of(const nest *nest)
{
    words types = signature(nest, TYPES);
    return text("int offload_%s(%s);", nest->name, types.count ? joined(types, ", ") : "void");
}

const char *call_of(const nest *nest)
{
    return text("offload_%s(%s)", nest->name, joined(signature(nest, ARGUMENTS), ", "));
}

static void foresee_all(host *self)
{
    const nest *nest = self->nest;
    EACH (own, nest->variables)
        foresee_range(&self->ranges, own->role->place.range);
    EACH (own, nest->arrays)
        foresee_range(&self->ranges, own->offsets);
    EACH (check, nest->checks)
        foresee_range(&self->ranges, check);
    EACH (assumed, nest->layouts)
        EACH (subscript, assumed->subscripts)
            foresee_range(&self->ranges, subscript);
    EACH (own, nest->weights)
        EACH (trips, own->trips)
            foresee_range(&self->ranges, trips);
}

static void find_inputs(host *self)
{
    EACH (own, self->nest->variables) {
        const char *name = own->name;
        const char *type = is_address(own->type) ? "const void *"
                           : is_number(own->type)
                               ? text("%s ", type_name(&self->printer, own->type))
                               : NULL;
        if (own->role->origin == FETCHED) {
            const char *offset = range_code(&self->ranges, own->role->place.range);
            line(&self->page, "%s%s;", type, name);
            line(&self->page, "offload_fetch(&%s, sizeof %s, %s, %s);", name, name,
                 own->role->place.array->variable->name, offset);
        } else if (is_result(self->nest, own)) {
            line(&self->page, "%s%s;", type, name);
            line(&self->page, "offload_claim(%s_out_, sizeof %s);", name, name);
            if (own->role->reduction)
                line(&self->page, "__builtin_memcpy(&%s, %s_out_, sizeof %s);", name, name, name);
        }
        if (own->role->array && own->role->array->is_given)
            line(&self->page, "const int %s = %s != 0;", own->role->array->is_given->name, name);
    }
}

static void declare_arrays(host *self)
{
    variables given = kernel_inputs(self->nest);
    EACH (own, self->nest->arrays) {
        const char *name = own->variable->name;
        if (!HAS(given, own->variable))
            continue;
        words members = {0};
        PUSH(members, own->table ? text(".table = &%s_array_", own->table->variable->name)
                                 : text(".base = %s", name));
        PUSH(members,
             text(".offsets = %s",
                  range_code(&self->ranges, own->offsets ? own->offsets : range_between(1, 0))));
        PUSH(members, text(".element_size = %ld", own->element_size));
        if (own->is_written)
            PUSH(members, ".is_written = 1");
        list_line(&self->page, text("offload_array %s_array_ = {", name), members, "};");
        line(&self->page, "offload_use(&%s_array_);", name);
    }
}

static void check_assumptions(host *self)
{
    EACH (check, self->nest->checks) {
        const char *code = range_code(&self->ranges, check);
        if (strchr(code, '('))
            line(&self->page, "%s;", code);
    }
    words done = {0};
    EACH (assumed, self->nest->layouts) {
        words dimensions = {0};
        for (size_t i = 0; i < assumed->strides.count; i++) {
            const char *stride = range_code(&self->ranges, assumed->strides.items[i]);
            PUSH(dimensions,
                 text("{%s, %s}", stride, range_code(&self->ranges, assumed->subscripts.items[i])));
        }
        const char *whole = joined(dimensions, "");
        bool is_known = !dimensions.count;
        EACH (other, done)
            is_known |= same(other, whole);
        if (is_known)
            continue;
        PUSH(done, whole);
        list_line(&self->page, text("const offload_dimension layout%zu_[] = {", done.count),
                  dimensions, "};");
        line(&self->page, "offload_require(offload_are_distinct(layout%zu_, %zu),", done.count,
             dimensions.count);
        line(&self->page, "                \"iterations may depend on each other through %s\");",
             assumed->array->variable->name);
    }
}

/* A kernel's rows and columns; and a product's terms. */
static void sides_of(const kernel *own, steps sides[3])
{
    const product *block = own->product;
    sides[0] = block ? loops_among(&block->descent, block->rows) : parallel_steps(own);
    sides[1] = block ? loops_among(&block->descent, block->columns) : take_last(&sides[0]);
    sides[2] = block ? loops_among(&block->descent, block->descent.summed) : (steps){0};
}

static void declare_counts(host *self, const kernel *own)
{
    steps counted = counted_steps(own), sides[3];
    EACH (loop, counted) {
        const counting *counting = loop->node->notes->counting;
        if (HAS(self->counts, counting->count_name))
            continue;
        PUSH(self->counts, counting->count_name);
        line(&self->page, "const unsigned %s = offload_count(%s.high);", counting->count_name,
             range_code(&self->ranges, counting->trips));
    }
    sides_of(own, sides);
    for (size_t i = 0; i < LENGTH(sides); i++)
        if (sides[i].count > 1)
            line(&self->page, "offload_count(%s);", count_of(sides[i], "(double)"));
}

static void start(host *self)
{
    words sums = {0};
    EACH (own, self->nest->weights) {
        const char *product = text("%ld.0", own->operations);
        EACH (trips, own->trips)
            product = trips->recipe == RANGE_CONSTANT
                          ? text("%s * %ld", product, trips->constant.high)
                          : text("%s * %s.high", product, range_code(&self->ranges, trips));
        PUSH(sums, product);
    }
    line(&self->page, "const double work_ = %s;", joined(sums, " +\n                         "));
    line(&self->page, "if (!offload_start(work_))");
    line(&self->page, "    return 0;");
}

static void launch_reduction(host *self, const kernel *own, const char *common)
{
    size_t count = own->reductions.count;
    line(&self->page, "const void *results_ = 0;");
    line(&self->page, "const long groups_ = offload_reduce(%s, %zu, &results_);", common, count);
    line(&self->page, "for (long group_ = 0; group_ < groups_; group_++) {");
    for (size_t i = 0; i < count; i++) {
        const variable *reduced = own->reductions.items[i];
        const char *type = type_name(&self->printer, reduced->type);
        line(&self->page, "{");
        line(&self->page,
             "const %s a_ = %s, b_ = OFFLOAD_RESULT(%s, results_, group_ * %zu + %zu);", type,
             reduced->name, type, count, i);
        line(&self->page, "%s = %s;", reduced->name, join_of(reduced, true));
        line(&self->page, "}");
    }
    line(&self->page, "}");
}

static void launch_fourier(host *self, const kernel *own, const char *common)
{
    const fourier *block = own->fourier;
    const char *length = block->inner->count_name;
    self->printer.expanded = &block->descent;
    line(&self->page, "const long %s = 1, %s = 1;", block->outer->variable->name,
         block->inner->variable->name);
    line(&self->page, "const double angle_ = %s;", expression(&self->printer, block->angle));
    self->printer.expanded = NULL;
    line(&self->page, "if (offload_is_fourier(%s, angle_))", length);
    line(&self->page, "    offload_transform(\"terms_%s\", \"results_%s\", %s, %s, %zu, angle_,",
         own->name, own->name, length, block->outer->count_name, block->sums.count);
    line(&self->page, "                      arguments_);");
    line(&self->page, "else");
    line(&self->page, "    offload_launch(%s);", common);
}

static void launch(host *self, const kernel *own)
{
    variables inputs = kernel_inputs(self->nest);
    steps counted = counted_steps(own), sides[3];
    words arguments = {0};
    EACH (input, inputs)
        PUSH(arguments,
             text(is_address(input->type) ? "OFFLOAD_ARRAY(%s_array_)" : "OFFLOAD_VALUE(%s)",
                  input->name));
    EACH (loop, counted)
        PUSH(arguments, text("OFFLOAD_VALUE(%s)", loop->node->notes->counting->count_name));
    PUSH(arguments, "{0}");
    sides_of(own, sides);
    const char *common = text("\"loop_%s\", %s, %s, arguments_", own->name, count_of(sides[0], ""),
                              count_of(sides[1], ""));
    line(&self->page, "{");
    list_line(&self->page, "const offload_argument arguments_[] = {", arguments, "};");
    if (own->reductions.count)
        launch_reduction(self, own, common);
    else if (own->fourier)
        launch_fourier(self, own, common);
    else
        line(&self->page, "offload_%s(%s);", own->product ? "multiply" : "launch", common);
    line(&self->page, "}");
}

static void end(host *self)
{
    const nest *nest = self->nest;
    const counting *loop = nest->loop->notes->counting;
    if (nest->surviving_counter) {
        range *gone = range_make(RANGE_PRODUCT, loop->trips, loop->stride.range);
        range *last =
            range_make(loop->goes_down ? RANGE_DIFFERENCE : RANGE_SUM, loop->start.range, gone);
        line(&self->page, "%s = %s.high;", loop->variable->name, range_code(&self->ranges, last));
    }
    line(&self->page, "if (!offload_end())");
    line(&self->page, "    return 0;");
    EACH (own, nest->variables)
        if (is_result(nest, own))
            line(&self->page, "__builtin_memcpy(%s_out_, &%s, sizeof %s);", own->name, own->name,
                 own->name);
    line(&self->page, "return 1;");
    line(&self->page, "}");
}

const char *write_host_code(const nest *nest, size_t place)
{
    host self = {nest, .printer = {nest, .is_for_host = true}};
    words parameters = signature(nest, PARAMETERS);
    self.ranges = (range_writer){&self.page, nest, .names = {0}};
    foresee_all(&self);
    list_line(&self.page, text("int offload_%s(", nest->name), parameters,
              parameters.count ? ")" : "void)");
    line(&self.page, "{");
    line(&self.page, "offload_begin(&offload_loops[%zu]);", place);
    find_inputs(&self);
    declare_arrays(&self);
    check_assumptions(&self);
    EACH (own, nest->kernels)
        declare_counts(&self, own);
    start(&self);
    blank_line(&self.page);
    EACH (own, nest->kernels)
        launch(&self, own);
    end(&self);
    return page_text(&self.page);
}
