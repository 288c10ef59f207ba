/* Finding the parts of the install from where libweir lies, so that it can be moved. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "install.h"

static bool exists_in(const char *folder, const char *part, char *path)
{
    return snprintf(path, PATH_MAX, "%s/%s", folder, part) < PATH_MAX && access(path, F_OK) == 0;
}

static bool go_up(char *path)
{
    char *slash = strrchr(path, '/');
    if (slash)
        *slash = '\0';
    return slash;
}

static bool find_libdir(char libdir[PATH_MAX])
{
    Dl_info info;
    return dladdr(weir_version(), &info) && realpath(info.dli_fname, libdir) && go_up(libdir);
}

const char *find_installed(const char *part, const char *otherwise, char found[PATH_MAX])
{
    char prefix[PATH_MAX];
    return find_libdir(prefix) && go_up(prefix) && exists_in(prefix, part, found) ? found
                                                                                  : otherwise;
}

weir_status find_install(install *found, weir_error *error)
{
    if (!find_libdir(found->libdir))
        return weir_fail(error, WEIR_FATAL, "cannot tell where Weir is installed");

    /* The library may lie deeper than in lib, as in lib/x86_64-linux-gnu. */
    char header[PATH_MAX];
    memcpy(found->prefix, found->libdir, sizeof found->prefix);
    while (!exists_in(found->prefix, "include/weir/operator.h", header))
        if (!go_up(found->prefix))
            return weir_fail(error, WEIR_FATAL, "Weir's headers are not installed beside %s",
                             found->libdir);
    if (!exists_in(found->prefix, "share/weir/templates", found->templates))
        snprintf(found->templates, PATH_MAX, "%s/weir/templates", WEIR_DATADIR);
    if (!exists_in(found->prefix, "libexec/weir/embed-kernel", found->embed_kernel))
        snprintf(found->embed_kernel, PATH_MAX, "%s/weir/embed-kernel", WEIR_LIBEXECDIR);
    return WEIR_OK;
}
