/* Paths as text, and what the file system says of them. */
#include <errno.h>
#include <string.h>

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

bool is_within(const char *inner, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(inner, folder, length) == 0 &&
           (length == 1 || inner[length] == '/' || !inner[length]);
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
