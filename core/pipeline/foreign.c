/* INI files that are not pipelines. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <weir/ini.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/value.h"
#include "pipeline/keys.h"

struct weir_ini {
    document document;
};

static weir_status load(document *document, const char *path, weir_error *error)
{
    *document = (struct document){.name = strdup(path), .foreign = true};
    return document->name ? ini_read(document, error) : weir_no_memory(error);
}

weir_status weir_ini_open(const char *path, weir_ini **ini, weir_error *error)
{
    if (!(*ini = calloc(1, sizeof **ini)))
        return weir_no_memory(error);
    weir_status status = load(&(*ini)->document, path, error);
    if (status != WEIR_OK) {
        weir_ini_free(*ini);
        *ini = NULL;
    }
    return status;
}

void weir_ini_free(weir_ini *ini)
{
    if (ini)
        document_free(&ini->document);
    free(ini);
}

const char *weir_ini_section(const weir_ini *ini, size_t section)
{
    return section < ini->document.section_count ? ini->document.sections[section].name : NULL;
}

const char *weir_ini_entry(const weir_ini *ini, size_t section, size_t index, const char **value)
{
    const struct section *own = &ini->document.sections[section];
    if (index >= own->entry_count)
        return NULL;
    *value = own->entries[index].value;
    return own->entries[index].key;
}

bool weir_ini_has(const weir_ini *ini, size_t section, const char *key)
{
    return section_find(&ini->document.sections[section], key);
}

static weir_value *value_of(const setting *setting)
{
    switch (setting->param->type) {
    case WEIR_TEXT:
    case WEIR_PATH:
    case WEIR_NUMBERS:
        return weir_text(setting->text);
    case WEIR_FLOAT:
        return weir_real(setting->real);
    case WEIR_BOOL:
        return weir_bool(setting->integer);
    default:
        return weir_int(setting->integer);
    }
}

static weir_value *record_of(const keys *keys)
{
    weir_value *record = weir_record();
    bool built = true;
    for (const setting *at = keys->settings; built && at < keys->settings + keys->count; at++)
        if (at->text)
            built = weir_record_set(record, setting_key(at), value_of(at));
    return value_unless_failed(record, built);
}

/* The caller's table may be of another version of the headers. */
static weir_status widen(weir_params params, weir_param **table, size_t *count, weir_error *error)
{
    for (const char *at = (const char *)params.table; ((const weir_param *)at)->name;
         at += params.element_size) {
        weir_param *param = APPEND(*table, *count);
        if (!param)
            return weir_no_memory(error);
        if (!copy_versioned(param, sizeof *param, at, params.element_size))
            return fail_too_new(error, "a table of keys");
    }
    return WEIR_OK;
}

weir_status weir_ini_keys(const weir_ini *ini, size_t section, weir_params params,
                          weir_value **values, weir_error *error)
{
    const document *document = &ini->document;
    weir_param *table = NULL;
    size_t count = 0;
    keys keys = {0};
    *values = NULL;
    weir_status status = widen(params, &table, &count, error);
    if (status == WEIR_OK)
        status = keys_read(&keys, table, count, document, &document->sections[section], error);
    if (status == WEIR_OK)
        status = keys_check(&keys, document, &document->sections[section], error);
    if (status == WEIR_OK && !(*values = record_of(&keys)))
        status = weir_no_memory(error);
    keys_free(&keys);
    free(table);
    return status;
}

weir_status weir_ini_blame(const weir_ini *ini, size_t section, const char *key, weir_error *error)
{
    const struct section *own = &ini->document.sections[section];
    const entry *given = key ? section_find(own, key) : NULL;
    return document_blame(&ini->document, given ? given->line : own->line, error);
}

weir_status weir_error_suggest(weir_error *error, const char *typo, const char *names)
{
    suggestion near = {.typo = typo};
    for (size_t length; *names; names += length + (names[length] == ',')) {
        length = strcspn(names, ",");
        suggest(&near, names, length);
    }
    size_t used = strlen(error->message);
    snprintf(error->message + used, sizeof error->message - used, "%s", suggestion_hint(&near));
    return error->status;
}
