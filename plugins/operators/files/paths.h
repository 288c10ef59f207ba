/* Paths as text, and what the file system says of them. */
#ifndef FILES_PATHS_H
#define FILES_PATHS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

#include <weir/stream.h>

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
/* Also starts one that is not zeroed. */
void path_clear(path *path);
/* Adds the components of `names`, with "." and ".." resolved as text. */
void path_resolve(path *path, const char *names);
/* Drops the last component. */
void path_to_parent(path *path);

const char *base_name(const char *path);
/* After the last dot of the base name; the end of the string if there is none. */
const char *extension_of(const char *path);
/* Of all that comes before the extension and its dot. */
size_t stem_length(const char *path);
/* In a list with commas, whatever its case. */
bool is_listed(const char *list, const char *extension);
/* Whether `inner` is `folder` or lies below it. Both are absolute and resolved. */
bool is_within(const char *inner, const char *folder);

/* Also true of a link that leads nowhere. */
bool exists(const char *path);
bool is_folder(const char *path);
bool same_file(const struct stat *a, const struct stat *b);
/* With its missing parents. A failure leaves its cause in errno. */
bool make_folder(const char *path);
/* Also checks that it can be written to. A failure is fatal. */
weir_status make_output_folder(const char *folder, weir_error *error);
/* Fails with EEXIST rather than replace, also on a file system that cannot do both at once. */
bool rename_to_new(const char *from, const char *to);

static inline weir_stamp stamp_from(const struct stat *status)
{
    return (weir_stamp){(uint64_t)status->st_size,
                        (int64_t)((uint64_t)status->st_mtim.tv_sec * 1000000000 +
                                  (uint64_t)status->st_mtim.tv_nsec)};
}

static inline bool same_stamp(weir_stamp a, weir_stamp b)
{
    return a.size == b.size && a.modified == b.modified;
}

/* The folder that holds it: "." for a bare name. */
path folder_of(const char *name);
/* What follows the folder in a name that was made by joining to it. */
const char *name_below(const char *name, const char *folder);
/* An output's name as the journal keeps it, from OUT on; and back. Where OUT is a file, a numbered
 * output lies beside it. */
path relative_to_output(const weir_stage *stage, const char *name);
path in_output(const weir_stage *stage, const char *relative);
/* photo.jpg, then photo-1.jpg, photo-2.jpg: one that is not taken. Empty if that is too long. */
path free_name(const char *name, bool (*is_taken)(const void *user, const char *name),
               const void *user);

#endif
