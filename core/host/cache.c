/* Program binaries on disk: a file is a binary followed by the hash of its key and itself. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "host/cache.h"
#include "host/engine.h"

enum {
    CACHE_LIMIT = 512 << 20 /* bytes */
};

char *cache_folder(const char *name)
{
    const char *base = secure_getenv("XDG_CACHE_HOME");
    if (base && *base == '/')
        return format_string("%s/weir/%s", base, name);
    base = secure_getenv("HOME");
    return base && *base ? format_string("%s/.cache/weir/%s", base, name) : NULL;
}

static char *cache_path(const char *folder, hash key)
{
    return format_string("%s/%016" PRIx64 "%016" PRIx64, folder, key.high, key.low);
}

/* A binary is code that will run, so it counts only where nobody else could have put it. */
static bool is_private(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    errno = EPERM;
    return status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
}

cache_result cache_load(const weir_engine *engine, hash key, void **binary, size_t *size)
{
    char *folder = cache_folder("programs");
    char *path = folder && is_private(folder) ? cache_path(folder, key) : NULL;
    char *content = path && is_private(path) ? read_file(path, 1024 * MEBIBYTE, size) : NULL;
    cache_result result = content ? CACHE_DAMAGED : CACHE_MISS;
    if (content && *size > sizeof(hash)) {
        hash stored;
        *size -= sizeof stored;
        memcpy(&stored, content + *size, sizeof stored);
        if (same_hash(stored, hash_bytes(content, *size, key)))
            result = CACHE_HIT;
    }
    if (result == CACHE_DAMAGED) {
        engine_log(engine, WEIR_WARNING, "the cached program %s is damaged; compiling it again",
                   path);
        free(content);
        content = NULL;
    }
    *binary = content;
    free(path);
    free(folder);
    return result;
}

char *cache_find(const weir_engine *engine, hash key)
{
    void *binary;
    size_t size;
    bool is_sound = cache_load(engine, key, &binary, &size) == CACHE_HIT;
    char *folder = is_sound ? cache_folder("programs") : NULL;
    char *path = folder ? cache_path(folder, key) : NULL;
    free(folder);
    free(binary);
    return path;
}

typedef struct cached_file {
    char name[48];
    time_t used;
    off_t size;
} cached_file;

static int latest_first(const void *a, const void *b)
{
    time_t first = ((const cached_file *)a)->used, second = ((const cached_file *)b)->used;
    return (first < second) - (first > second);
}

/* Beyond the limit, removes the files that were read longest ago. */
static void prune(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    cached_file *files = NULL, *added;
    size_t count = 0;
    struct stat status;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (strlen(entry->d_name) < sizeof files->name &&
            fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(status.st_mode) && (added = APPEND(files, count))) {
            *added = (cached_file){"", MAX(status.st_atime, status.st_mtime), status.st_size};
            memcpy(added->name, entry->d_name, strlen(entry->d_name));
        }
    }
    if (files)
        qsort(files, count, sizeof *files, latest_first);
    off_t total = 0;
    for (size_t i = 0; files && i < count; i++)
        if ((total += files[i].size) > CACHE_LIMIT)
            unlinkat(dirfd(listing), files[i].name, 0);
    free(files);
    closedir(listing);
}

bool cache_store(const weir_engine *engine, hash key, const void *binary, size_t size)
{
    char *folder = cache_folder("programs");
    char *path = folder ? cache_path(folder, key) : NULL;
    hash check = hash_bytes(binary, size, key);
    bool stored = path && make_folders(folder, 0700) && is_private(folder) &&
                  replace_file(path, binary, size, &check, sizeof check);
    if (path && !stored)
        engine_log(engine, WEIR_WARNING, "cannot cache programs in %s: %m; every run will compile",
                   folder);
    else if (path)
        prune(folder);
    free(path);
    free(folder);
    return stored;
}
