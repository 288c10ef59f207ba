/* Writing records as INI text that reads back the same. */
#include <stdlib.h>
#include <string.h>

#include "job.h"

/* A block that came from a file is indented already. */
static void add_block(char **text, const char *lines)
{
    append_text(text, "|\n");
    for (size_t length; *lines; lines += length + (lines[length] == '\n')) {
        length = strcspn(lines, "\n");
        append_text(text, "%s%.*s\n", strchr(" \t\n", *lines) ? "" : " ", (int)length, lines);
    }
}

/* Quotes have no escapes, so a value with both kinds has to stand bare, as it did in its file. */
static void add_value(char **text, const char *value)
{
    const char *quote = *value && !strpbrk(value, " \t#;|'\"") ? ""
                        : !strchr(value, '"')                  ? "\""
                        : !strchr(value, '\'')                 ? "'"
                                                               : "";
    bool left_open = !*quote && strchr("'\"", *value) && !strchr(value + 1, *value);
    if (strchr(value, '\n'))
        add_block(text, value);
    else if (left_open) /* so that it is refused by name, and not as bad syntax */
        append_text(text, "\n");
    else
        append_text(text, "%s%s%s\n", quote, value, quote);
}

/* A block is indented and ends in a line break, which only code can afford to gain. */
static bool reads_back(const char *key, const char *meant, const char *value)
{
    return meant && (strcmp(meant, value) == 0 || (is_word(key, "code") && strchr(meant, '\n')));
}

static weir_status check_read_back(const weir_ini *ini, const weir_value *sections,
                                   weir_error *error)
{
    const char *name, *key, *value;
    for (size_t section = 0; (name = weir_ini_section(ini, section)); section++) {
        for (size_t i = 0; (key = weir_ini_entry(ini, section, i, &value)); i++) {
            const char *meant = weir_as_text(weir_record_get(weir_record_get(sections, name), key));
            if (!reads_back(key, meant, value))
                return weir_fail(error, WEIR_INVALID,
                                 "[%s] cannot be exported: a pipeline's file cannot hold its %s; "
                                 "use one kind of quote in it, and no line break",
                                 name, key);
        }
    }
    return WEIR_OK;
}

weir_status write_ini(const char *file, const weir_value *sections, weir_error *error)
{
    char *text = new_text("# Written by weir export flink.\n");
    for (const char *name = NULL; (name = weir_record_next(sections, name));) {
        const weir_value *keys = weir_record_get(sections, name);
        if (weir_count_of(keys))
            append_text(&text, "\n[%s]\n", name);
        for (const char *key = NULL; (key = weir_record_next(keys, key));) {
            append_text(&text, "%s = ", key);
            add_value(&text, weir_as_text(weir_record_get(keys, key)));
        }
    }
    weir_ini *ini;
    weir_status status = write_text(file, text, error);
    free(text);
    TRY(status);
    TRY(weir_ini_open(file, &ini, error));
    status = check_read_back(ini, sections, error);
    weir_ini_free(ini);
    return status;
}
