/* Which names a model may use, and finding things by name.
 *
 * Entities are written like City, and all else begins in lower case. So an entity's name is no
 * keyword, macro or built-in function, and names that are joined from them cannot meet. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "model.h"

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define LETTERS_AND_DIGITS LOWER "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

/* Of C and OpenCL C, and the macros in lower case that a program is likely to have. */
static const char keywords[] =
    " alignas alignof asm auto bool break case char complex const constant constexpr continue"
    " default do double else enum errno extern false float for global goto half i386 if imaginary"
    " inline int kernel linux local long noreturn nullptr private read_only read_write register"
    " restrict return short signed sizeof static static_assert stderr stdin stdout struct switch"
    " thread_local true typedef typeof uchar uint ulong union unix unsigned ushort void volatile"
    " while write_only ";

static bool is_made_of(const char *name, const char *characters)
{
    return !name[strspn(name, characters)];
}

static bool is_weirs(const char *name)
{
    return strncasecmp(name, "weir", 4) == 0 && (!name[4] || name[4] == '_');
}

void name_model(model *model, const char *path)
{
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
    const char *dot = strrchr(file, '.');
    char stem[LONGEST_NAME + 1];
    snprintf(stem, sizeof stem, "%.*s", (int)(dot ? (size_t)(dot - file) : strlen(file)), file);
    for (char *at = stem; *at; at++)
        if (!strchr(LETTERS_AND_DIGITS, *at))
            *at = '_';
    if (isalpha(*stem) && !is_weirs(stem))
        snprintf(model->name, sizeof model->name, "%s", stem);
    else
        snprintf(model->name, sizeof model->name, "model_%.*s", LONGEST_NAME - 6, stem);
}

static weir_status check_length(const char *name, weir_error *error)
{
    if (strlen(name) <= LONGEST_NAME)
        return WEIR_OK;
    return weir_fail(error, WEIR_INVALID, "\"%s\" is longer than %d characters", name,
                     LONGEST_NAME);
}

weir_status check_entity_name(const char *name, weir_error *error)
{
    if (isupper((unsigned char)*name) && strpbrk(name, LOWER) &&
        is_made_of(name, LETTERS_AND_DIGITS))
        return check_length(name, error);
    return weir_fail(error, WEIR_INVALID,
                     "[%s] is neither [kernel NAME] nor an entity, whose name has a capital and "
                     "then small letters, as in [City] or [RoadMap2]",
                     name);
}

weir_status check_lower_name(const char *name, const char *what, weir_error *error)
{
    if (!islower((unsigned char)*name) || !is_made_of(name, LETTERS_AND_DIGITS "_"))
        return weir_fail(error, WEIR_INVALID,
                         "\"%s\" cannot name %s; begin with a letter from a to z, and go on with "
                         "letters, digits and _",
                         name, what);
    if (check_length(name, error) != WEIR_OK)
        return WEIR_INVALID;
    char word[LONGEST_NAME + 3];
    snprintf(word, sizeof word, " %s ", name);
    if (strstr(keywords, word) || is_weirs(name))
        return weir_fail(error, WEIR_INVALID, "\"%s\" cannot name %s, since %s reserves it", name,
                         what, is_weirs(name) ? "Weir" : "C or OpenCL");
    return WEIR_OK;
}

const entity *find_entity(const model *model, const char *name)
{
    for (size_t i = 0; i < model->entity_count; i++)
        if (strcasecmp(model->entities[i].name, name) == 0)
            return &model->entities[i];
    return NULL;
}

const attribute *find_attribute(const model *model, const entity *owner, const char *name)
{
    for (size_t i = 0; i < model->attribute_count; i++)
        if (model->attributes[i].owner == owner && strcasecmp(model->attributes[i].name, name) == 0)
            return &model->attributes[i];
    return NULL;
}

/* Names between commas, for as long as there is room. */
typedef struct candidates {
    char text[16384];
    size_t length;
} candidates;

static void add_candidate(candidates *list, const char *name)
{
    if (*name && list->length + strlen(name) + 2 <= sizeof list->text)
        list->length += (size_t)sprintf(list->text + list->length, "%s,", name);
}

weir_status suggest_entity(const model *model, const char *typo, const char *others,
                           weir_error *error)
{
    candidates list = {0};
    add_candidate(&list, others);
    for (size_t i = 0; i < model->entity_count; i++)
        add_candidate(&list, model->entities[i].name);
    return weir_error_suggest(error, typo, list.text);
}

weir_status suggest_attribute(const model *model, const entity *owner, const char *typo,
                              weir_error *error)
{
    candidates list = {0};
    for (size_t i = 0; i < model->attribute_count; i++)
        if (model->attributes[i].owner == owner)
            add_candidate(&list, model->attributes[i].name);
    return weir_error_suggest(error, typo, list.text);
}
