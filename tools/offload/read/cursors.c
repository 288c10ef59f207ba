/* Types, variables and places, from libclang's cursors. */
#include "reader.h"

const char *string_of(CXString string)
{
    const char *bytes = clang_getCString(string);
    bytes = text("%s", bytes ? bytes : "");
    clang_disposeString(string);
    return bytes;
}

static enum CXChildVisitResult add_child(CXCursor cursor, CXCursor parent, CXClientData list)
{
    (void)parent;
    PUSH(*(cursors *)list, copy_of(&cursor, sizeof cursor));
    return CXChildVisit_Continue;
}

cursors children_of(CXCursor parent)
{
    cursors found = {0};
    if (!clang_Cursor_isNull(parent))
        clang_visitChildren(parent, add_child, &found);
    return found;
}

source *source_at(program *program, const char *path)
{
    char *real = realpath(path, NULL);
    path = real ? keep(real) : path;
    EACH (known, program->sources)
        if (same(known->path, path))
            return known;
    source *added = NEW(source, .path = path);
    if (!(added->bytes = read_whole(path, &added->size)))
        added->bytes = "";
    PUSH(program->sources, added);
    return added;
}

void locate(reader *self, CXCursor cursor, node *node)
{
    CXSourceRange extent = clang_getCursorExtent(cursor);
    CXFile file;
    clang_getExpansionLocation(clang_getRangeStart(extent), &file, &node->line, NULL,
                               &node->offset);
    clang_getExpansionLocation(clang_getRangeEnd(extent), NULL, &node->last_line, NULL, &node->end);
    if (file && file != self->last_file) {
        self->last_file = file;
        self->last_source = source_at(self->program, string_of(clang_getFileName(file)));
    }
    node->file = self->last_source;
}

typedef struct record_reader {
    reader *reader;
    type *record;
    long end; /* of the fields so far */
} record_reader;

static long alignment_of(const type *type)
{
    type = innermost(type);
    long most = type->kind == TYPE_RECORD || !type->size ? 1 : type->size;
    EACH (member, type->fields) {
        long own = alignment_of(member->type);
        most = own > most ? own : most;
    }
    return most;
}

/* A device would lay out a union, a bit-field or a packed struct in some other way. */
static enum CXVisitorResult read_field(CXCursor cursor, CXClientData data)
{
    record_reader *self = data;
    field *added = NEW(field, string_of(clang_getCursorSpelling(cursor)),
                       read_type(self->reader, clang_getCursorType(cursor)),
                       clang_Cursor_getOffsetOfField(cursor) / 8);
    long alignment = alignment_of(added->type);
    if (clang_Cursor_isBitField(cursor) || !*added->name || !added->type->size ||
        innermost(added->type)->kind == TYPE_OTHER ||
        added->offset != (self->end + alignment - 1) / alignment * alignment)
        self->record->kind = TYPE_OTHER;
    self->end = added->offset + added->type->size;
    PUSH(self->record->fields, added);
    return CXVisit_Continue;
}

static void read_record(reader *self, CXType original, type *made)
{
    CXCursor declaration = clang_getTypeDeclaration(original);
    record_reader fields = {self, made, 0};
    const char *name = strrchr(made->spelling, ' ');
    name = name ? name + 1 : made->spelling;
    made->tag = strchr(made->spelling, ':') ? NULL : name;
    made->kind = declaration.kind == CXCursor_StructDecl ? TYPE_RECORD : TYPE_OTHER;
    clang_Type_visitFields(original, read_field, &fields);
    long alignment = alignment_of(made);
    if (!made->size || clang_Type_getAlignOf(original) != alignment ||
        made->size != (fields.end + alignment - 1) / alignment * alignment)
        made->kind = TYPE_OTHER;
}

static void describe_type(reader *self, CXType original, type *made)
{
    enum CXTypeKind kind = original.kind;
    if (kind == CXType_Enum)
        kind =
            clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(original)))
                .kind;
    if (kind >= CXType_Bool && kind <= CXType_LongLong && kind != CXType_UInt128) {
        made->kind = TYPE_INTEGER;
        made->is_signed = kind >= CXType_Char_S;
        made->is_bool = kind == CXType_Bool;
    } else if (kind == CXType_Float || kind == CXType_Double) {
        made->kind = TYPE_REAL;
    } else if (kind == CXType_Void) {
        made->kind = TYPE_VOID;
    } else if (kind == CXType_Pointer) {
        made->kind = TYPE_POINTER;
        made->element = read_type(self, clang_getPointeeType(original));
    } else if (kind == CXType_ConstantArray || kind == CXType_VariableArray ||
               kind == CXType_IncompleteArray) {
        made->kind = TYPE_ARRAY;
        made->element = read_type(self, clang_getArrayElementType(original));
    } else if (kind == CXType_Record) {
        read_record(self, original, made);
    }
}

const type *read_type(reader *self, CXType original)
{
    original = clang_getCanonicalType(original);
    EACH (known, self->types)
        if (clang_equalTypes(known->original, original))
            return known->made;
    /* libclang crashes when asked for the size of a type that is only its own. */
    bool is_sized = original.kind != CXType_Invalid && original.kind != CXType_Unexposed;
    long long size = is_sized ? clang_Type_getSizeOf(original) : 0;
    type *made = NEW(type, .spelling = string_of(clang_getTypeSpelling(original)),
                     .size = size > 0 ? (long)size : 0);
    PUSH(self->types, NEW(known_type, original, made));
    describe_type(self, original, made);
    if (clang_isVolatileQualifiedType(original))
        made->kind = TYPE_OTHER;
    return made;
}

const char *identity_of(const reader *self, CXCursor declaration)
{
    const char *name = string_of(clang_getCursorSpelling(declaration));
    bool is_shared = clang_getCursorLinkage(declaration) == CXLinkage_External;
    return is_shared ? name : text("%s:%s", self->path, name);
}

static variable *new_variable(reader *self, CXCursor declaration)
{
    CXType declared = clang_getCursorType(declaration);
    const type *type = read_type(self, declared);
    if (declaration.kind == CXCursor_ParmDecl && type->kind == TYPE_ARRAY)
        type = pointer_to(type->element);
    return NEW(variable, string_of(clang_getCursorSpelling(declaration)), .type = type,
               .is_static = clang_Cursor_hasVarDeclGlobalStorage(declaration) == 1,
               .is_constant = clang_isConstQualifiedType(clang_getCanonicalType(declared)),
               .is_register = clang_Cursor_getStorageClass(declaration) == CX_SC_Register);
}

static variable *read_global(reader *self, CXCursor declaration)
{
    const char *identity = identity_of(self, declaration);
    EACH (known, self->program->globals)
        if (same(known->identity, identity))
            return known;
    variable *added = new_variable(self, declaration);
    added->identity = identity;
    PUSH(self->program->globals, added);
    return added;
}

variable *read_variable(reader *self, CXCursor declaration)
{
    if (!self->function || clang_getCursorLinkage(declaration) != CXLinkage_NoLinkage)
        return read_global(self, declaration);
    for (size_t i = 0; i < self->locals.count; i++)
        if (clang_equalCursors(*self->locals.items[i], declaration))
            return self->function->locals.items[i];
    variable *added = new_variable(self, declaration);
    added->owner = self->function;
    PUSH(self->locals, copy_of(&declaration, sizeof declaration));
    PUSH(self->function->locals, added);
    return added;
}
