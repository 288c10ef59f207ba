/* Statements and expressions, from libclang's cursors. */
#include "reader.h"

static const struct {
    enum CXCursorKind cursor;
    node_kind node;
} plain_kinds[] = {
    {CXCursor_CompoundStmt, NODE_BLOCK},
    {CXCursor_NullStmt, NODE_GROUP},
    {CXCursor_DeclStmt, NODE_GROUP},
    {CXCursor_IfStmt, NODE_IF},
    {CXCursor_ForStmt, NODE_FOR},
    {CXCursor_WhileStmt, NODE_WHILE},
    {CXCursor_DoStmt, NODE_DO},
    {CXCursor_SwitchStmt, NODE_SWITCH},
    {CXCursor_CaseStmt, NODE_CASE},
    {CXCursor_DefaultStmt, NODE_CASE},
    {CXCursor_LabelStmt, NODE_LABEL},
    {CXCursor_BreakStmt, NODE_BREAK},
    {CXCursor_ContinueStmt, NODE_CONTINUE},
    {CXCursor_ReturnStmt, NODE_RETURN},
    {CXCursor_GotoStmt, NODE_GOTO},
    {CXCursor_IndirectGotoStmt, NODE_GOTO},
    {CXCursor_InitListExpr, NODE_LIST},
    {CXCursor_ArraySubscriptExpr, NODE_INDEX},
    {CXCursor_ConditionalOperator, NODE_CHOICE},
};

static void adopt(node *parent, node *part)
{
    part->parent = parent;
    PUSH(parent->children, part);
}

static void read_children(reader *self, CXCursor cursor, CXCursor twin, node *made)
{
    cursors own = children_of(cursor), twins = children_of(twin);
    for (size_t i = 0; i < own.count; i++) {
        CXCursor part = *own.items[i];
        if (clang_isExpression(part.kind) || clang_isStatement(part.kind) ||
            part.kind == CXCursor_VarDecl)
            adopt(made,
                  read_node(self, part,
                            twins.count == own.count ? *twins.items[i] : clang_getNullCursor()));
    }
}

static bool read_constant(CXCursor cursor, node *made)
{
    CXEvalResult result = is_number(made->type) ? clang_Cursor_Evaluate(cursor) : NULL;
    if (!result)
        return false;
    if (clang_EvalResult_getKind(result) == CXEval_Int) {
        made->kind = NODE_INTEGER;
        made->integer = (long)clang_EvalResult_getAsLongLong(result);
    } else if (clang_EvalResult_getKind(result) == CXEval_Float) {
        made->kind = NODE_REAL;
        made->real = clang_EvalResult_getAsDouble(result);
    }
    clang_EvalResult_dispose(result);
    return made->kind != NODE_OTHER;
}

static unsigned offset_of(CXCursor cursor, bool end)
{
    CXSourceRange extent = clang_getCursorExtent(cursor);
    unsigned offset;
    clang_getExpansionLocation(end ? clang_getRangeEnd(extent) : clang_getRangeStart(extent), NULL,
                               NULL, NULL, &offset);
    return offset;
}

static const char *twin_word(const reader *self, unsigned start, unsigned end)
{
    while (start < end && self->twin_text[start] == ' ')
        start++;
    while (start < end && self->twin_text[end - 1] == ' ')
        end--;
    return start < end ? text("%.*s", (int)(end - start), self->twin_text + start) : "";
}

/* An operator is what lies between, before or after the twin's operands. */
static void read_operator(const reader *self, CXCursor twin, node *made)
{
    cursors operands = children_of(twin);
    if (!operands.count || operands.count != made->children.count)
        return;
    CXCursor first = *operands.items[0];
    const char *before = twin_word(self, offset_of(twin, false), offset_of(first, false));
    const char *after = twin_word(self, offset_of(first, true),
                                  operands.count == 2 ? offset_of(*operands.items[1], false)
                                                      : offset_of(twin, true));
    if (operands.count == 2 && is_among(after, "= += -= *= /= %= &= |= ^= <<= >>="))
        made->kind = NODE_ASSIGN;
    else if (operands.count == 2 &&
             is_among(after, "+ - * / % & | ^ << >> < <= > >= == != && || ,"))
        made->kind = NODE_BINARY;
    else if (operands.count == 1 && is_among(after, "++ --"))
        made->kind = NODE_POSTFIX;
    else if (operands.count == 1 && is_among(before, "+ - ! ~ * & ++ --"))
        made->kind = NODE_UNARY;
    else
        return;
    made->word = made->kind == NODE_UNARY ? before : after;
}

