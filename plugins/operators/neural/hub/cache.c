/* Naming, finding and listing the models in the cache. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cache.h"

enum {
    LONGEST_PART = 96
};

static bool is_part(const char *text, size_t length)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    return length > 0 && length <= LONGEST_PART && strspn(text, allowed) == length &&
           !strchr("-.", text[0]) && !strchr("-.", text[length - 1]);
}

bool hub_is_name(const char *text)
{
    const char *slash = strchr(text, '/');
    return slash && is_part(text, (size_t)(slash - text)) &&
           is_part(slash + 1, strlen(slash + 1)) && !strstr(text, "..") && !strstr(text, "--");
}

bool hub_path(char path[PATH_MAX], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    if (length >= 0 && length < PATH_MAX)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

static weir_status locate_cache(char cache[PATH_MAX], weir_error *error)
{
    const char *base = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
    if (base && *base == '/' ? hub_path(cache, "%s/weir/models", base)
                             : home && *home && hub_path(cache, "%s/.cache/weir/models", home))
        return WEIR_OK;
    return weir_fail(error, WEIR_FATAL, "there is no place for models; set XDG_CACHE_HOME");
}

weir_status hub_locate(const char *name, char folder[PATH_MAX], weir_error *error)
{
    char cache[PATH_MAX];
    if (!hub_is_name(name))
        return weir_fail(error, WEIR_INVALID,
                         "\"%s\" is not a model's name; write OWNER/NAME, as in "
                         "microsoft/resnet-50",
                         name);
    weir_status status = locate_cache(cache, error);
    if (status == WEIR_OK && !hub_path(folder, "%s/%s", cache, name))
        return weir_fail(error, WEIR_FATAL, "XDG_CACHE_HOME is too long; set a shorter one");
    return status;
}

static bool has_file(const char *folder, const char *name)
{
    char path[PATH_MAX];
    struct stat status;
    return hub_path(path, "%s/%s", folder, name) && stat(path, &status) == 0 &&
           S_ISREG(status.st_mode);
}

/* A folder gets its name only when it is complete, so its weights stand for all of it. */
static const char *format_of(const char *folder)
{
    if (has_file(folder, HUB_ONNX))
        return "onnx";
    return has_file(folder, HUB_SAFETENSORS) ? "safetensors" : NULL;
}

char *hub_find(const char *name)
{
    char folder[PATH_MAX];
    weir_error error;
    return hub_locate(name, folder, &error) == WEIR_OK && format_of(folder) ? strdup(folder) : NULL;
}

void hub_read_revision(const char *folder, char revision[HUB_HASH_SIZE])
{
    char path[PATH_MAX];
    FILE *file = hub_path(path, "%s/" HUB_REVISION, folder) ? fopen(path, "re") : NULL;
    if (!file || fscanf(file, "%64[0-9a-f]", revision) != 1)
        *revision = 0;
    if (file)
        fclose(file);
}

static int64_t bytes_in(const char *folder)
{
    int64_t bytes = 0;
    struct stat status;
    DIR *listing = opendir(folder);
    if (!listing)
        return 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (*entry->d_name != '.' && fstatat(dirfd(listing), entry->d_name, &status, 0) == 0)
            bytes += status.st_size;
    closedir(listing);
    return bytes;
}

/* Passes over what is no model. False when out of memory. */
static bool add_model(weir_value *models, const char *name, const char *folder)
{
    const char *format = hub_is_name(name) ? format_of(folder) : NULL;
    if (!format)
        return true;
    char revision[HUB_HASH_SIZE];
    hub_read_revision(folder, revision);
    weir_value *model = weir_record();
    bool filled = model && weir_record_set(model, "name", weir_text(name)) &&
                  weir_record_set(model, "format", weir_text(format)) &&
                  weir_record_set(model, "bytes", weir_int(bytes_in(folder))) &&
                  weir_record_set(model, "revision", weir_text(revision)) &&
                  weir_record_set(model, "folder", weir_text(folder));
    if (filled)
        return weir_list_add(models, model);
    weir_value_free(model);
    return false;
}

static int is_visible(const struct dirent *entry)
{
    return *entry->d_name != '.';
}

static int in_byte_order(const struct dirent **first, const struct dirent **second)
{
    return strcmp((*first)->d_name, (*second)->d_name);
}

/* `folder` is the cache or an owner's folder. Models' names begin at `name_start` in a path. */
static weir_status add_models(weir_value *models, const char *folder, size_t name_start,
                              weir_error *error)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, in_byte_order);
    if (count < 0)
        return errno == ENOENT || errno == ENOTDIR
                   ? WEIR_OK
                   : weir_fail(error, WEIR_FATAL, "%s: cannot list it: %m", folder);
    weir_status status = WEIR_OK;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        if (status == WEIR_OK && hub_path(path, "%s/%s", folder, entries[i]->d_name)) {
            if (strlen(folder) < name_start)
                status = add_models(models, path, name_start, error);
            else if (!add_model(models, path + name_start, path))
                status = weir_no_memory(error);
        }
        free(entries[i]);
    }
    free(entries);
    return status;
}

weir_status hub_list(weir_value **models, weir_error *error)
{
    char cache[PATH_MAX];
    if (!(*models = weir_list()))
        return weir_no_memory(error);
    weir_status status = locate_cache(cache, error);
    if (status == WEIR_OK)
        status = add_models(*models, cache, strlen(cache) + 1, error);
    if (status != WEIR_OK) {
        weir_value_free(*models);
        *models = NULL;
    }
    return status;
}
