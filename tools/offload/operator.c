/* Making sense of an image function's parameters, for --operator. */
#include "job.h"

static const char *sample_of(const type *pointer)
{
    const type *own = innermost(pointer->element);
    if (own->kind == TYPE_REAL)
        return own->size == sizeof(float) ? "WEIR_F32" : NULL;
    return own->kind != TYPE_INTEGER || own->is_signed || own->size > 2 ? NULL
           : own->size == 1                                             ? "WEIR_U8"
                                                                        : "WEIR_U16";
}

static bool looks_like_output(const variable *own)
{
    const char *name = lower_case(own->name);
    return !strstr(own->type->spelling, "const ") &&
           (strstr(name, "out") || strstr(name, "dst") || strstr(name, "dest") ||
            strstr(name, "result"));
}

static weir_status place_images(entry *made, weir_error *error)
{
    variables all = made->function->parameters, images = {0};
    EACH (own, all)
        if (own->type->kind == TYPE_POINTER)
            PUSH(images, own);
    made->sample = images.count ? sample_of(images.items[0]->type) : NULL;
    if (!images.count || images.count > 2 || !same(made->sample, sample_of(LAST(images)->type)))
        return weir_fail(error, WEIR_INVALID,
                         "%s has to take one image, or an input and an output, as pointers to "
                         "unsigned char, unsigned short or float",
                         made->function->name);
    made->is_in_place = images.count == 1;
    bool is_output_first =
        looks_like_output(images.items[0]) || strstr(LAST(images)->type->spelling, "const ");
    made->arguments.items[place_of(all.items, all.count, images.items[0])] =
        is_output_first ? "offload_out" : "offload_in";
    made->arguments.items[place_of(all.items, all.count, LAST(images))] =
        is_output_first ? "offload_in" : "offload_out";
    return WEIR_OK;
}

/* By its name; or, if `is_needed`, as the first integer that is left. */
static bool place_number(entry *made, const char *names, const char *argument, bool is_needed)
{
    variables all = made->function->parameters;
    for (size_t i = 0; i < all.count; i++) {
        if (!made->arguments.items[i] && all.items[i]->type->kind == TYPE_INTEGER &&
            (is_needed || is_among(lower_case(all.items[i]->name), names))) {
            made->arguments.items[i] = argument;
            return true;
        }
    }
    return false;
}

static weir_status place_key(const job *job, entry *made, size_t place, weir_error *error)
{
    const variable *own = made->function->parameters.items[place];
    const char *key = lower_case(own->name), *given = NULL;
    EACH (argument, job->arguments)
        if (begins(lower_case(argument), text("%s=", key)))
            given = argument + strlen(key) + 1;
    char *end = NULL;
    double number = given ? strtod(given, &end) : 0;
    if (!is_number(own->type))
        return weir_fail(error, WEIR_INVALID, "%s is neither an image nor a number", own->name);
    if (!given || end == given || *end || number - number != 0)
        return weir_fail(error, WEIR_INVALID,
                         "give the key %s a number to start from: --run '%s=VALUE'", key, key);
    bool is_whole = own->type->kind == TYPE_INTEGER;
    const char *digits = text(is_whole ? "%.0f" : "%.15g", number);
    made->arguments.items[place] = text("offload_keys[%zu]", made->keys.count);
    PUSH(made->keys, text("{\"%s\", %s, \"The function's %s\", .fallback = \"%s\"},", key,
                          is_whole ? "WEIR_INT" : "WEIR_FLOAT", own->name, digits));
    PUSH(made->values, text("%s,", digits));
    return WEIR_OK;
}

weir_status find_entry(job *job, weir_error *error)
{
    entry *made = job->entry = NEW(entry, .name = lower_case(job->function));
    EACH (own, job->program.functions)
        if (same(own->name, job->function) && own->body->file->is_compiled)
            made->function = own;
    if (!made->function)
        return weir_fail(error, WEIR_INVALID, "none of those files defines a function %s",
                         job->function);
    for (size_t i = 0; i < made->function->parameters.count; i++)
        PUSH(made->arguments, NULL);
    TRY(place_images(made, error));
    bool has_width = place_number(made, "w width cols columns nx xsize", "offload_width", false);
    bool has_height = place_number(made, "h height rows ny ysize", "offload_height", false);
    bool is_told = place_number(made, "c ch nc channels nchannels num_channels comp components",
                                "offload_channels", false);
    if (!(has_width || place_number(made, "", "offload_width", true)) ||
        !(has_height || place_number(made, "", "offload_height", true)))
        return weir_fail(error, WEIR_INVALID, "%s has to take the image's width and height",
                         job->function);
    made->channels_in = made->channels_out = is_told ? 0 : 4;
    for (size_t i = 0; i < made->arguments.count; i++)
        if (!made->arguments.items[i])
            TRY(place_key(job, made, i, error));
    return WEIR_OK;
}

const char *entry_code(const entry *entry)
{
    return text("\n/* For offload/plugin.c. */\n"
                "void offload_entry(void *offload_in, void *offload_out, int offload_width, int "
                "offload_height,\n"
                "                   int offload_channels, const double *offload_keys)\n"
                "{\n    (void)offload_in, (void)offload_out, (void)offload_channels, "
                "(void)offload_keys;\n    %s(%s);\n}\n",
                entry->function->name, joined(entry->arguments, ", "));
}

const char *entry_header(const entry *entry)
{
    return text("/* What plugin.c and rehearsal.c know of the function. */\n"
                "#define ENTRY_NAME \"%s\"\n"
                "#define ENTRY_SAMPLE %s\n"
                "#define ENTRY_IN_PLACE %d\n"
                "#define ENTRY_CHANNELS_IN %d /* 0 for any number, and as many out */\n"
                "#define ENTRY_CHANNELS_OUT %d\n"
                "#define ENTRY_KEYS %s\n"
                "#define ENTRY_VALUES %s\n\n"
                "void offload_entry(void *in, void *out, int width, int height, int channels, "
                "const double *keys);\n",
                entry->name, entry->sample, entry->is_in_place, entry->channels_in,
                entry->channels_out, joined(entry->keys, " \\\n    "), joined(entry->values, " "));
}
