/* Reading the program's files with libclang.
 *
 * Before version 17 it does not say which operator an expression has, and inside a macro the source
 * does not either. So each file is parsed again with a twin of every function at its end: the same
 * code as libclang prints it, with the macros expanded. */
#include "../page.h"
#include "reader.h"

static const char TWIN[] = "weir_twin_";

static words flags_for_clang(words flags, program *program)
{
    words kept = {0};
    PUSH(kept, "-Wno-everything"); /* unlike -w, also what clang alone takes for an error */
    PUSH(kept, "-O3");
    PUSH(kept, "-march=native");
    PUSH(kept, "-ferror-limit=0");
    program->contracts = true;
    for (size_t i = 0; i < flags.count; i++) {
        const char *flag = flags.items[i];
        bool has_value =
            is_among(flag, "-D -U -I -include -isystem -iquote") && i + 1 < flags.count;
        if (has_value || strspn(flag, "-DUIO") >= 2 || begins(flag, "-std=") ||
            begins(flag, "-march=") || begins(flag, "-i") ||
            is_among(flag, "-ansi -pthread -fsigned-char -funsigned-char -fshort-enums -ffast-math "
                           "-fpack-struct"))
            PUSH(kept, flag);
        if (has_value)
            PUSH(kept, flags.items[++i]);
        if (same(flag, "-fopenmp"))
            PUSH(kept, "-D_OPENMP=201511");
        program->has_openmp |= same(flag, "-fopenmp");
        program->puns |= same(flag, "-fno-strict-aliasing");
        program->wraps |= is_among(flag, "-fwrapv -fno-strict-overflow");
        program->contracts &= !begins(flag, "-std=c") && !is_among(flag, "-ansi -ffp-contract=off");
    }
    return kept;
}

static CXTranslationUnit parse(CXIndex index, const char *path, const char *bytes, words flags)
{
    struct CXUnsavedFile file = {path, bytes, strlen(bytes)};
    return clang_parseTranslationUnit(index, path, flags.items, (int)flags.count, &file, 1, 0);
}

static weir_status check_parsed(const reader *self, weir_error *error)
{
    if (!self->unit)
        return weir_fail(error, WEIR_INVALID, "libclang cannot read %s with those flags",
                         self->path);
    const char *first = NULL;
    for (unsigned i = 0; !first && i < clang_getNumDiagnostics(self->unit); i++) {
        CXDiagnostic found = clang_getDiagnostic(self->unit, i);
        if (clang_getDiagnosticSeverity(found) >= CXDiagnostic_Error)
            first =
                string_of(clang_formatDiagnostic(found, clang_defaultDiagnosticDisplayOptions()));
        clang_disposeDiagnostic(found);
    }
    return first ? weir_fail(error, WEIR_INVALID, "libclang cannot read the program: %s", first)
                 : WEIR_OK;
}

static bool is_own_function(CXCursor cursor)
{
    return cursor.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor) &&
           !clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
}

/* No name in it may be expanded a second time. */
static void add_twin(page *twins, CXCursor function, size_t number)
{
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(function);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_Bool, 0); /* `bool` is a macro */
    const char *code = string_of(clang_getCursorPrettyPrinted(function, policy));
    clang_PrintingPolicy_dispose(policy);
    for (const char *at = code, *end; *at; at = end > at ? end : at + 1) {
        for (end = at; is_in_name(*end);)
            end++;
        if (end > at && (*at < '0' || *at > '9') && strncmp(at, "defined", (size_t)(end - at)) != 0)
            line(twins, "#undef %.*s", (int)(end - at), at);
    }
    line(twins, "#define %s %s%zu", string_of(clang_getCursorSpelling(function)), TWIN, number);
    PUSH(twins->lines, code);
}

static CXCursor body_cursor(CXCursor function)
{
    cursors parts = children_of(function);
    for (size_t i = parts.count; i--;)
        if (parts.items[i]->kind == CXCursor_CompoundStmt)
            return *parts.items[i];
    return clang_getNullCursor();
}

static void read_function(reader *self, CXCursor cursor, CXCursor twin)
{
    function *made =
        NEW(function, string_of(clang_getCursorSpelling(cursor)), identity_of(self, cursor),
            read_type(self, clang_getCursorResultType(cursor)), .globals = self->globals,
            .is_variadic = clang_Cursor_isVariadic(cursor));
    self->function = made;
    self->locals = (cursors){0};
    for (int i = 0; i < clang_Cursor_getNumArguments(cursor); i++)
        PUSH(made->parameters, read_variable(self, clang_Cursor_getArgument(cursor, (unsigned)i)));
    made->body = read_node(self, body_cursor(cursor), body_cursor(twin));
    self->function = NULL;
    EACH (other, self->program->functions)
        if (other->body->file == made->body->file && other->body->offset == made->body->offset)
            other->is_repeated = made->is_repeated = true;
    PUSH(self->program->functions, made);
}

