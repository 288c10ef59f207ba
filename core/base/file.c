/* Small files of the engine's own. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

char *read_file(const char *path, size_t limit, size_t *size)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return NULL;
    text content = {0};
    char piece[16384];
    size_t count;
    while (content.length <= limit && !content.failed &&
           (count = fread(piece, 1, sizeof piece, file)) > 0)
        text_add_bytes(&content, piece, count);
    int cause = ferror(file) ? errno : content.length > limit ? EFBIG : 0;
    fclose(file);
    *size = content.length;
    content.failed |= cause != 0;
    char *data = text_finish(&content);
    errno = cause ? cause : ENOMEM;
    return data;
}

char *folder_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return !slash ? strdup(".") : strndup(path, slash == path ? 1 : (size_t)(slash - path));
}

bool replace_file(const char *path, const void *body, size_t size, const void *end, size_t end_size)
{
    char *temporary = format_string("%s.XXXXXX", path);
    int file = temporary ? mkostemp(temporary, O_CLOEXEC) : -1;
    bool stored = false;
    if (file >= 0) {
        errno = ENOSPC; /* a short write sets none */
        stored = write(file, body, size) == (ssize_t)size &&
                 write(file, end, end_size) == (ssize_t)end_size;
        stored = close(file) == 0 && stored && rename(temporary, path) == 0;
        int cause = errno;
        if (!stored)
            unlink(temporary);
        errno = cause;
    }
    free(temporary);
    return stored;
}

bool make_folders(const char *path, mode_t mode)
{
    if (mkdir(path, mode) == 0 || errno == EEXIST)
        return true;
    if (errno != ENOENT)
        return false;
    char *parent = folder_of(path);
    bool made = parent && strcmp(parent, path) != 0 && make_folders(parent, mode);
    free(parent);
    return made && (mkdir(path, mode) == 0 || errno == EEXIST);
}