static void read_reference(reader *self, CXCursor cursor, node *made)
{
    CXCursor declaration = clang_getCursorReferenced(cursor);
    if (declaration.kind == CXCursor_VarDecl || declaration.kind == CXCursor_ParmDecl) {
        made->kind = NODE_VARIABLE;
        made->variable = read_variable(self, declaration);
        /* Another file may have declared an array with or without its size. */
        made->type = declaration.kind == CXCursor_ParmDecl ? made->variable->type : made->type;
    } else if (declaration.kind == CXCursor_FunctionDecl) {
        made->word = "a pointer to a function";
    } else {
        read_constant(cursor, made);
    }
}

/* `word` has the callee's identity until the whole program is read. */
static void read_call(reader *self, CXCursor cursor, node *made)
{
    CXCursor callee = clang_getCursorReferenced(cursor);
    const char *name = string_of(clang_getCursorSpelling(callee));
    bool is_direct = callee.kind == CXCursor_FunctionDecl &&
                     without_implicit_casts(child(made, 0))->kind == NODE_OTHER;
    nodes parts = made->children;
    made->children = (nodes){0};
    if (is_direct &&
        is_among(name, "__builtin_inf __builtin_inff __builtin_huge_val __builtin_huge_valf "
                       "__builtin_nan __builtin_nanf") &&
        read_constant(cursor, made))
        return;
    made->kind = NODE_CALL;
    made->word = is_direct ? identity_of(self, callee) : NULL;
    for (size_t i = is_direct; i < parts.count; i++)
        adopt(made, parts.items[i]);
}

static void read_member(CXCursor cursor, node *made)
{
    const char *name = string_of(clang_getCursorSpelling(cursor));
    const type *whole = child(made, 0)->type, *record = is_address(whole) ? whole->element : whole;
    made->word = record->spelling;
    EACH (member, record->fields) {
        if (record->kind == TYPE_RECORD && same(member->name, name)) {
            made->kind = NODE_MEMBER;
            made->word = is_address(whole) ? "->" : ".";
            made->field = member;
        }
    }
}

/* The sizes of a variable-length array are kept beside the declaration, for what they read. */
static node *read_declaration(reader *self, CXCursor cursor, node *made)
{
    nodes parts = made->children;
    made->children = (nodes){0};
    made->kind = NODE_DECLARATION;
    made->variable = read_variable(self, cursor);
    made->type = made->variable->type;
    if (!clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(cursor)) && parts.count)
        adopt(made, parts.items[--parts.count]);
    const type *sized = made->type->kind == TYPE_POINTER ? made->type->element : made->type;
    if (!parts.count || sized->size)
        return made;
    node *group = copy_of(made, sizeof *made), *sizes = copy_of(made, sizeof *made);
    group->children = sizes->children = (nodes){0};
    group->variable = sizes->variable = NULL;
    group->kind = NODE_GROUP;
    sizes->kind = NODE_OTHER;
    sizes->word = "a variable-length array of its own";
    EACH (size, parts)
        adopt(sizes, size);
    adopt(group, sizes);
    adopt(group, made);
    return group;
}

/* Gives the operand instead, if the cast changes nothing or only takes an array's address. */
static node *read_cast(CXCursor cursor, node *made)
{
    node *operand = LAST(made->children);
    made->is_implicit = cursor.kind == CXCursor_UnexposedExpr;
    if (made->is_implicit) {
        cursors parts = children_of(cursor);
        if (parts.count != 1 || !clang_equalRanges(clang_getCursorExtent(cursor),
                                                   clang_getCursorExtent(*parts.items[0])))
            return made;
        if (same_type(made->type, operand->type) ||
            (is_address(made->type) && is_address(operand->type) &&
             same_type(made->type->element, operand->type->element)))
            return operand;
    }
    if (made->children.count == 1)
        made->kind = NODE_CAST;
    return made;
}

static node *read_expression(reader *self, CXCursor cursor, CXCursor twin, node *made)
{
    switch (made->children.count ? cursor.kind : CXCursor_InvalidCode) {
    case CXCursor_ParenExpr:
        return child(made, 0);
    case CXCursor_UnexposedExpr:
    case CXCursor_CStyleCastExpr:
    case CXCursor_CompoundLiteralExpr:
        return read_cast(cursor, made);
    case CXCursor_UnaryOperator:
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        read_operator(self, twin, made);
        break;
    case CXCursor_CallExpr:
        read_call(self, cursor, made);
        break;
    case CXCursor_MemberRefExpr:
        read_member(cursor, made);
        break;
    default:
        break;
    }
    return made;
}

static size_t count_semicolons(const reader *self, CXCursor from, CXCursor to)
{
    size_t count = 0;
    for (unsigned at = offset_of(from, false); at < offset_of(to, false); at++)
        count += self->twin_text[at] == ';';
    return count;
}

