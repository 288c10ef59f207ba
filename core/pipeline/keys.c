/* A section's keys, checked against a table and converted. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "pipeline/keys.h"

bool param_is_family(const weir_param *param)
{
    return param->name[strlen(param->name) - 1] == '.';
}

bool param_is_number(const weir_param *param)
{
    return (param->type <= WEIR_CHOICE || param->type == WEIR_COLOR) && !param_is_family(param);
}

const char *setting_key(const setting *setting)
{
    return setting->entry && param_is_family(setting->param) ? setting->entry->key
                                                             : setting->param->name;
}

static weir_status convert_choice(setting *setting, weir_error *error)
{
    const char *choices = setting->param->choices;
    setting->integer = list_find(choices, ',', setting->text);
    if (setting->integer >= 0)
        return WEIR_OK;
    suggestion near = {.typo = setting->text};
    text names = {0};
    for (size_t length; *choices; choices += length + (choices[length] == ',')) {
        length = strcspn(choices, ",");
        suggest(&near, choices, length);
        text_format(&names, "%s%.*s",
                    !names.length     ? ""
                    : choices[length] ? ", "
                                      : " or ",
                    (int)length, choices);
    }
    char *listed = text_finish(&names);
    weir_fail(error, WEIR_INVALID, "%s must be %s, not \"%s\"%s", setting_key(setting),
              listed ? listed : "another", setting->text, suggestion_hint(&near));
    free(listed);
    return WEIR_INVALID;
}

/* What the text should have been, or NULL if it is that. */
static const char *parse_scalar(setting *setting)
{
    const char *text = setting->text;
    uint64_t bytes = 0;
    switch (setting->param->type) {
    case WEIR_INT:
        return parse_int(text, &setting->integer) ? NULL : "a whole number";
    case WEIR_FLOAT:
        if (weir_parse_real(text, &setting->real))
            return NULL;
        return strchr(text, ',') ? "a number with a decimal point, as in 0.5" : "a number";
    case WEIR_BOOL:
        setting->integer = list_find("yes,true,on,1", ',', text) >= 0;
        return setting->integer || list_find("no,false,off,0", ',', text) >= 0 ? NULL : "yes or no";
    case WEIR_SIZE:
        if (!weir_parse_size(text, &bytes))
            return "a size such as 512M";
        setting->integer = (int64_t)bytes;
        return NULL;
    case WEIR_COLOR:
        return parse_color(text, &setting->integer)
                   ? NULL
                   : "a colour such as white, black, transparent, #rrggbb or #rrggbbaa";
    default:
        return NULL;
    }
}

static weir_status check_limits(const setting *setting, double value, const char *text,
                                weir_error *error)
{
    const weir_param *param = setting->param;
    bool limited = param->min != 0 || param->max != 0;
    if (limited && (value < param->min || value > param->max))
        return weir_fail(error, WEIR_INVALID, "%s must be from %s to %s, not %s",
                         setting_key(setting), format_real(param->min).digits,
                         format_real(param->max).digits, text);
    return WEIR_OK;
}

static weir_status add_number(setting *setting, const char *word, weir_error *error)
{
    double *number = APPEND(setting->numbers, setting->number_count);
    if (!number)
        return weir_no_memory(error);
    if (!weir_parse_real(word, number))
        return weir_fail(error, WEIR_INVALID, "%s must be a list of numbers, and \"%s\" is none",
                         setting_key(setting), word);
    return check_limits(setting, *number, word, error);
}

/* A slash separates rows only where it stands alone, so that 1/9 is refused and not misread. */
static weir_status convert_numbers(setting *setting, weir_error *error)
{
    char *words = strdup(setting->text);
    weir_status status = words ? WEIR_OK : weir_no_memory(error);
    for (char *rest = words; rest && status == WEIR_OK;) {
        const char *word = strsep(&rest, " \t\n,;");
        if (*word && strcmp(word, "/") != 0)
            status = add_number(setting, word, error);
    }
    free(words);
    return status;
}

