/* Types, declarations and numbers, as OpenCL C and the host's C spell them. */
#include <math.h>

#include "write.h"

static const char *integer_name(const printer *self, const type *type)
{
    const char *name = type->size == 1   ? "char"
                       : type->size == 2 ? "short"
                       : type->size == 4 ? "int"
                                         : "long";
    if (type->is_signed)
        return self->is_for_host && type->size == 1 ? "signed char" : name;
    return text("%s%s", self->is_for_host ? "unsigned " : "u", name);
}

static const char *sized(const char *name, const type *type)
{
    return type->kind == TYPE_ARRAY ? text("%s[%ld]", name, type->size / innermost(type)->size)
                                    : name;
}

/* The last four would look like parts of a vector to the cuda plugin. */
const char *member_name(const field *member)
{
    return is_reserved(member->name) || is_among(member->name, "lo hi even odd")
               ? text("%s_", member->name)
               : member->name;
}

static const char *record_name(printer *self, const type *record)
{
    for (size_t i = 0; i < self->records.count; i++)
        if (same_type(self->records.items[i], record))
            return self->record_names.items[i];
    words members = {0};
    EACH (member, record->fields)
        PUSH(members, text("%s %s;", type_name(self, innermost(member->type)),
                           sized(member_name(member), member->type)));
    const char *name = text("%s_%s", self->nest->name, record->tag ? record->tag : "struct");
    EACH (other, self->record_names)
        name = same(other, name) ? text("%s%zu", name, self->records.count) : name;
    line(&self->shared, "typedef struct {");
    EACH (member, members)
        line(&self->shared, "%s", member);
    line(&self->shared, "} %s;", name);
    blank_line(&self->shared);
    PUSH(self->records, record);
    PUSH(self->record_names, name);
    return name;
}

/* A pointer in memory is the host's address, which to a kernel is just a number. */
const char *type_name(printer *self, const type *type)
{
    switch (type->kind) {
    case TYPE_INTEGER:
        return integer_name(self, type);
    case TYPE_REAL:
        return type->size == sizeof(float) ? "float" : "double";
    case TYPE_RECORD:
        return record_name(self, type);
    case TYPE_POINTER:
        return "long";
    default:
        return "void";
    }
}

const char *element_name(printer *self, const type *address)
{
    const type *element = innermost(address->element);
    return element->kind <= TYPE_VOID ? "char" : type_name(self, element);
}

const char *declarator(printer *self, const variable *own)
{
    if (own->type->kind == TYPE_POINTER || (is_input(own) && is_address(own->type)))
        return text("%s%s *%s", own->role->points_to_private ? "" : "global ",
                    element_name(self, own->type), own->name);
    return text("%s %s", type_name(self, innermost(own->type)), sized(own->name, own->type));
}

/* With the fewest digits that give the same number. */
static const char *real_literal(double number, bool is_float)
{
    if (!isfinite(number))
        return text("%s%s", is_float ? "" : "(double)",
                    isnan(number) ? "NAN"
                    : number < 0  ? "-INFINITY"
                                  : "INFINITY");
    const char *digits = text("%.1f", number);
    for (int count = 1;
         strlen(digits) > 24 || (is_float ? strtof(digits, NULL) : strtod(digits, NULL)) != number;
         count++)
        digits = text("%.*g", count, number);
    return text("%s%s", digits, is_float ? "f" : "");
}

const char *literal(printer *self, const node *number)
{
    const type *type = number->type;
    if (number->kind == NODE_REAL)
        return real_literal(number->real, type->size == sizeof(float));
    const char *suffix =
        text("%s%s", type->is_signed ? "" : "U", type->size == sizeof(long) ? "L" : "");
    if (!type->is_signed)
        return text("%lu%s", (unsigned long)number->integer, suffix);
    if (number->integer < 0)
        return text("(%s)(%ld%s)", type_name(self, type), number->integer, suffix);
    return text("%ld%s", number->integer, suffix);
}
