/* Paths as text, and what the file system says of them. */
#ifndef FILES_PATHS_H
#define FILES_PATHS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

/* Starts zeroed. What does not fit sets `too_long`, which sticks. */
typedef struct path {
    char text[PATH_MAX];
    size_t length;
    bool too_long;
} path;

void path_add(path *path, const char *text, size_t length);
/* Adds a name, after a slash if one is needed. An empty name adds nothing. */
void path_join(path *path, const char *name);
void path_cut(path *path, size_t length);
/* Adds the components of `names`, with "." and ".." resolved as text. */
void path_resolve(path *path, const char *names);
/* Drops the last component. */
void path_to_parent(path *path);

const char *base_name(const char *path);
/* After the last dot of the base name; the end of the string if there is none. */
const char *extension_of(const char *path);
/* Whether `inner` is `folder` or lies below it. Both are absolute and resolved. */
bool is_within(const char *inner, const char *folder);

bool is_folder(const char *path);
bool same_file(const struct stat *a, const struct stat *b);
/* With its missing parents. A failure leaves its cause in errno. */
bool make_folder(const char *path);

#endif
