/* From `op` and `plugin` to an operator. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "host/engine.h"
#include "pipeline/lookup.h"

static bool offers(const named_plugin *named, const char *name, meaning *found)
{
    for (size_t i = 0; named && i < named->plugin.operator_count; i++) {
        if (same_name(named->plugin.operators[i].descriptor.name, name)) {
            *found = (meaning){&named->plugin.operators[i], named};
            return true;
        }
    }
    return false;
}

static weir_status from_catalog(weir_engine *engine, const char *name, meaning *found,
                                weir_error *error)
{
    found->plugin = NULL;
    return catalog_operator(&engine->catalog, name, &found->op, error);
}

static weir_status open_file(weir_engine *engine, const char *folder, const char *file,
                             const named_plugin **named, weir_error *error)
{
    char *path = folder && *file != '/' ? format_string("%s/%s", folder, file) : strdup(file);
    if (!path)
        return weir_no_memory(error);
    weir_status status = named_plugin_open(engine, path, named, error);
    free(path);
    TRY(status);
    if (!(*named)->plugin.operator_count)
        return weir_fail(error, WEIR_INVALID,
                         "%s has no operator; a device or a codec must be built first, and its "
                         "folder be on WEIR_PLUGIN_PATH",
                         file);
    return WEIR_OK;
}

/* The operator `name`; or, if that is a mere hint, the only one. */
static weir_status from_file(weir_engine *engine, const char *folder, const char *file,
                             const char *name, bool is_hint, meaning *found, weir_error *error)
{
    const named_plugin *named;
    TRY(open_file(engine, folder, file, &named, error));
    const plugin *plugin = &named->plugin;
    *found = (meaning){plugin->operators, named};
    if (offers(named, name, found) || (is_hint && plugin->operator_count == 1))
        return WEIR_OK;
    text names = {0};
    for (size_t i = 0; i < plugin->operator_count; i++)
        text_format(&names, "%s%s", i ? ", " : "", plugin->operators[i].descriptor.name);
    const char *list = names.failed ? "others" : names.data;
    if (is_hint)
        weir_fail(error, WEIR_INVALID, "%s has the operators %s; choose one, as in %s:%s", file,
                  list, file, plugin->operators[0].descriptor.name);
    else
        weir_fail(error, WEIR_INVALID, "%s has no operator \"%s\", only %s", file, name, list);
    free(names.data);
    return WEIR_INVALID;
}

/* `hint` chooses among the operators of a FILE that comes with no NAME. */
static weir_status from_word(weir_engine *engine, const char *folder, const char *word,
                             const char *hint, meaning *found, weir_error *error)
{
    if (is_plugin_file(word))
        return from_file(engine, folder, word, hint, true, found, error);
    const char *colon = strrchr(word, ':');
    char *file = colon ? strndup(word, (size_t)(colon - word)) : NULL;
    weir_status status = file && is_plugin_file(file)
                             ? from_file(engine, folder, file, colon + 1, false, found, error)
                             : from_catalog(engine, word, found, error);
    free(file);
    return status;
}

weir_status lookup_word(weir_engine *engine, const char *word, meaning *found, weir_error *error)
{
    return from_word(engine, NULL, word, "", found, error);
}

weir_status lookup_sibling(weir_engine *engine, const char *name, meaning *found, weir_error *error)
{
    return offers(found->plugin, name, found) ? WEIR_OK : from_catalog(engine, name, found, error);
}

/* As for any path, one from --set is relative to the current folder. */
static const char *folder_for(const document *document, int line)
{
    return line ? document->folder : NULL;
}

weir_status lookup_shared_plugins(weir_engine *engine, const document *document, plugin_list *list,
                                  weir_error *error)
{
    const section *settings = document_find(document, "pipeline");
    const entry *given = settings ? section_find(settings, "plugin") : NULL;
    if (!given)
        return WEIR_OK;
    char *files = strdup(given->value);
    weir_status status = files ? WEIR_OK : weir_no_memory(error);
    for (char *rest = files; rest && status == WEIR_OK;) {
        const char *file = trim(strsep(&rest, ","));
        const named_plugin **added = APPEND(list->plugins, list->count);
        status = added ? open_file(engine, folder_for(document, given->line), file, added, error)
                       : weir_no_memory(error);
    }
    free(files);
    return status == WEIR_OK ? WEIR_OK : document_blame(document, given->line, error);
}

weir_status lookup_stage(weir_engine *engine, const document *document, const section *section,
                         const plugin_list *shared, meaning *found, weir_error *error)
{
    const entry *op = section_find(section, "op"), *file = section_find(section, "plugin");
    const char *word = op ? op->value : section->name;
    int line = file ? file->line : op ? op->line : section->line;
    for (size_t i = 0; shared && !file && i < shared->count; i++)
        if (offers(shared->plugins[i], word, found))
            return WEIR_OK;
    const char *folder = folder_for(document, line);
    weir_status status = file ? from_file(engine, folder, file->value, word, !op, found, error)
                              : from_word(engine, folder, word, section->name, found, error);
    if (status != WEIR_OK)
        document_blame(document, line, error);
    return status;
}
