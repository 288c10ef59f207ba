/* Moving a finished input out of the way. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "draft.h"
#include "load.h"
#include "reader.h"

/* A lease is refused while anyone has the file open for writing. Where none can be had at all, the
 * answer is no. */
static bool is_being_written(int file)
{
    fcntl(file, F_SETSIG, SIGURG); /* which, unlike SIGIO, does no harm if the lease is broken */
    if (fcntl(file, F_SETLEASE, F_RDLCK) != 0)
        return errno == EAGAIN;
    fcntl(file, F_SETLEASE, F_UNLCK);
    return false;
}

static bool is_taken(const void *unused, const char *name)
{
    (void)unused;
    return exists(name);
}

static bool rename_to_free(const char *from, const char *to)
{
    while (!rename_to_new(from, free_name(to, is_taken, NULL).text))
        if (errno != EEXIST)
            return false;
    return true;
}

static bool copy_whole(int from, int to)
{
    struct stat status;
    ssize_t count;
    while ((count = sendfile(to, from, NULL, 1 << 30)) > 0)
        continue;
    if (count != 0 || fstat(from, &status) != 0)
        return false;
    /* Not every file system has these two. */
    fchmod(to, status.st_mode & 0777);
    futimens(to, (struct timespec[]){status.st_atim, status.st_mtim});
    return fsync(to) == 0;
}

static bool sync_folder_of(const char *name)
{
    int folder = open(folder_of(name).text, O_DIRECTORY | O_CLOEXEC);
    bool synced = folder >= 0 && (fsync(folder) == 0 || errno == EINVAL);
    if (folder >= 0)
        close(folder);
    return synced;
}

/* To another file system: the original goes only once the copy is durable. */
static bool carry_over(const weir_stage *stage, const weir_item *item, int from, const char *to)
{
    weir_error unused;
    draft *copy = NULL;
    int file;
    draft_open(stage, to, &copy, &file, &unused);
    if (!copy)
        return false;
    bool moved = copy_whole(from, file) && rename_to_free(copy->temporary, to) &&
                 sync_folder_of(to) && (!is_as_stamped(item) || unlink(weir_item_path(item)) == 0);
    int cause = errno;
    close(file);
    draft_discard(copy);
    errno = cause;
    return moved;
}

weir_status dispose_of(const weir_stage *stage, const weir_item *item, const char *folder)
{
    const char *from = weir_item_path(item);
    if (!is_as_stamped(item) || is_folder(from))
        return WEIR_DROPPED;
    weir_error unused;
    struct stat status = {0}; /* which stays so if the file has just gone */
    int file = open_regular(from, &status, &unused);
    path below = {0}, to = {0};
    path_resolve(&below, weir_item_key(item));
    path_join(&to, folder);
    path_join(&to, below.text);
    bool stays = !S_ISREG(status.st_mode) || (file >= 0 && is_being_written(file));
    errno = ENAMETOOLONG;
    bool moved = !stays && !to.too_long && make_folder(folder_of(to.text).text) &&
                 (rename_to_free(from, to.text) ||
                  (errno == EXDEV && file >= 0 && carry_over(stage, item, file, to.text)));
    if (!moved && !stays)
        weir_stage_warn(stage, "cannot move %s to %s: %m", from, folder);
    if (file >= 0)
        close(file);
    return moved ? WEIR_OK : WEIR_DROPPED;
}
