/* Testing a condition on one item. */
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "term.h"

enum {
    VALUES_ROOM = 1024
};

typedef struct operand {
    type type;     /* zero for what the item lacks */
    double number; /* also a truth, or the length of a list */
    const char *text;
} operand;

typedef struct test {
    const weir_item *item;
    const weir_value *pixels;
    char *values; /* gets the names that are read, as "width = 3, height = 4"; may be NULL */
    weir_error *error;
} test;

static operand number(double value)
{
    return (operand){NUMBER, .number = value};
}

static operand truth(bool value)
{
    return (operand){TRUTH, .number = value};
}

static operand from_value(const weir_value *value)
{
    switch (weir_type_of(value)) {
    case WEIR_VALUE_NULL:
        return (operand){0};
    case WEIR_VALUE_BOOL:
        return truth(weir_as_bool(value));
    case WEIR_VALUE_TEXT:
        return (operand){TEXT, .text = weir_as_text(value)};
    case WEIR_VALUE_LIST:
        return (operand){LIST, .number = (double)weir_count_of(value)};
    case WEIR_VALUE_RECORD:
        return (operand){.type = RECORD};
    default:
        return number(weir_as_real(value));
    }
}

/* What the item is now comes before a field of the same name, which an earlier stage measured. */
static operand look_up(const test *test, const char *name)
{
    const weir_shape *shape = weir_item_shape(test->item);
    if (shape->payload == WEIR_IMAGE) {
        if (strcmp(name, "width") == 0)
            return number(shape->reduction ? shape->original_width : shape->width);
        if (strcmp(name, "height") == 0)
            return number(shape->reduction ? shape->original_height : shape->height);
        if (strcmp(name, "channels") == 0)
            return number(shape->channels);
        if (strcmp(name, "bits") == 0)
            return number(8 * (double)weir_sample_size(shape->sample));
    }
    const char *text = strcmp(name, "path") == 0  ? weir_item_path(test->item)
                       : strcmp(name, "key") == 0 ? weir_item_key(test->item)
                       : strcmp(name, "format") == 0
                           ? weir_item_attachment(test->item, WEIR_FORMAT, NULL)
                           : NULL;
    if (text)
        return (operand){TEXT, .text = text};
    return from_value(after_pixels(name) ? weir_value_at(test->pixels, after_pixels(name))
                                         : weir_value_at(weir_item_fields(test->item), name));
}

static char *to_json(operand value)
{
    bool whole = value.number == trunc(value.number) && fabs(value.number) < 0x1p53;
    weir_value *boxed = value.type == TEXT    ? weir_text(value.text)
                        : value.type == TRUTH ? weir_bool(value.number != 0)
                        : whole               ? weir_int((int64_t)value.number)
                                              : weir_real(value.number);
    char *json = weir_to_json(boxed);
    weir_value_free(boxed);
    return json;
}

/* Adds to a list with commas, as far as there is room, unless it is there already. */
static void mention(char *list, size_t room, const char *entry)
{
    size_t length = strlen(entry), used = strlen(list);
    for (const char *at = list; length && (at = strstr(at, entry)); at++)
        if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ','))
            return;
    snprintf(list + used, room - used, "%s%s", used ? ", " : "", entry);
}

static operand read_name(const test *test, const char *name)
{
    operand value = look_up(test, name);
    if (!test->values)
        return value;
    char entry[512], *json = value.type & SCALAR ? to_json(value) : NULL;
    if (json)
        snprintf(entry, sizeof entry, "%s = %s", name, json);
    else if (value.type == LIST)
        snprintf(entry, sizeof entry, "len(%s) = %.0f", name, value.number);
    else
        snprintf(entry, sizeof entry, "%s is %s", name, value.type ? "there" : "missing");
    free(json);
    mention(test->values, VALUES_ROOM, entry);
    return value;
}