weir_status setting_convert(setting *setting, weir_error *error)
{
    const weir_param *param = setting->param;
    if (param->type == WEIR_NUMBERS)
        return convert_numbers(setting, error);
    if (param->type == WEIR_CHOICE)
        TRY(convert_choice(setting, error));
    const char *expected = parse_scalar(setting);
    if (expected)
        return weir_fail(error, WEIR_INVALID, "%s must be %s, not \"%s\"", setting_key(setting),
                         expected, setting->text);
    if (param->type != WEIR_FLOAT)
        setting->real = (double)setting->integer;
    return check_limits(setting, setting->real, setting->text, error);
}

/* A path in a file is relative to that file; one from the command line is not. */
static bool complete_path(setting *setting, const document *document)
{
    const char *path = setting->text;
    if (!document->folder || !setting->entry || !setting->entry->line || !*path || *path == '/' ||
        strcmp(path, "-") == 0)
        return true;
    setting->text = setting->path = format_string("%s/%s", document->folder, path);
    return setting->path;
}

static weir_status add_setting(keys *keys, const weir_param *param, const entry *entry,
                               const document *document, const section *section, weir_error *error)
{
    setting *added = APPEND(keys->settings, keys->count);
    if (!added)
        return weir_no_memory(error);
    *added = (setting){.param = param, .entry = entry};
    added->text = entry ? entry->value : param->fallback;
    if (!added->text)
        return WEIR_OK;
    if (param->type == WEIR_PATH)
        return complete_path(added, document) ? WEIR_OK : weir_no_memory(error);
    if (setting_convert(added, error) == WEIR_OK)
        return WEIR_OK;
    if (!section)
        return error->status;
    weir_error_prefix(error, "in [%s], ", section->name);
    return document_blame(document, entry ? entry->line : section->line, error);
}

weir_status keys_read(keys *keys, const weir_param *params, size_t count, const document *document,
                      const section *section, weir_error *error)
{
    for (const weir_param *param = params; count--; param++) {
        if (!param_is_family(param)) {
            const entry *given = section ? section_find(section, param->name) : NULL;
            TRY(add_setting(keys, param, given, document, section, error));
            continue;
        }
        for (size_t i = 0; section && i < section->entry_count; i++) {
            const entry *given = &section->entries[i];
            if (starts_with(given->key, param->name) && !same_name(given->key, param->name))
                TRY(add_setting(keys, param, given, document, section, error));
        }
    }
    return WEIR_OK;
}

const setting *keys_find(const keys *keys, const char *key)
{
    static const setting none;
    for (size_t i = 0; i < keys->count; i++)
        if (same_name(setting_key(&keys->settings[i]), key))
            return &keys->settings[i];
    return &none;
}

weir_status keys_check(const keys *keys, const document *document, const section *section,
                       weir_error *error)
{
    for (size_t e = 0; e < section->entry_count; e++) {
        const entry *given = &section->entries[e];
        if (keys_find(keys, given->key)->param)
            continue;
        suggestion near = {.typo = given->key};
        for (size_t i = 0; i < keys->count; i++) {
            const char *known = setting_key(&keys->settings[i]);
            suggest(&near, known, strlen(known));
        }
        return document_error(document, given->line, error, "[%s] has no key \"%s\"%s",
                              section->name, given->key, suggestion_hint(&near));
    }
    for (size_t i = 0; i < keys->count; i++) {
        const weir_param *param = keys->settings[i].param;
        if (param->required && !keys->settings[i].text)
            return document_error(document, section->line, error, "[%s] needs the key \"%s\": %s",
                                  section->name, param->name, param->help ? param->help : "");
    }
    return WEIR_OK;
}

void keys_free(keys *keys)
{
    for (size_t i = 0; i < keys->count; i++) {
        free(keys->settings[i].path);
        free(keys->settings[i].numbers);
    }
    free(keys->settings);
}
