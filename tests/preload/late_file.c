/* Preloaded, this holds up whoever opens the file LATE_FILE, as a slow disk may. */
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DELAY = 1, /* seconds */
};

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    const char *late = getenv("LATE_FILE");
    if (late && strcmp(basename(path), late) == 0)
        sleep(DELAY);
    return openat(AT_FDCWD, path, flags, mode);
}
