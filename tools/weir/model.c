/* weir model: handing over to a program of its own, so that no other command loads libcurl. */
#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command.h"

#define PROGRAM "/weir/weir-model"

weir_status exec_model(char **argv, weir_error *error)
{
    /* Like plugins, it is found from where libweir lies, so an install can be moved. */
    Dl_info info;
    char library[PATH_MAX], path[PATH_MAX + sizeof "/../libexec" PROGRAM] = "";
    if (dladdr(weir_version(), &info) && realpath(info.dli_fname, library)) {
        *strrchr(library, '/') = 0;
        snprintf(path, sizeof path, "%s/../libexec" PROGRAM, library);
    }
    const char *program = access(path, F_OK) == 0 ? path : WEIR_LIBEXECDIR PROGRAM;
    argv[0] = (char *)program;
    execv(program, argv);
    return weir_fail(error, WEIR_FATAL, "cannot run %s: %m; install Weir again", program);
}
