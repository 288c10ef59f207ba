/* Getting a file's bytes. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <weir/codec.h>

#include "listing.h"
#include "load.h"

static const size_t large_file = 4 << 20;

/* As many of `size` bytes as there are, or -1. */
static ssize_t read_fully(int file, uint8_t *to, size_t size)
{
    size_t done = 0;
    while (done < size) {
        ssize_t count = read(file, to + done, size - done);
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR)
            return -1;
        done += count > 0 ? (size_t)count : 0;
    }
    return (ssize_t)done;
}

/* A folder gets here only because the walk could not list it; this finds out why. */
static void explain_irregular(const char *path, const struct stat *status, weir_error *error)
{
    listing names = {0};
    if (!S_ISDIR(status->st_mode))
        weir_fail(error, WEIR_FAILED, "not a regular file");
    else if (listing_read(&names, path))
        weir_fail(error, WEIR_FAILED, "the folder changed, or has paths in it that are too long");
    else
        weir_fail(error, WEIR_FAILED, "cannot list the folder: %m");
    listing_free(&names);
}

/* O_NONBLOCK is for a pipe, which a file may also become in the meantime. */
static int open_now(const char *path, weir_error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0)
        weir_fail(error, WEIR_FAILED, "cannot be read: %m");
    return file;
}

int open_regular(const char *path, struct stat *status, weir_error *error)
{
    if (stat(path, status) != 0)
        weir_fail(error, WEIR_FAILED, "cannot be read: %m");
    else if (!S_ISREG(status->st_mode))
        explain_irregular(path, status, error);
    else
        return open_now(path, error);
    return -1;
}

bool is_pipe(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
}

int open_stream(const char *path, weir_error *error)
{
    struct stat status;
    return is_pipe(path) ? open_now(path, error) : open_regular(path, &status, error);
}

weir_status load_bytes(int file, size_t size, weir_item *item, weir_error *error)
{
    if (size > LARGEST_FILE)
        return weir_fail(error, WEIR_FAILED, "the file is larger than 4 GiB");
    weir_shape shape = weir_bytes_shape(size);
    uint8_t *data = weir_item_allocate(item, &shape, error);
    if (!data)
        return error->status;
    ssize_t count = read_fully(file, data, size);
    if (count < 0)
        return weir_fail(error, WEIR_FAILED, "cannot be read: %m");
    if ((size_t)count < size)
        return weir_fail(error, WEIR_FAILED, "the file shrank while it was being read");
    return WEIR_OK;
}

bool is_as_stamped(const weir_item *item)
{
    struct stat status;
    const weir_stamp *stamp = weir_item_attachment(item, WEIR_STAMP, NULL);
    return stamp && stat(weir_item_path(item), &status) == 0 &&
           same_stamp(*stamp, stamp_from(&status));
}

weir_status load_file(const weir_stage *stage, weir_item *item, weir_error *error)
{
    struct stat status;
    int file = open_regular(weir_item_path(item), &status, error);
    if (file < 0)
        return WEIR_FAILED;
    size_t size = (size_t)status.st_size;
    uint8_t start[TELLING_SIZE];
    if (size > large_file && pread(file, start, sizeof start, 0) == sizeof start &&
        !weir_format_of(weir_stage_engine(stage), start, sizeof start))
        size = sizeof start;
    weir_status result = load_bytes(file, size, item, error);
    close(file);
    return result;
}

size_t load_start(const char *path, void *start, size_t size)
{
    weir_error ignored;
    struct stat status;
    int file = open_regular(path, &status, &ignored);
    if (file < 0)
        return 0;
    ssize_t count = read_fully(file, start, size);
    close(file);
    return count > 0 ? (size_t)count : 0;
}