/* libclang does not say which parts a `for` lacks, but the twin's semicolons do. */
static void complete_loop(const reader *self, CXCursor twin, node *loop)
{
    cursors twins = children_of(twin);
    nodes given = loop->children;
    loop->kind = NODE_ODD_LOOP;
    if (!given.count || twins.count != given.count ||
        count_semicolons(self, twin, *LAST(twins)) != 2)
        return;
    loop->kind = NODE_FOR;
    loop->children = (nodes){0};
    size_t used = 0;
    for (size_t place = 0; place < 3; place++) {
        bool is_given =
            used + 1 < given.count && count_semicolons(self, twin, *twins.items[used]) == place;
        const node *before = used ? given.items[used - 1] : loop;
        adopt(loop,
              is_given ? given.items[used++]
                       : NEW(node, NODE_INTEGER, .type = long_type(), .integer = 1,
                             .is_implicit = true, .file = before->file, .line = before->line,
                             .offset = before->offset, .end = used ? before->end : before->offset));
    }
    adopt(loop, LAST(given));
}

/* The place among its fields of the `x` in `.x = 1`, or NONE. */
static size_t designated_field(const type *record, CXCursor item)
{
    cursors parts = children_of(item);
    if (item.kind != CXCursor_UnexposedExpr || parts.count != 2 ||
        parts.items[0]->kind != CXCursor_MemberRef)
        return NONE;
    const char *name = string_of(clang_getCursorSpelling(*parts.items[0]));
    for (size_t i = 0; i < record->fields.count; i++)
        if (same(record->fields.items[i]->name, name))
            return i;
    return NONE;
}

/* Turns `{.y = 1}` into `{0, 1}`, if each of its values is for one whole member. */
static void order_members(CXCursor cursor, node *list)
{
    const type *record = list->type;
    cursors items = children_of(cursor);
    if (record->kind != TYPE_RECORD || !items.count || items.count != list->children.count)
        return;
    nodes values = {0};
    EACH (member, record->fields)
        PUSH(values, NEW(node, is_aggregate(member->type) ? NODE_LIST : NODE_INTEGER,
                         .type = is_aggregate(member->type) ? member->type : long_type(),
                         .file = list->file, .line = list->line));
    for (size_t i = 0; i < items.count; i++) {
        size_t place = designated_field(record, *items.items[i]);
        const node *item = child(list, i);
        if (place >= values.count || item->children.count != 1 || values.items[place]->parent ||
            !same_type(child(item, 0)->type, record->fields.items[place]->type))
            return;
        values.items[place] = child(item, 0);
    }
    list->children = (nodes){0};
    EACH (own, values)
        adopt(list, own);
}

/* libclang gives a parameter that was declared as an array that type wherever it goes. */
static void correct_type(node *made)
{
    bool is_value = made->kind == NODE_BINARY || made->kind == NODE_CHOICE || is_change(made);
    if (is_value && made->type->kind == TYPE_ARRAY)
        made->type = pointer_to(made->type->element);
}

node *read_node(reader *self, CXCursor cursor, CXCursor twin)
{
    node *made = NEW(node, .type = read_type(self, clang_getCursorType(cursor)));
    twin = twin.kind == cursor.kind ? twin : clang_getNullCursor();
    locate(self, cursor, made);
    bool is_literal = cursor.kind == CXCursor_IntegerLiteral || cursor.kind == CXCursor_UnaryExpr ||
                      cursor.kind == CXCursor_FloatingLiteral ||
                      cursor.kind == CXCursor_CharacterLiteral;
    if (is_literal && read_constant(cursor, made))
        return made;
    read_children(self, cursor, twin, made);
    for (size_t i = 0; i < LENGTH(plain_kinds); i++)
        if (plain_kinds[i].cursor == cursor.kind)
            made->kind = plain_kinds[i].node;
    if (made->kind == NODE_FOR && made->children.count != 4)
        complete_loop(self, twin, made);
    if (made->kind == NODE_LIST)
        order_members(cursor, made);
    if (cursor.kind == CXCursor_VarDecl)
        return read_declaration(self, cursor, made);
    if (cursor.kind == CXCursor_DeclRefExpr)
        read_reference(self, cursor, made);
    made = read_expression(self, cursor, twin, made);
    correct_type(made);
    if (made->kind == NODE_OTHER && !made->word)
        made->word = cursor.kind == CXCursor_StringLiteral ? "a string"
                     : cursor.kind == CXCursor_GCCAsmStmt  ? "assembly code"
                                                           : "an unusual construct";
    return made;
}
