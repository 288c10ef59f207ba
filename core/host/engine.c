/* Creating and destroying an engine. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/file.h"
#include "base/machine.h"
#include "base/memory.h"
#include "base/text.h"
#include "host/engine.h"

const char *weir_version(void)
{
    return PACKAGE_VERSION;
}

static char *find_library_folder(void)
{
    static const char anchor;
    Dl_info info;
    char *library = dladdr(&anchor, &info) ? realpath(info.dli_fname, NULL) : NULL;
    char *folder = library ? folder_of(library) : strdup(WEIR_LIBDIR);
    free(library);
    return folder;
}

static weir_status set_up(weir_engine *engine, const weir_engine_options *options,
                          weir_error *error)
{
    if (!ADOPT(&engine->options, options))
        return fail_too_new(error, "an option of the engine");
    if (!(engine->library_folder = find_library_folder()))
        return weir_no_memory(error);
    if (engine->options.plugin)
        TRY(catalog_link(&engine->catalog, engine->options.plugin, error));
    TRY(catalog_scan_path(&engine->catalog, engine->options.plugin_path, error));
    TRY(catalog_scan_path(&engine->catalog, secure_getenv("WEIR_PLUGIN_PATH"), error));
    char *installed = format_string("%s/weir", engine->library_folder);
    weir_status status =
        installed ? catalog_scan(&engine->catalog, installed, error) : weir_no_memory(error);
    free(installed);
    return status;
}

weir_status weir_engine_new(const weir_engine_options *options, weir_engine **result,
                            weir_error *error)
{
    *result = NULL;
    weir_engine *engine = calloc(1, sizeof *engine);
    if (!engine)
        return weir_no_memory(error);
    pthread_mutex_init(&engine->catalog.lock, NULL);
    pthread_mutex_init(&engine->named.lock, NULL);
    pthread_mutex_init(&engine->devices.lock, NULL);
    pthread_mutex_init(&engine->pool.lock, NULL);

    weir_status status = set_up(engine, options, error);
    if (status == WEIR_OK)
        *result = engine;
    else
        weir_engine_free(engine);
    return status;
}

void weir_engine_free(weir_engine *engine)
{
    if (!engine)
        return;
    pool_empty(engine);
    devices_free(&engine->devices);
    named_plugins_free(&engine->named);
    catalog_free(&engine->catalog);
    pthread_mutex_destroy(&engine->pool.lock);
    pthread_mutex_destroy(&engine->devices.lock);
    pthread_mutex_destroy(&engine->named.lock);
    pthread_mutex_destroy(&engine->catalog.lock);
    free(engine->library_folder);
    free(engine);
}

size_t engine_cores(const weir_engine *engine)
{
    return divide_up(usable_cores(), MAX(engine->seat.core_sharers, 1));
}

void engine_log(const weir_engine *engine, weir_level level, const char *format, ...)
{
    if (!engine->options.log)
        return;
    weir_error line;
    va_list arguments;
    va_start(arguments, format);
    fail_with(&line, WEIR_OK, format, arguments);
    va_end(arguments);
    engine->options.log(engine->options.user, level, line.message);
}