static operand lacks(const test *test, const char *name)
{
    const weir_value *fields = weir_item_fields(test->item);
    char known[512] = "";
    for (const char *field = NULL; (field = weir_record_next(fields, field));)
        mention(known, sizeof known, field);
    weir_fail(test->error, WEIR_FAILED, "the item has no field \"%s\" (it has %s)", name,
              *known ? known : "none; stages such as stats attach them");
    return (operand){0};
}

/* The remainder has the sign of the divisor. */
static double floored_remainder(double a, double b)
{
    double rest = fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static double calculate(operation operation, double a, double b)
{
    switch (operation) {
    case ADD:
        return a + b;
    case SUBTRACT:
        return a - b;
    case MULTIPLY:
        return a * b;
    case DIVIDE:
        return a / b;
    case REMAINDER:
        return floored_remainder(a, b);
    case NEGATE:
        return -a;
    case ABS:
        return fabs(a);
    case MIN:
        return fmin(a, b);
    case MAX:
        return fmax(a, b);
    default: /* LEN */
        return a;
    }
}

static bool decide(operation operation, operand a, operand b)
{
    int order =
        a.text && b.text ? strcmp(a.text, b.text) : (a.number > b.number) - (a.number < b.number);
    switch (operation) {
    case EQUAL:
        return order == 0;
    case UNEQUAL:
        return order != 0;
    case LESS:
        return order < 0;
    case AT_MOST:
        return order <= 0;
    case GREATER:
        return order > 0;
    case AT_LEAST:
        return order >= 0;
    case MATCHES:
        return fnmatch(b.text, a.text, 0) == 0;
    case NOT:
        return a.number == 0;
    default: /* AND or OR, which the first operand left open */
        return b.number != 0;
    }
}

/* A result with no type means an error. */
static operand evaluate(const test *test, const term *term)
{
    operation operation = term->operation;
    if (operation == LITERAL)
        return (operand){term->type, term->number, term->type == TEXT ? term->text : NULL};
    if (operation == HAS)
        return truth(read_name(test, term->operands[0]->text).type);
    if (operation == NAME) {
        bool there = look_up(test, term->text).type;
        return there ? read_name(test, term->text) : lacks(test, term->text);
    }
    operand a = evaluate(test, term->operands[0]);
    if (!a.type || (operation <= AND && a.type == TRUTH && (a.number != 0) == (operation == OR)))
        return a;
    operand b = signatures[operation].arity == 2 ? evaluate(test, term->operands[1]) : a;
    if (!b.type || !types_suit(operation, a.type, b.type, test->error))
        return (operand){0};
    if (term->type == TRUTH)
        return truth(decide(operation, a, b));
    double result = calculate(operation, a.number, b.number);
    if (isfinite(result))
        return number(result);
    weir_fail(test->error, WEIR_FAILED,
              b.number == 0 ? "it divides by zero" : "a number overflows");
    return (operand){0};
}

weir_status condition_test(const condition *self, const weir_item *item, const weir_value *pixels,
                           bool *holds, weir_error *error)
{
    operand result = evaluate(&(test){item, pixels, NULL, error}, self->root);
    *holds = result.number != 0;
    if (result.type == TRUTH)
        return WEIR_OK;
    if (result.type)
        weir_fail(error, WEIR_FAILED, "it gives %s, not true or false", type_name(result.type));
    weir_error cause = *error;
    condition_blame(self, item, pixels, cause.message, error);
    return WEIR_FAILED;
}

weir_status condition_blame(const condition *self, const weir_item *item, const weir_value *pixels,
                            const char *fault, weir_error *error)
{
    char values[VALUES_ROOM] = "";
    evaluate(&(test){item, pixels, values, error}, self->root);
    return weir_fail(error, WEIR_FAILED, "[%s] %s \"%.1000s\": %s%s%s",
                     weir_stage_name(self->stage), self->key, self->text, fault,
                     *values ? "; " : "", values);
}
