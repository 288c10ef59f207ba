/* Making a pipeline from a file, a name, text or an expression. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/text.h"
#include "host/engine.h"
#include "pipeline/document.h"

static weir_status create(weir_engine *engine, const char *name, weir_pipeline **pipeline,
                          weir_error *error)
{
    *pipeline = calloc(1, sizeof **pipeline);
    if (!*pipeline)
        return weir_no_memory(error);
    (*pipeline)->engine = engine;
    (*pipeline)->document.name = strdup(name);
    return (*pipeline)->document.name ? WEIR_OK : weir_no_memory(error);
}

static weir_status finish(weir_pipeline **pipeline, weir_status status)
{
    if (status != WEIR_OK) {
        weir_pipeline_free(*pipeline);
        *pipeline = NULL;
    }
    return status;
}

static weir_status read_pipeline(weir_engine *engine, const char *path, weir_pipeline **pipeline,
                                 weir_error *error)
{
    TRY(create(engine, path, pipeline, error));
    return ini_read(&(*pipeline)->document, error);
}

static char *installed_folder(const weir_engine *engine)
{
    char *beside = format_string("%s/../share/weir/pipelines", engine->library_folder);
    char *folder = beside ? realpath(beside, NULL) : NULL;
    free(beside);
    return folder ? folder : strdup(WEIR_DATADIR "/weir/pipelines");
}

/* Shows `near` every installed pipeline, so that it ends with the one of that name, if any. */
static void search_installed(const char *folder, suggestion *near)
{
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *extension = strrchr(entry->d_name, '.');
        if (extension && strcmp(extension, ".ini") == 0)
            suggest(near, entry->d_name, (size_t)(extension - entry->d_name));
    }
    if (listing)
        closedir(listing);
}

static weir_status read_installed(weir_engine *engine, const char *name, weir_pipeline **pipeline,
                                  weir_error *error)
{
    char *folder = installed_folder(engine);
    if (!folder)
        return weir_no_memory(error);
    suggestion near = {.typo = name};
    search_installed(folder, &near);
    char *path = format_string("%s/%s.ini", folder, near.best);
    weir_status status;
    if (!path)
        status = weir_no_memory(error);
    else if (*name && same_name(near.best, name))
        status = read_pipeline(engine, path, pipeline, error);
    else
        status = weir_fail(error, WEIR_INVALID, "\"%s\" is neither a file nor a pipeline in %s%s",
                           name, folder, suggestion_hint(&near));
    free(path);
    free(folder);
    return status;
}

weir_status weir_pipeline_open(weir_engine *engine, const char *name, weir_pipeline **pipeline,
                               weir_error *error)
{
    /* `weir run sepia photos -o sepia` leaves a folder with the name of the pipeline. */
    struct stat file;
    bool is_path = strchr(name, '/') || (stat(name, &file) == 0 && !S_ISDIR(file.st_mode));
    *pipeline = NULL;
    return finish(pipeline, is_path ? read_pipeline(engine, name, pipeline, error)
                                    : read_installed(engine, name, pipeline, error));
}

weir_status weir_pipeline_parse(weir_engine *engine, const char *name, const char *text,
                                weir_pipeline **pipeline, weir_error *error)
{
    weir_status status = create(engine, name, pipeline, error);
    if (status == WEIR_OK)
        status = ini_parse(&(*pipeline)->document, text, strlen(text), error);
    return finish(pipeline, status);
}

weir_status weir_pipeline_expression(weir_engine *engine, const char *expression,
                                     weir_pipeline **pipeline, weir_error *error)
{
    weir_status status = create(engine, "-e", pipeline, error);
    if (status == WEIR_OK)
        status = expression_parse(&(*pipeline)->document, engine, expression, error);
    return finish(pipeline, status);
}

weir_status weir_pipeline_set(weir_pipeline *pipeline, const char *assignment, weir_error *error)
{
    return document_set(&pipeline->document, assignment, error);
}

void weir_pipeline_unset(weir_pipeline *pipeline, const char *stage, const char *key)
{
    section *section = document_find(&pipeline->document, stage);
    entry *given = section ? section_find(section, key) : NULL;
    if (!given)
        return;
    free(given->key);
    free(given->value);
    const entry *last = &section->entries[--section->entry_count];
    memmove(given, given + 1, (size_t)(last - given) * sizeof *given);
}

void weir_pipeline_free(weir_pipeline *pipeline)
{
    if (pipeline)
        document_free(&pipeline->document);
    free(pipeline);
}
