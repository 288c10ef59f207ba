/* A pipeline as written: sections of keys and text. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "pipeline/document.h"

void document_free(document *document)
{
    for (size_t s = 0; s < document->section_count; s++) {
        section *section = &document->sections[s];
        for (size_t e = 0; e < section->entry_count; e++) {
            free(section->entries[e].key);
            free(section->entries[e].value);
        }
        free(section->entries);
        free(section->name);
    }
    free(document->sections);
    free(document->name);
    free(document->folder);
}

static section *append_section(document *document, const char *name, int line)
{
    char *copy = strdup(name);
    section *added = copy ? APPEND(document->sections, document->section_count) : NULL;
    if (added)
        *added = (section){.name = copy, .line = line};
    else
        free(copy);
    return added;
}

static bool append_entry(section *section, const char *key, const char *value, int line,
                         int value_line)
{
    entry copy = {strdup(key), strdup(value), line, value_line};
    entry *added = copy.key && copy.value ? APPEND(section->entries, section->entry_count) : NULL;
    if (added) {
        *added = copy;
    } else {
        free(copy.key);
        free(copy.value);
    }
    return added;
}

bool document_copy(document *to, const document *from)
{
    *to = (document){.name = strdup(from->name)};
    if (!to->name || (from->folder && !(to->folder = strdup(from->folder))))
        return false;
    for (size_t s = 0; s < from->section_count; s++) {
        const section *original = &from->sections[s];
        section *copy = append_section(to, original->name, original->line);
        if (!copy)
            return false;
        for (size_t e = 0; e < original->entry_count; e++) {
            const entry *entry = &original->entries[e];
            if (!append_entry(copy, entry->key, entry->value, entry->line, entry->value_line))
                return false;
        }
    }
    return true;
}

section *document_find(const document *document, const char *name)
{
    for (size_t i = 0; i < document->section_count; i++)
        if (same_name(document->sections[i].name, name))
            return &document->sections[i];
    return NULL;
}

entry *section_find(const section *section, const char *key)
{
    for (size_t i = 0; i < section->entry_count; i++)
        if (same_name(section->entries[i].key, key))
            return &section->entries[i];
    return NULL;
}

weir_status document_blame(const document *document, int line, weir_error *error)
{
    return line ? weir_error_prefix(error, "%s:%d: ", document->name, line)
                : weir_error_prefix(error, "--set: ");
}

weir_status document_error(const document *document, int line, weir_error *error,
                           const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail_with(error, WEIR_INVALID, format, arguments);
    va_end(arguments);
    return document_blame(document, line, error);
}

weir_status document_add_section(document *document, const char *name, int line, weir_error *error)
{
    const section *twin = document_find(document, name);
    if (twin && document->foreign)
        return document_error(document, line, error, "[%s] is a duplicate of line %d", name,
                              twin->line);
    if (twin)
        return document_error(document, line, error,
                              "[%s] is a duplicate of line %d; give it another name, and say "
                              "\"op = %s\" in it",
                              name, twin->line, name);
    if (!*name || strpbrk(name, ",=[]"))
        return document_error(document, line, error,
                              "a %s needs a name, without commas, brackets or \"=\"",
                              section_noun(document));
    if (document->section_count == MAX_SECTIONS)
        return document_error(document, line, error, "more than %d %ss", MAX_SECTIONS,
                              section_noun(document));
    return append_section(document, name, line) ? WEIR_OK : weir_no_memory(error);
}

weir_status document_add_entry(document *document, const char *key, const char *value, int line,
                               int value_line, weir_error *error)
{
    if (!document->section_count)
        return document_error(document, line, error, "\"%s\" comes before any [%s]", key,
                              section_noun(document));
    section *section = &document->sections[document->section_count - 1];
    const entry *twin = section_find(section, key);
    if (twin)
        return document_error(document, line, error, "\"%s\" in [%s] is a duplicate of line %d",
                              key, section->name, twin->line);
    if (section->entry_count == MAX_KEYS)
        return document_error(document, line, error, "more than %d keys in a %s", MAX_KEYS,
                              section_noun(document));
    if (document->entries_read++ == MAX_ENTRIES)
        return document_error(document, line, error, "more than %d keys in all", MAX_ENTRIES);
    return append_entry(section, key, value, line, value_line) ? WEIR_OK : weir_no_memory(error);
}

/* Names of stages and of keys may both hold dots, so the longest name of a stage wins. */
static weir_status split_target(document *document, char *target, section **found, char **key,
                                weir_error *error)
{
    for (size_t dot = strlen(target); dot-- > 0;) {
        if (target[dot] != '.')
            continue;
        target[dot] = '\0';
        *key = target + dot + 1;
        *found = document_find(document, target);
        if (!*found && same_name(target, "pipeline") &&
            !(*found = append_section(document, target, 0)))
            return weir_no_memory(error);
        if (*found)
            return WEIR_OK;
        target[dot] = '.';
    }
    target[strcspn(target, ".")] = '\0';
    suggestion near = {.typo = target};
    for (size_t i = 0; i < document->section_count; i++)
        suggest(&near, document->sections[i].name, strlen(document->sections[i].name));
    document_error(document, 0, error, "%s has no stage [%s]%s", document->name, target,
                   suggestion_hint(&near));
    return WEIR_INVALID;
}

static weir_status set_entry(section *section, const char *key, const char *value,
                             weir_error *error)
{
    entry *old = section_find(section, key);
    if (!old)
        return append_entry(section, key, value, 0, 0) ? WEIR_OK : weir_no_memory(error);
    char *copy = strdup(value);
    if (!copy)
        return weir_no_memory(error);
    free(old->value);
    *old = (entry){.key = old->key, .value = copy};
    return WEIR_OK;
}

weir_status document_set(document *document, const char *assignment, weir_error *error)
{
    size_t length = strcspn(assignment, "=");
    if (!assignment[length] || !memchr(assignment, '.', length))
        return document_error(document, 0, error, "\"%s\" is not STAGE.KEY=VALUE", assignment);
    char *copy = strdup(assignment);
    if (!copy)
        return weir_no_memory(error);
    copy[length] = '\0';
    section *section;
    char *key;
    weir_status status = split_target(document, trim(copy), &section, &key, error);
    if (status == WEIR_OK)
        status = set_entry(section, key, trim(copy + length + 1), error);
    free(copy);
    return status;
}
