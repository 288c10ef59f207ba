/* Reading a model's entities and attributes, and finding its kernels. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "model.h"

#define TYPE_NAMES "bool,byte,int,long,float,double"

static const type types[] = {
    {"bool", "bool", "uint8_t", "uchar", "WEIR_U8", WEIR_U8},
    {"byte", "uint8_t", "uint8_t", "uchar", "WEIR_U8", WEIR_U8},
    {"int", "int32_t", "int32_t", "int", "WEIR_I32", WEIR_I32},
    {"long", "int64_t", "int64_t", "long", "WEIR_I64", WEIR_I64},
    {"float", "float", "float", "float", "WEIR_F32", WEIR_F32},
    {"double", "double", "double", "double", "WEIR_F64", WEIR_F64},
};

static const type *find_type(const char *name)
{
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (strcasecmp(types[i].name, name) == 0)
            return &types[i];
    return NULL;
}

/* What follows a first word and its blanks, or NULL if the text begins otherwise. */
static const char *after_word(const char *text, const char *word)
{
    size_t length = strlen(word);
    size_t blanks = strncasecmp(text, word, length) == 0 ? strspn(text + length, " \t") : 0;
    return blanks ? text + length + blanks : NULL;
}

static weir_status add_kernel(model *model, size_t section, const char *name, weir_error *error)
{
    if (check_lower_name(name, "a kernel", error) != WEIR_OK)
        return WEIR_INVALID;
    for (size_t earlier = 0; earlier < section; earlier++) {
        const char *other = after_word(weir_ini_section(model->file, earlier), "kernel");
        if (other && strcasecmp(other, name) == 0)
            return weir_fail(error, WEIR_INVALID, "there is a kernel \"%s\" already", name);
    }
    model->kernels[model->kernel_count++] = (kernel){.name = name, .section = section};
    return WEIR_OK;
}

static weir_status check_room(const model *model, weir_error *error)
{
    if (model->entity_count + model->list_count < WEIR_MAX_COUNTS)
        return WEIR_OK;
    return weir_fail(error, WEIR_INVALID, "a model has at most %d entities and lists together",
                     WEIR_MAX_COUNTS);
}

static weir_status add_section(model *model, size_t section, weir_error *error)
{
    const char *name = weir_ini_section(model->file, section), *value;
    const char *kernel = after_word(name, "kernel");
    if (kernel)
        return add_kernel(model, section, kernel, error);
    if (check_entity_name(name, error) != WEIR_OK || check_room(model, error) != WEIR_OK)
        return WEIR_INVALID;
    if (find_type(name))
        return weir_fail(error, WEIR_INVALID, "[%s] has the name of a type", name);
    if (!weir_ini_entry(model->file, section, 0, &value))
        return weir_fail(error, WEIR_INVALID, "[%s] needs an attribute, such as \"size = int\"",
                         name);
    model->entities[model->entity_count++] = (entity){name, section};
    return WEIR_OK;
}

/* An object has the length of a list beside it. */
static weir_status check_count_name(const model *model, const attribute *list, weir_error *error)
{
    char name[LONGEST_NAME + sizeof "_count"];
    snprintf(name, sizeof name, "%s_count", list->name);
    if (!weir_ini_has(model->file, list->owner->section, name))
        return WEIR_OK;
    return weir_fail(error, WEIR_INVALID,
                     "the length of this list is named \"%s\", as another attribute of [%s] is",
                     name, list->owner->name);
}

static bool is_ascii(const char *text)
{
    while (*text && (unsigned char)*text < 128)
        text++;
    return !*text;
}

static weir_status add_attribute(model *model, const entity *owner, const char *name,
                                 const char *value, weir_error *error)
{
    if (check_lower_name(name, "an attribute", error) != WEIR_OK)
        return WEIR_INVALID;
    const char *member = after_word(value, "many"), *word = member ? member : value;
    attribute added = {name, .owner = owner, .target = find_entity(model, word), .many = member};
    added.type = find_type(added.target ? "int" : word);
    snprintf(added.joined, sizeof added.joined, "%s_%s", owner->name, name);
    if (!added.type) {
        weir_fail(error, WEIR_INVALID,
                  "%s must be bool, byte, int, long, float, double or an entity, perhaps after "
                  "\"many\", and not \"%s\"%s",
                  name, word, is_ascii(word) ? "" : ", which is not all ASCII (a no-break space?)");
        return suggest_entity(model, word, TYPE_NAMES, error);
    }
    if (added.many) {
        if (check_room(model, error) != WEIR_OK ||
            check_count_name(model, &added, error) != WEIR_OK)
            return WEIR_INVALID;
        added.total = model->entity_count + model->list_count++;
    }
    model->attributes[model->attribute_count++] = added;
    return WEIR_OK;
}

static weir_status add_attributes(model *model, const entity *owner, weir_error *error)
{
    const char *name, *value;
    for (size_t i = 0; (name = weir_ini_entry(model->file, owner->section, i, &value)); i++)
        if (add_attribute(model, owner, name, value, error) != WEIR_OK)
            return weir_ini_blame(model->file, owner->section, name, error);
    return WEIR_OK;
}

/* For as many of each as the file could have. */
static bool make_room(model *model)
{
    size_t sections = 0, keys = 0;
    const char *value;
    for (; weir_ini_section(model->file, sections); sections++)
        for (size_t i = 0; weir_ini_entry(model->file, sections, i, &value); i++)
            keys++;
    model->entities = calloc(sections + 1, sizeof *model->entities);
    model->kernels = calloc(sections + 1, sizeof *model->kernels);
    model->attributes = calloc(keys + 1, sizeof *model->attributes);
    return model->entities && model->kernels && model->attributes;
}

weir_status model_read(model *model, const char *path, weir_error *error)
{
    *model = (struct model){0};
    name_model(model, path);
    if (weir_ini_open(path, &model->file, error) != WEIR_OK)
        return error->status;
    if (!make_room(model))
        return weir_no_memory(error);
    /* Entities come first, since a reference may be to a later one. */
    for (size_t section = 0; weir_ini_section(model->file, section); section++)
        if (add_section(model, section, error) != WEIR_OK)
            return weir_ini_blame(model->file, section, NULL, error);
    for (size_t i = 0; i < model->entity_count; i++)
        if (add_attributes(model, &model->entities[i], error) != WEIR_OK)
            return error->status;
    for (size_t i = 0; i < model->kernel_count; i++)
        if (read_uses(model, &model->kernels[i], error) != WEIR_OK)
            return error->status;
    if (!model->entity_count)
        return weir_fail(error, WEIR_INVALID, "%s:1: a model needs an entity, such as [City]",
                         path);
    return WEIR_OK;
}

void model_free(model *model)
{
    free(model->entities);
    free(model->attributes);
    free(model->kernels);
    weir_ini_free(model->file);
}
