/* What stands in for pulling in a build without libcurl. */
#include "cache.h"

weir_status hub_pull(const char *name, const hub_watcher *watcher, char **folder, weir_error *error)
{
    (void)watcher;
    if ((*folder = hub_find(name)))
        return WEIR_OK;
    return weir_fail(error, WEIR_FATAL,
                     "%s: this Weir was built without libcurl, so it cannot pull models; run "
                     "tools/install-deps and build it again, or " HUB_WAY_OUT,
                     name);
}
