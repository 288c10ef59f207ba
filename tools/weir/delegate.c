/* Handing a command over to a program of its own, so that no other command loads its libraries. */
#include <unistd.h>

#include "../common/install.h"
#include "command.h"

weir_status delegate(char **argv, weir_error *error)
{
    char part[64], configured[PATH_MAX], found[PATH_MAX];
    snprintf(part, sizeof part, "libexec/weir/weir-%s", argv[0]);
    snprintf(configured, sizeof configured, "%s/weir/weir-%s", WEIR_LIBEXECDIR, argv[0]);
    const char *path = find_installed(part, configured, found);
    argv[0] = (char *)path;
    execv(path, argv);
    return weir_fail(error, WEIR_FATAL, "cannot run %s: %m; install Weir again", path);
}
