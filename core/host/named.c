/* Loading the plugin that a path names, once for each version of it. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"
#include "host/cache.h"
#include "host/compile.h"
#include "host/engine.h"

bool is_plugin_file(const char *path)
{
    return ends_with(path, ".c") || ends_with(path, ".so");
}

static const named_plugin *find_loaded(const named_plugins *plugins, hash key)
{
    const named_plugin *found = plugins->first;
    while (found && !same_hash(found->key, key))
        found = found->next;
    return found;
}

/* A message names `shown`, since `library` may be a file that the user has never heard of. */
static const named_plugin *load(named_plugins *plugins, const char *library, const char *shown,
                                hash key, hash contents, weir_error *error)
{
    named_plugin *added = calloc(1, sizeof *added);
    if (!added || !(added->plugin.path = strdup(library))) {
        weir_no_memory(error);
    } else if (plugin_load(&added->plugin, error) == WEIR_OK) {
        *added = (named_plugin){plugins->first, added->plugin, key, contents};
        return plugins->first = added;
    } else {
        weir_error cause = *error;
        weir_fail(error, cause.status, "%s%s", shown,
                  cause.message + (starts_with(cause.message, library) ? strlen(library) : 0));
    }
    free(added ? added->plugin.path : NULL);
    free(added);
    return NULL;
}

/* Any trouble with the cache costs only a compile. */
static const named_plugin *recall(weir_engine *engine, compilation *source)
{
    if (!compilation_recall(source))
        return NULL;
    const named_plugin *found = find_loaded(&engine->named, source->key);
    char *library = found ? NULL : cache_find(engine, source->key);
    weir_error ignored;
    if (library)
        found = load(&engine->named, library, library, source->key, source->contents, &ignored);
    free(library);
    return found;
}

static const named_plugin *compile(weir_engine *engine, compilation *source, const char *path,
                                   weir_error *error)
{
    weir_status status = compilation_compile(source, error);
    if (status != WEIR_OK) {
        weir_error_prefix(error, "cannot compile %s:%c", path, status == WEIR_INVALID ? '\n' : ' ');
        return NULL;
    }
    /* The cache's copy comes first, since code in TMPDIR may not be allowed to run. */
    const named_plugin *found = find_loaded(&engine->named, source->key);
    hash key = source->key, contents = source->contents;
    if (!found)
        found = recall(engine, source);
    return found ? found : load(&engine->named, source->library, path, key, contents, error);
}

static const named_plugin *open_source(weir_engine *engine, const char *path, weir_error *error)
{
    compilation source;
    const named_plugin *found = NULL;
    if (compilation_begin(engine, path, &source, error) == WEIR_OK &&
        !(found = recall(engine, &source)))
        found = compile(engine, &source, path, error);
    compilation_free(&source);
    return found;
}

/* A process cannot load a second library from one path, so that alone is the key. */
static const named_plugin *open_library(weir_engine *engine, const char *path, weir_error *error)
{
    char *library = locate_source(path);
    hash key = hash_text(library ? library : "", (hash){0});
    const named_plugin *found = find_loaded(&engine->named, key);
    size_t size;
    char *binary = library && !found ? read_file(library, 1024 * MEBIBYTE, &size) : NULL;
    if (binary)
        found =
            load(&engine->named, library, path, key, hash_bytes(binary, size, (hash){0}), error);
    else if (!found)
        weir_fail(error, WEIR_INVALID, "cannot read %s: %m", path);
    free(binary);
    free(library);
    return found;
}

weir_status named_plugin_open(weir_engine *engine, const char *path, const named_plugin **opened,
                              weir_error *error)
{
    if (!is_plugin_file(path)) {
        weir_fail(error, WEIR_INVALID, "a plugin is a .c or a .so file, and \"%s\" is neither",
                  path);
        return WEIR_INVALID;
    }
    pthread_mutex_lock(&engine->named.lock);
    *opened = (ends_with(path, ".c") ? open_source : open_library)(engine, path, error);
    pthread_mutex_unlock(&engine->named.lock);
    return *opened ? WEIR_OK : error->status == WEIR_FATAL ? WEIR_FATAL : WEIR_INVALID;
}

void named_plugins_free(named_plugins *plugins)
{
    for (named_plugin *next; plugins->first; plugins->first = next) {
        next = plugins->first->next;
        plugin_unload(&plugins->first->plugin);
        free(plugins->first->plugin.path);
        free(plugins->first);
    }
}
