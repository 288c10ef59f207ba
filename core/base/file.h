/* Small files of the engine's own. Failures leave their cause in errno. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <sys/types.h>

#include <weir/types.h>

/* The whole file with a zero byte after it, or NULL; EFBIG beyond `limit` bytes. */
char *read_file(const char *path, size_t limit, size_t *size);
/* Writes two pieces and renames, so that other processes see the whole file or none. */
bool replace_file(const char *path, const void *body, size_t size, const void *end,
                  size_t end_size);
/* Makes a folder and its missing parents. */
bool make_folders(const char *path, mode_t mode);
/* A new string: all of `path` before its last slash. */
char *folder_of(const char *path);

#endif
