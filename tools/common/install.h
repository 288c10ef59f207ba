/* Finding the parts of the install from where libweir lies, so that it can be moved. */
#ifndef COMMON_INSTALL_H
#define COMMON_INSTALL_H

#include <limits.h>

#include <weir/weir.h>

/* Where this Weir is now, which need not be where it was installed. */
typedef struct install {
    char prefix[PATH_MAX], libdir[PATH_MAX], templates[PATH_MAX], embed_kernel[PATH_MAX];
} install;

weir_status find_install(install *found, weir_error *error);

/* `part` below the prefix where libweir now lies, so that an install can be moved; or else
 * `otherwise`. The result is that or `found`. */
const char *find_installed(const char *part, const char *otherwise, char found[PATH_MAX]);

#endif
