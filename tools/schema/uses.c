/* Reading which attributes a kernel reads and writes. */
#include <stdlib.h>
#include <string.h>

#include "model.h"

static const weir_param params[] = {
    {"reads", WEIR_TEXT, "What goes to the device", .fallback = ""},
    {"writes", WEIR_TEXT, "What comes back", .required = true},
    {0},
};

/* `word` is Entity.attribute, or an entity alone for all of them. */
static weir_status mark(const model *model, char *word, bool *marked, weir_error *error)
{
    const char *first = strsep(&word, ".");
    const entity *owner = find_entity(model, first);
    if (!owner) {
        weir_fail(error, WEIR_INVALID, "there is no entity \"%s\"%s", first,
                  word ? "" : " (an attribute is named as in City.size)");
        return suggest_entity(model, first, "", error);
    }
    const attribute *named = word ? find_attribute(model, owner, word) : NULL;
    if (word && !named) {
        weir_fail(error, WEIR_INVALID, "[%s] has no attribute \"%s\"", owner->name, word);
        return suggest_attribute(model, owner, word, error);
    }
    for (size_t i = 0; i < model->attribute_count; i++)
        marked[i] |= named ? named == &model->attributes[i] : model->attributes[i].owner == owner;
    return WEIR_OK;
}

static weir_status mark_all(const model *model, const kernel *kernel, const weir_value *keys,
                            const char *key, bool *marked, weir_error *error)
{
    char *words = strdup(weir_as_text(weir_record_get(keys, key)));
    weir_status status = words ? WEIR_OK : weir_no_memory(error);
    for (char *rest = words; rest && status == WEIR_OK;) {
        char *word = strsep(&rest, ", \t\n");
        if (*word && mark(model, word, marked, error) != WEIR_OK)
            status = weir_ini_blame(model->file, kernel->section, key, error);
    }
    free(words);
    return status;
}

static weir_status collect(const model *model, kernel *kernel, const bool *read,
                           const bool *written, weir_error *error)
{
    bool writes = false;
    for (size_t i = 0; i < model->attribute_count; i++) {
        if (!read[i] && !written[i])
            continue;
        if (kernel->use_count == WEIR_MAX_ATTRIBUTES) {
            weir_fail(error, WEIR_INVALID, "a kernel declares at most %d attributes",
                      WEIR_MAX_ATTRIBUTES);
            return weir_ini_blame(model->file, kernel->section, NULL, error);
        }
        kernel->uses[kernel->use_count++] = (use){&model->attributes[i], read[i], written[i]};
        writes |= written[i];
    }
    if (writes)
        return WEIR_OK;
    weir_fail(error, WEIR_INVALID, "writes must name an attribute, as in City.size");
    return weir_ini_blame(model->file, kernel->section, "writes", error);
}

weir_status read_uses(const model *model, kernel *kernel, weir_error *error)
{
    bool *read = calloc(2 * model->attribute_count + 1, sizeof *read);
    if (!read)
        return weir_no_memory(error);
    bool *written = read + model->attribute_count;
    weir_value *keys;
    weir_status status =
        weir_ini_keys(model->file, kernel->section, (weir_params)WEIR_PARAMS(params), &keys, error);
    if (status == WEIR_OK)
        status = mark_all(model, kernel, keys, "reads", read, error);
    if (status == WEIR_OK)
        status = mark_all(model, kernel, keys, "writes", written, error);
    if (status == WEIR_OK)
        status = collect(model, kernel, read, written, error);
    weir_value_free(keys);
    free(read);
    return status;
}

table table_of(const kernel *kernel, bool result)
{
    table made = {.result = result};
    for (const use *use = kernel->uses; use < kernel->uses + kernel->use_count; use++) {
        if (use->attribute->many && (!result || use->written))
            made.columns[made.count++] = (column){use->attribute, true};
        if (result ? use->written : use->read)
            made.columns[made.count++] = (column){use->attribute, false};
    }
    return made;
}