/* All that a global's initial value can do with a variable is take its address. */
static void read_global(reader *self, CXCursor cursor)
{
    node *declaration = read_node(self, cursor, clang_getNullCursor());
    nodes parts = all_nodes(declaration);
    EACH (part, parts)
        if (part->kind == NODE_VARIABLE)
            part->variable->is_exposed = true;
    INCLUDE(self->globals, read_variable(self, cursor));
}

static void note_header(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data)
{
    reader *self = data;
    (void)stack;
    if (depth && !clang_Location_isInSystemHeader(clang_getLocationForOffset(self->unit, file, 0)))
        source_at(self->program, string_of(clang_getFileName(file)));
}

static void read_unit(reader *self, CXIndex index, const source *file, words flags)
{
    cursors top = children_of(clang_getTranslationUnitCursor(self->unit));
    page twins = {0};
    for (size_t i = 0; i < top.count; i++)
        if (is_own_function(*top.items[i]))
            add_twin(&twins, *top.items[i], i);
    self->twin_text = text("%s\n\n%s", file->bytes, page_text(&twins));
    CXTranslationUnit second = parse(index, self->path, self->twin_text, flags);
    cursors later = children_of(clang_getTranslationUnitCursor(second));
    CXCursor **twin_of = keep(allocate(top.count, sizeof *twin_of));
    for (size_t i = top.count; i < later.count; i++) {
        const char *name = string_of(clang_getCursorSpelling(*later.items[i]));
        size_t number = begins(name, TWIN) ? strtoul(name + strlen(TWIN), NULL, 10) : NONE;
        if (number < top.count)
            twin_of[number] = later.items[i];
    }
    for (size_t i = 0; i < top.count; i++) {
        CXCursor cursor = *top.items[i];
        if (is_own_function(cursor))
            read_function(self, cursor, twin_of[i] ? *twin_of[i] : clang_getNullCursor());
        else if (cursor.kind == CXCursor_VarDecl &&
                 !clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
            read_global(self, cursor);
    }
    clang_getInclusions(self->unit, note_header, self);
    clang_disposeTranslationUnit(second);
}

static void link_node(program *program, node *part)
{
    /* An unknown construct may do anything with the variables in it, but a size only reads. */
    bool is_unknown = part->kind == NODE_OTHER && !begins(part->word, "a variable-length");
    EACH (operand, part->children) {
        const node *whole = is_operator(operand, NODE_MEMBER, ".") ? child(operand, 0) : operand;
        if (whole->kind == NODE_VARIABLE &&
            ((is_unknown && !is_address(whole->type)) || is_operator(part, NODE_UNARY, "&")))
            whole->variable->is_exposed = true;
    }
    if (part->kind != NODE_CALL || !part->word)
        return;
    EACH (defined, program->functions)
        if (same(defined->identity, part->word))
            part->callee = defined;
    const char *colon = strrchr(part->word, ':');
    part->word = colon ? colon + 1 : part->word;
    if (!part->callee)
        PUSH(program->outside_calls, part->word);
}

static size_t common_length(const char *first, size_t length, const char *path)
{
    while (length && strncmp(path, first, length + 1) != 0)
        length = (size_t)((const char *)memrchr(first, '/', length) - first);
    return length;
}

/* It covers the -I folders that lead to a source, so that the copies find each other. */
static void find_root(program *program, words flags)
{
    const char *first = program->sources.items[0]->path;
    size_t length = (size_t)(strrchr(first, '/') - first);
    EACH (file, program->sources) {
        length = common_length(first, length, file->path);
        for (size_t i = 0; i < flags.count; i++) {
            const char *flag = flags.items[i];
            char *real = realpath(begins(flag, "-I") ? flag + 2 : flag, NULL);
            const char *folder = real ? text("%s/", (char *)keep(real)) : NULL;
            if (folder && file->path != first && begins(file->path, folder))
                length = common_length(first, length, folder);
        }
    }
    program->root = text("%.*s/", (int)length, first);
    EACH (file, program->sources)
        file->shown = file->path + length + 1;
}

weir_status read_program(words paths, words flags, program *program, weir_error *error)
{
    CXIndex index = clang_createIndex(0, 0);
    weir_status status = WEIR_OK;
    flags = flags_for_clang(flags, program);
    for (size_t i = 0; i < paths.count && status == WEIR_OK; i++) {
        source *file = source_at(program, paths.items[i]);
        reader self = {program, file->path, .unit = parse(index, file->path, file->bytes, flags)};
        file->is_compiled = true;
        if ((status = check_parsed(&self, error)) == WEIR_OK)
            read_unit(&self, index, file, flags);
        clang_disposeTranslationUnit(self.unit);
    }
    clang_disposeIndex(index);
    TRY(status);
    EACH (defined, program->functions) {
        nodes parts = all_nodes(defined->body);
        EACH (part, parts)
            link_node(program, part);
    }
    find_root(program, flags);
    return WEIR_OK;
}
