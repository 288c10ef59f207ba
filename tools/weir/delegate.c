/* Handing a command over to a program of its own, so that no other command loads its libraries. */
#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command.h"

weir_status delegate(char **argv, weir_error *error)
{
    /* Like plugins, it is found from where libweir lies, so an install can be moved. */
    Dl_info info;
    char library[PATH_MAX], path[2 * PATH_MAX] = "";
    if (dladdr(weir_version(), &info) && realpath(info.dli_fname, library)) {
        *strrchr(library, '/') = 0;
        snprintf(path, sizeof path, "%s/../libexec/weir/weir-%s", library, argv[0]);
    }
    if (access(path, F_OK) != 0)
        snprintf(path, sizeof path, "%s/weir/weir-%s", WEIR_LIBEXECDIR, argv[0]);
    argv[0] = path;
    execv(path, argv);
    return weir_fail(error, WEIR_FATAL, "cannot run %s: %m; install Weir again", path);
}
