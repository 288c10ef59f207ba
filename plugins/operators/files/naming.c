/* Templates from which outputs are named. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "naming.h"
#include "retry.h"

/* "{name}", or "{name:4}" for a number that is rounded and padded with zeros. */
typedef struct placeholder {
    char name[128];
    int digits;
} placeholder;

/* Reads the one at `*at` and moves past it. False if it is malformed. */
static bool take_placeholder(const char **at, placeholder *taken)
{
    const char *name = *at + 1;
    size_t length = strcspn(name, ":{}");
    char *end = (char *)name + length;
    long digits = *end == ':' ? strtol(end + 1, &end, 10) : 0;
    if (*end != '}' || !length || length >= sizeof taken->name || digits < 0 || digits > 20)
        return false;
    snprintf(taken->name, sizeof taken->name, "%.*s", (int)length, name);
    taken->digits = (int)digits;
    *at = end + 1;
    return true;
}

static bool climbs(const char *names)
{
    for (size_t length; *names; names += length + (names[length] == '/')) {
        length = strcspn(names, "/");
        if (length == 2 && strncmp(names, "..", 2) == 0)
            return true;
    }
    return false;
}

const char *template_fault(const char *template)
{
    placeholder unused;
    if (*template == '/' || climbs(template))
        return "must stay inside the output folder";
    for (const char *at = template; (at = strpbrk(at, "{}"));)
        if (*at == '}' || !take_placeholder(&at, &unused))
            return "has a brace that is not part of a {name}";
    return NULL;
}

bool template_needs_item(const char *template)
{
    placeholder next;
    for (const char *at = template; (at = strchr(at, '{')) && take_placeholder(&at, &next);)
        if (strcmp(next.name, "folder") != 0 && strcmp(next.name, "stem") != 0 &&
            strcmp(next.name, "ext") != 0 && strcmp(next.name, "index") != 0)
            return true;
    return false;
}

static void add_number(path *out, int64_t number, int digits)
{
    char text[32];
    path_add(out, text, (size_t)snprintf(text, sizeof text, "%0*" PRId64, digits, number));
}

/* A field is someone's text, so it makes one name and never a path or a hidden file. */
static weir_status add_field(path *out, const weir_item *item, const placeholder *wanted,
                             weir_error *error)
{
    const weir_value *value = weir_value_at(weir_item_fields(item), wanted->name);
    if (!value)
        return weir_fail(
            error, WEIR_FAILED,
            "{%s} is no field of it, nor one of {folder}, {stem}, {ext}, {index}, {part}",
            wanted->name);
    if (weir_type_of(value) == WEIR_VALUE_INT) {
        add_number(out, weir_as_int(value), wanted->digits);
        return WEIR_OK;
    }
    double real = weir_as_real(value);
    if (weir_type_of(value) == WEIR_VALUE_REAL && wanted->digits && fabs(real) < 0x1p62) {
        add_number(out, (int64_t)(real + copysign(0.5, real)), wanted->digits);
        return WEIR_OK;
    }
    char *json = weir_as_text(value) ? NULL : weir_to_json(value);
    const char *text = json ? json : weir_as_text(value);
    if (!text)
        return weir_no_memory(error);
    for (const char *at = text; *at; at++) {
        bool unsafe = *at == '/' || (unsigned char)*at < ' ' || (at == text && *at == '.');
        path_add(out, unsafe ? "_" : at, 1);
    }
    free(json);
    return WEIR_OK;
}

static weir_status add_placeholder(path *out, const weir_item *item, const char *extension,
                                   const placeholder *wanted, weir_error *error)
{
    const char *key = weir_item_key(item), *base = base_name(key);
    if (strcmp(wanted->name, "folder") == 0) {
        path_add(out, key, (size_t)(base - key) - (base != key));
    } else if (strcmp(wanted->name, "stem") == 0) {
        path_add(out, base, stem_length(base));
    } else if (strcmp(wanted->name, "ext") == 0) {
        if (!*extension && out->length && out->text[out->length - 1] == '.')
            path_cut(out, out->length - 1);
        path_add(out, extension, strlen(extension));
    } else if (strcmp(wanted->name, "index") == 0) {
        add_number(out, original_index(item), wanted->digits);
    } else if (strcmp(wanted->name, "part") == 0) {
        add_number(out, (int64_t)weir_item_part(item), wanted->digits);
    } else {
        return add_field(out, item, wanted, error);
    }
    return WEIR_OK;
}

weir_status template_expand(const char *template, const weir_item *item, const char *extension,
                            path *name, weir_error *error)
{
    path expanded = {0};
    placeholder next;
    while (*template) {
        weir_status status = WEIR_OK;
        if (*template == '{' && take_placeholder(&template, &next))
            status = add_placeholder(&expanded, item, extension, &next, error);
        else
            path_add(&expanded, template ++, 1);
        if (status != WEIR_OK)
            return status;
    }
    if (climbs(expanded.text))
        return weir_fail(error, WEIR_FAILED, "its output %s would be outside the output folder",
                         expanded.text);
    if (!*base_name(expanded.text) || strcmp(base_name(expanded.text), ".") == 0)
        return weir_fail(error, WEIR_FAILED, "its output would have no name");
    path_resolve(name, expanded.text);
    if (expanded.too_long || name->too_long)
        return weir_fail(error, WEIR_FAILED, "the name of its output is too long");
    return WEIR_OK;
}
