/* Taking each loop of a program through the analysis. */
#include "blocks.h"

void refuse(nest *nest, const node *where, const char *format, ...)
{
    if (nest->obstacle)
        return;
    va_list arguments;
    va_start(arguments, format);
    nest->obstacle = keep(text_from(format, arguments));
    va_end(arguments);
    if (where && where->file != nest->original->file)
        nest->obstacle =
            text("%s (line %u of %s)", nest->obstacle, where->line, where->file->shown);
    else if (where && where->line != nest->original->line)
        nest->obstacle = text("%s (line %u)", nest->obstacle, where->line);
}

void keep_checks(nest *nest, range *checked)
{
    if (checked->has_check)
        INCLUDE(nest->checks, checked);
}

variable *add_variable(nest *nest, const char *name, const type *type, origin origin)
{
    variable *added = NEW(variable, name, .type = type, .role = NEW(role, .origin = origin));
    PUSH(nest->variables, added);
    return added;
}

nodes nodes_with_helpers(const node *tree)
{
    nodes found = all_nodes(tree);
    for (size_t i = 0; i < found.count; i++) {
        nodes more = found.items[i]->callee ? all_nodes(found.items[i]->callee->body) : (nodes){0};
        EACH (part, more)
            PUSH(found, part);
    }
    return found;
}

double intensity_of(const nest *nest)
{
    const weight *deepest = NULL;
    EACH (own, nest->weights)
        if (!deepest || own->trips.count > deepest->trips.count ||
            (own->trips.count == deepest->trips.count && own->operations > deepest->operations))
            deepest = own;
    return deepest ? (double)deepest->operations / (double)(deepest->bytes ? deepest->bytes : 1)
                   : 0;
}

static bool follows_directive(const node *loop)
{
    const char *bytes = loop->file->bytes, *end = bytes + loop->offset;
    while (end > bytes && strchr(" \t\r\n", end[-1]))
        end--;
    const char *start = memrchr(bytes, '\n', (size_t)(end - bytes));
    start = start ? start : bytes;
    const char *before = text("%.*s", (int)(end - start), start);
    return strstr(before, "_Pragma") || (strstr(before, "pragma") && strstr(before, "GCC"));
}

/* Code can go before a statement only if no macro has both its start and something earlier. */
bool starts_cleanly(const node *statement)
{
    const node *parent = statement->parent;
    size_t place = place_of(parent->children.items, parent->children.count, statement);
    const node *before = place ? child(parent, place - 1) : NULL;
    const char *bytes = statement->file->bytes;
    if (statement->file != parent->file || statement->offset <= parent->offset ||
        (before && (before->end > statement->offset || before->offset >= statement->offset)) ||
        follows_directive(statement))
        return false;
    bool is_keyword = begins(bytes + statement->offset, "for") &&
                      !is_in_name(bytes[statement->offset + strlen("for")]);
    return is_keyword || parent->kind != NODE_IF || place < 2 || statement->kind != NODE_FOR;
}

bool uses_openmp(const program *program, const function *function)
{
    const node *body = function->body;
    const char *code =
        text("%.*s", (int)(body->end - body->offset), body->file->bytes + body->offset);
    return program->has_openmp && (strstr(code, " omp ") || strstr(code, "_Pragma"));
}

static void check_surroundings(nest *nest)
{
    if (nest->original->kind != NODE_FOR)
        refuse(nest, NULL, "its iterations cannot be counted before it starts");
    if (!starts_cleanly(nest->original))
        refuse(nest, NULL, "it lies inside a macro, or follows a #pragma");
    if (nest->function->is_repeated)
        refuse(nest, NULL, "it lies in a header that several files include");
    if (uses_openmp(nest->program, nest->function))
        refuse(nest, NULL, "its function uses OpenMP");
    if (calls_any(nest->program, "fesetround fesetenv fetestexcept feenableexcept"))
        refuse(nest, NULL, "the program uses the floating-point environment");
}

/* The device leaves nothing in a variable but a reduction. The host code can work out the counter.
 */
static void check_what_is_left(nest *nest)
{
    const counting *outermost = nest->loop->notes->counting;
    EACH (own, nest->variables) {
        if (own->role->origin != WRITTEN_INSIDE || own->role->reduction)
            continue;
        if (own->is_exposed)
            refuse(nest, NULL, "it sets %s, whose address is taken", own->name);
        else if (!is_read_after(nest, own->original))
            continue;
        else if (own == outermost->variable && outermost->is_rectangular && !own->is_register)
            nest->surviving_counter = own;
        else
            refuse(nest, NULL, "the value that it leaves in %s may be read afterwards", own->name);
    }
}

static void analyse(nest *nest)
{
    static void (*const passes[])(struct nest *) = {
        copy_loop,    check_surroundings, follow_nest,       plan_kernels,
        find_extents, check_what_is_left, find_known_blocks, choose_names};
    for (size_t i = 0; i < LENGTH(passes) && !nest->obstacle; i++)
        passes[i](nest);
}

static const char *name_for(nests others, const function *function, const node *loop)
{
    /* C allows more in a name than make and every driver do. */
    char *stem = keep(new_text("%s_%u", function->name, loop->line));
    for (char *c = stem; *c; c++)
        *c = (char)(*c == '$' || *c & 0x80 ? 'x' : *c);
    const char *name = stem;
    for (size_t i = 0, repeats = 1; i < others.count; i++)
        if (same(others.items[i]->name, name))
            name = text("%s_%zu", stem, ++repeats);
    return name;
}

/* `do { ... } while (0)` */
static bool is_wrapper(const node *loop)
{
    return loop->kind == NODE_DO && child(loop, 1)->kind == NODE_INTEGER &&
           !child(loop, 1)->integer;
}

nests analyse_program(const program *program)
{
    nests found = {0};
    LIST(const function) seen = {0};
    EACH (function, program->functions) {
        bool is_known = false;
        EACH (other, seen)
            is_known |= other->body->file == function->body->file &&
                        other->body->offset == function->body->offset &&
                        same(other->name, function->name);
        PUSH(seen, function);
        nodes parts = is_known ? (nodes){0} : all_nodes(function->body);
        EACH (loop, parts) {
            if (!is_loop(loop) || is_wrapper(loop))
                continue;
            nest *added = NEW(nest, program, function, loop, name_for(found, function, loop),
                              .place = text("%s:%u", loop->file->shown, loop->line));
            analyse(added);
            PUSH(found, added);
        }
    }
    return found;
}
