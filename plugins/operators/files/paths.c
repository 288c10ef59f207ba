/* Paths as text, and what the file system says of them. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "paths.h"

void path_add(path *path, const char *text, size_t length)
{
    path->too_long |= path->length + length >= sizeof path->text;
    if (!path->too_long) {
        memcpy(path->text + path->length, text, length);
        path_cut(path, path->length + length);
    }
}

void path_cut(path *path, size_t length)
{
    path->length = length;
    path->text[length] = '\0';
}

void path_clear(path *path)
{
    path->too_long = false;
    path_cut(path, 0);
}

static void join_part(path *path, const char *name, size_t length)
{
    if (length && path->length && path->text[path->length - 1] != '/')
        path_add(path, "/", 1);
    path_add(path, name, length);
}

void path_join(path *path, const char *name)
{
    join_part(path, name, strlen(name));
}

void path_to_parent(path *path)
{
    size_t length = (size_t)(base_name(path->text) - path->text);
    path_cut(path, length > 1 ? length - 1 : length);
}

void path_resolve(path *path, const char *names)
{
    for (size_t length; *names; names += length + (names[length] == '/')) {
        length = strcspn(names, "/");
        if (length == 2 && strncmp(names, "..", 2) == 0)
            path_to_parent(path);
        else if (length != 1 || *names != '.')
            join_part(path, names, length);
    }
}

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *extension_of(const char *path)
{
    const char *name = base_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot + 1 : name + strlen(name);
}

size_t stem_length(const char *path)
{
    const char *extension = extension_of(path);
    return (size_t)(extension - path) - (*extension != 0);
}

bool is_within(const char *inner, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(inner, folder, length) == 0 &&
           (length == 1 || inner[length] == '/' || !inner[length]);
}

bool exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool make_folder(const char *name)
{
    path partial = {0};
    for (size_t length; *name; name += length) {
        length = strspn(name, "/");
        length += strcspn(name + length, "/");
        path_add(&partial, name, length);
        errno = ENAMETOOLONG;
        if (partial.too_long ||
            (mkdir(partial.text, 0777) != 0 && errno != EEXIST && !is_folder(partial.text)))
            return false;
    }
    errno = ENOTDIR;
    return !partial.length || is_folder(partial.text);
}

weir_status make_output_folder(const char *folder, weir_error *error)
{
    if (make_folder(folder) && access(folder, W_OK | X_OK) == 0)
        return WEIR_OK;
    return weir_fail(error, WEIR_FATAL, "cannot write to the folder %s: %m", folder);
}

bool rename_to_new(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return true;
    if (errno != EINVAL && errno != ENOSYS)
        return false;
    if (!exists(to))
        return rename(from, to) == 0;
    errno = EEXIST;
    return false;
}

path folder_of(const char *name)
{
    path folder = {0};
    path_join(&folder, name);
    path_to_parent(&folder);
    path_add(&folder, ".", !folder.length);
    return folder;
}

const char *name_below(const char *name, const char *folder)
{
    name += folder ? strlen(folder) : 0;
    return name + strspn(name, "/");
}

path relative_to_output(const weir_stage *stage, const char *name)
{
    const char *output = weir_stage_request(stage)->output;
    bool beside = output && strncmp(name, output, strlen(output)) != 0;
    path relative = {0};
    path_join(&relative, beside ? ".." : "");
    path_join(&relative, beside ? base_name(name) : name_below(name, output));
    return relative;
}

path in_output(const weir_stage *stage, const char *relative)
{
    path name = {0};
    path_join(&name, weir_stage_request(stage)->output);
    path_resolve(&name, relative);
    return name;
}

static path numbered(const char *name, unsigned long number)
{
    size_t stem = stem_length(name);
    char suffix[32];
    path made = {0};
    path_add(&made, name, stem);
    path_add(&made, suffix, number ? (size_t)snprintf(suffix, sizeof suffix, "-%lu", number) : 0);
    path_add(&made, name + stem, strlen(name + stem));
    return made.too_long ? (path){0} : made;
}

/* A camera may use one name a million times, so a long row of them is searched by halves. */
path free_name(const char *name, bool (*is_taken)(const void *user, const char *name),
               const void *user)
{
    unsigned long taken = 0, open = 0;
    for (; is_taken(user, numbered(name, open).text); open += open < 32 ? 1 : open)
        taken = open;
    while (open - taken > 1) {
        unsigned long middle = taken + (open - taken) / 2;
        *(is_taken(user, numbered(name, middle).text) ? &taken : &open) = middle;
    }
    return numbered(name, open);
}

bool is_listed(const char *list, const char *extension)
{
    for (const char *at = list; *at; at += *at == ',') {
        size_t length = strcspn(at, ",");
        if (strncasecmp(at, extension, length) == 0 && !extension[length])
            return true;
        at += length;
    }
    return false;
}
