/* Typed values, kept as Jansson's. */
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"
#include "base/value.h"

static json_t *json(const weir_value *value)
{
    return (json_t *)value;
}

weir_value *weir_bool(bool value)
{
    return (weir_value *)json_boolean(value);
}

weir_value *weir_int(int64_t value)
{
    return (weir_value *)json_integer(value);
}

weir_value *weir_real(double value)
{
    return (weir_value *)(isfinite(value) ? json_real(value) : json_null());
}

/* The length of the valid UTF-8 character at `at`, or 0. */
static size_t character_length(const unsigned char *at)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*at < 0x80)
        return 1;
    size_t length = *at >= 0xf8 ? 0 : *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : *at >= 0xc0 ? 2 : 0;
    uint32_t code = *at & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[length] || code > 0x10ffff || surrogate ? 0 : length;
}

weir_value *weir_text(const char *string)
{
    if (!string)
        return (weir_value *)json_null();
    json_t *value = json_string(string);
    if (value)
        return (weir_value *)value;
    text mended = {0};
    while (*string) {
        size_t length = character_length((const unsigned char *)string);
        text_add_bytes(&mended, length ? string : "\xef\xbf\xbd", length ? length : 3);
        string += length ? length : 1;
    }
    char *valid = text_finish(&mended);
    value = json_string(valid);
    free(valid);
    return (weir_value *)value;
}

weir_value *weir_list(void)
{
    return (weir_value *)json_array();
}

weir_value *weir_record(void)
{
    return (weir_value *)json_object();
}

/* Jansson's own counting reads the count plainly, and frees without acquiring what other threads
 * did before they let go. Null, true and false are static. */
static bool is_counted(const json_t *value)
{
    return value && __atomic_load_n(&value->refcount, __ATOMIC_RELAXED) != SIZE_MAX;
}

void weir_value_free(weir_value *value)
{
    if (is_counted(json(value)) && !__atomic_sub_fetch(&json(value)->refcount, 1, __ATOMIC_ACQ_REL))
        json_delete(json(value));
}

weir_value *weir_value_share(const weir_value *value)
{
    if (is_counted(json(value)))
        __atomic_add_fetch(&json(value)->refcount, 1, __ATOMIC_RELAXED);
    return (weir_value *)value;
}

weir_value *record_merge(const weir_value *first, const weir_value *second)
{
    json_t *merged = first ? json_copy(json(first)) : json_object();
    if (merged && second && json_object_update_missing(merged, json(second)) != 0) {
        json_decref(merged);
        return NULL;
    }
    return (weir_value *)merged;
}

weir_value *value_unless_failed(weir_value *value, bool built)
{
    if (built)
        return value;
    weir_value_free(value);
    return NULL;
}

bool weir_list_add(weir_value *list, weir_value *value)
{
    return json_array_append_new(json(list), json(value)) == 0;
}

bool weir_record_set(weir_value *record, const char *name, weir_value *value)
{
    /* A name is mended as text is, which only the few that are not ASCII can need. */
    const char *at = name;
    while (at && *at && (unsigned char)*at < 0x80)
        at++;
    weir_value *mended = at && *at ? weir_text(name) : NULL;
    bool set =
        json_object_set_new(json(record), mended ? weir_as_text(mended) : name, json(value)) == 0;
    weir_value_free(mended);
    return set;
}

weir_value_type weir_type_of(const weir_value *value)
{
    static const weir_value_type types[] = {
        [JSON_OBJECT] = WEIR_VALUE_RECORD, [JSON_ARRAY] = WEIR_VALUE_LIST,
        [JSON_STRING] = WEIR_VALUE_TEXT,   [JSON_INTEGER] = WEIR_VALUE_INT,
        [JSON_REAL] = WEIR_VALUE_REAL,     [JSON_TRUE] = WEIR_VALUE_BOOL,
        [JSON_FALSE] = WEIR_VALUE_BOOL,    [JSON_NULL] = WEIR_VALUE_NULL,
    };
    return value ? types[json_typeof(json(value))] : WEIR_VALUE_NULL;
}

bool weir_as_bool(const weir_value *value)
{
    return json_is_true(json(value));
}

int64_t weir_as_int(const weir_value *value)
{
    return json_integer_value(json(value));
}

double weir_as_real(const weir_value *value)
{
    return json_number_value(json(value));
}

const char *weir_as_text(const weir_value *value)
{
    return json_string_value(json(value));
}

size_t weir_count_of(const weir_value *value)
{
    return json_array_size(json(value)) + json_object_size(json(value));
}

const weir_value *weir_list_get(const weir_value *list, size_t index)
{
    return (const weir_value *)json_array_get(json(list), index);
}

const weir_value *weir_record_get(const weir_value *record, const char *name)
{
    return (const weir_value *)json_object_get(json(record), name);
}

const weir_value *weir_value_at(const weir_value *value, const char *path)
{
    while (value && *path) {
        char *end;
        if (*path == '[') {
            value = weir_list_get(value, strtoul(path + 1, &end, 10));
            if (*end != ']' || !is_digit(path[1]))
                return NULL;
            path = end + 1;
        } else {
            path += *path == '.';
            size_t length = strcspn(path, ".[");
            value = (const weir_value *)json_object_getn(json(value), path, length);
            path += length;
        }
    }
    return value;
}

const char *weir_record_next(const weir_value *record, const char *name)
{
    json_t *object = json(record);
    void *next = name ? json_object_iter_next(object, json_object_iter_at(object, name))
                      : json_object_iter(object);
    return json_object_iter_key(next);
}

static void add_dumped(text *out, json_t *value)
{
    char *dumped = value ? json_dumps(value, JSON_ENCODE_ANY) : NULL;
    out->failed |= !dumped;
    text_add(out, dumped ? dumped : "");
    free(dumped);
}

/* Jansson would print 0.1 as 0.10000000000000001, so only scalars of other types are left to it. */
static void add_json(text *out, const weir_value *value)
{
    switch (weir_type_of(value)) {
    case WEIR_VALUE_REAL: {
        number_text number = format_real(weir_as_real(value));
        text_format(out, "%s%s", number.digits, strpbrk(number.digits, ".e") ? "" : ".0");
        break;
    }
    case WEIR_VALUE_LIST:
        text_add(out, "[");
        for (size_t i = 0; i < weir_count_of(value); i++) {
            text_add(out, i ? ", " : "");
            add_json(out, weir_list_get(value, i));
        }
        text_add(out, "]");
        break;
    case WEIR_VALUE_RECORD: {
        const char *separator = "";
        text_add(out, "{");
        for (const char *name = NULL; (name = weir_record_next(value, name)); separator = ", ") {
            json_t *quoted = json_string(name);
            text_add(out, separator);
            add_dumped(out, quoted);
            json_decref(quoted);
            text_add(out, ": ");
            add_json(out, weir_record_get(value, name));
        }
        text_add(out, "}");
        break;
    }
    default:
        add_dumped(out, value ? json(value) : json_null());
    }
}

char *weir_to_json(const weir_value *value)
{
    text out = {0};
    add_json(&out, value);
    return text_finish(&out);
}

weir_value *weir_from_json(const char *text, size_t length)
{
    return (weir_value *)json_loadb(text, length, JSON_DECODE_ANY, NULL);
}
