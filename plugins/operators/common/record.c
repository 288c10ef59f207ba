/* One item as a line of a report. */
#include <stdlib.h>
#include <string.h>

#include "record.h"

/* Text is UTF-8, so any other name is given in hexadecimal as well, which @FILE reads back. */
static bool set_path(weir_value *record, const char *name)
{
    if (!weir_record_set(record, "path", weir_text(name)))
        return false;
    if (strcmp(weir_as_text(weir_record_get(record, "path")), name) == 0)
        return true;
    char *digits = calloc(strlen(name) + 1, 2);
    for (size_t i = 0; digits && name[i]; i++)
        snprintf(digits + 2 * i, 3, "%02x", (unsigned char)name[i]);
    bool set = digits && weir_record_set(record, "path_hex", weir_text(digits));
    free(digits);
    return set;
}

weir_value *record_of(const weir_item *item)
{
    const weir_value *fields = weir_item_fields(item);
    weir_value *record = weir_record();
    const char *path = weir_item_path(item);
    bool built = record && (!*path || set_path(record, path));
    for (const char *name = NULL; built && (name = weir_record_next(fields, name));)
        built = weir_record_set(record, strcmp(name, "path") == 0 ? "field.path" : name,
                                weir_value_share(weir_record_get(fields, name)));
    if (built)
        return record;
    weir_value_free(record);
    return NULL;
}

/* The character at `at` in valid UTF-8, if it can break a line, command a terminal or turn the
 * writing round; otherwise zero. */
static unsigned control_character(const unsigned char *at)
{
    unsigned code = *at == 0xc2   ? at[1]
                    : *at == 0xe2 ? 0x2000U | (at[1] & 0x3fU) << 6 | (at[2] & 0x3fU)
                    : *at < 0x80  ? *at
                                  : 0;
    bool controls = code < 0x20 || (code >= 0x7f && code < 0xa0) ||
                    (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return controls ? code : 0;
}

/* With the escapes of JSON, so that JSON stays what it was. */
static void write_harmless(const char *text, FILE *file)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        unsigned code = control_character(at);
        if (code)
            fprintf(file, code == '\n' ? "\\n" : "\\u%04x", code);
        else
            putc_unlocked(*at, file);
        at += (code >= 0x80) + (code >= 0x800);
    }
}

static bool write_value(const weir_value *value, FILE *file)
{
    char *json = weir_to_json(value);
    if (!json)
        return false;
    write_harmless(json, file);
    free(json);
    return true;
}

bool record_write_json(const weir_value *record, FILE *file)
{
    bool written = write_value(record, file);
    fputc('\n', file);
    return written;
}

bool record_write_text(const weir_value *record, FILE *file)
{
    bool written = true;
    const char *gap = "";
    for (const char *name = NULL; (name = weir_record_next(record, name)); gap = "  ") {
        const weir_value *value = weir_record_get(record, name);
        fputs(gap, file);
        if (strcmp(name, "path") == 0) {
            write_harmless(weir_as_text(value), file);
            continue;
        }
        write_harmless(name, file);
        fputc('=', file);
        written &= write_value(value, file);
    }
    fputc('\n', file);
    return written;
}
