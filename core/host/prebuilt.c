/* Programs for a device that has no compiler. NAME.bin is built from NAME.cl, and NAME is the hash
 * of that source, so a binary can never be taken for one of other keys or another version. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/text.h"
#include "host/engine.h"
#include "host/prebuilt.h"

/* Of the calling thread alone, so that runs on the same engine go on meanwhile. */
static _Thread_local const char *export_folder;

static const char *binary_folder(void)
{
    const char *folder = secure_getenv("WEIR_PROGRAMS");
    return folder && *folder ? folder : NULL;
}

bool device_runs_programs(const device *device)
{
    const weir_driver *driver = device->driver;
    bool loads = driver->load_program && driver->launch && driver->release_program;
    return device->info.compiles || (loads && (export_folder || binary_folder()));
}

static char *path_of(const char *folder, const char *source, const char *extension)
{
    hash name = hash_text(source, (hash){0});
    return format_string("%s/%016" PRIx64 "%016" PRIx64 ".%s", folder, name.high, name.low,
                         extension);
}

static bool save_source(const char *folder, const char *path, const char *source)
{
    FILE *file = make_folders(folder, 0777) ? fopen(path, "we") : NULL;
    if (!file)
        return false;
    bool written = fputs(source, file) != EOF;
    return fclose(file) == 0 && written;
}

static weir_status explain_absence(const char *folder, const char *binary_path, const char *source,
                                   weir_error *error)
{
    char *path = path_of(folder, source, "cl");
    if (!path)
        return weir_no_memory(error);
    if (access(path, F_OK) == 0 || save_source(folder, path, source))
        weir_fail(error, WEIR_FATAL, "it has no compiler, and %s is missing; build that from %s",
                  binary_path, path);
    else
        weir_fail(error, WEIR_FATAL,
                  "it has no compiler, %s is missing, and its source cannot be left there: %m",
                  binary_path);
    free(path);
    return WEIR_FATAL;
}

weir_status prebuilt_load(device *device, const char *source, weir_program **program,
                          weir_error *error)
{
    const char *folder = binary_folder();
    if (!folder)
        return weir_fail(error, WEIR_FATAL, "it has no compiler, and WEIR_PROGRAMS is not set");
    char *path = path_of(folder, source, "bin");
    if (!path)
        return weir_no_memory(error);
    size_t size;
    char *binary = read_file(path, 2048 * (size_t)MEBIBYTE, &size);
    weir_status status = WEIR_OK;
    if (!binary && errno == ENOENT) {
        status = explain_absence(folder, path, source, error);
    } else if (!binary) {
        status = weir_fail(error, WEIR_FATAL, "cannot read %s: %m", path);
    } else if (device->driver->load_program(device->context, binary, size, program, error)) {
        *program = NULL;
        weir_error_prefix(error, "it refuses %s: ", path);
        status = error->status = WEIR_FATAL; /* the pipeline is not to blame */
    }
    free(binary);
    free(path);
    return status;
}

void prebuilt_export_to(const char *folder)
{
    export_folder = folder;
}

bool prebuilt_is_exporting(void)
{
    return export_folder;
}

weir_status prebuilt_export(const device *device, const char *source, weir_error *error)
{
    char *path = path_of(export_folder, source, "cl");
    if (!path)
        return weir_no_memory(error);
    weir_status status = WEIR_OK;
    if (save_source(export_folder, path, source))
        engine_log(device->engine, WEIR_DETAIL, "wrote %s for %s", path, device->info.name);
    else
        status = weir_fail(error, WEIR_FATAL, "cannot write %s: %m", path);
    free(path);
    return status;
}
