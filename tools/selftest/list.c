/* Which checks there are, and which of them were asked for. */
#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "../common/install.h"
#include "bench.h"

/* Each needs little beyond those before it, so the first to fail is the one to mend. */
static const check driver_checks[] = {
    {"driver/description", check_description},
    {"driver/memory", check_memory},
    {"driver/offsets", check_offsets},
    {"driver/pinning", check_pinning},
    {"driver/peer-copies", check_peer_copies},
    {"driver/native-handles", check_native_handles},
    {"driver/order", check_order},
    {"driver/zero-copy", check_zero_copy},
    {"driver/queues", check_queues},
    {"driver/threads", check_threads},
    {"driver/events", check_events},
    {"driver/arguments", check_arguments},
    {"driver/grids", check_grids},
    {"driver/local-memory", check_local_memory},
    {"driver/barriers", check_barriers},
    {"driver/atomics", check_atomics},
    {"driver/arithmetic", check_arithmetic},
    {"driver/build-errors", check_build_errors},
    {"driver/saved-programs", check_saved_programs},
    {"driver/refusals", check_refusals},
};

enum {
    DRIVER_CHECKS = sizeof driver_checks / sizeof *driver_checks
};

static char *installed_cases(void)
{
    char found[PATH_MAX];
    return strdup(find_installed("share/weir/selftest", WEIR_DATADIR "/weir/selftest", found));
}

static int is_case(const struct dirent *entry)
{
    return fnmatch("*.ini", entry->d_name, FNM_PERIOD) == 0;
}

static weir_status list_all(check_list *list, weir_error *error)
{
    struct dirent **entries;
    int count = scandir(list->folder, &entries, is_case, alphasort);
    if (count < 0)
        return weir_fail(error, WEIR_INVALID, "cannot read the cases in %s: %m", list->folder);
    if ((list->checks = calloc(DRIVER_CHECKS + (size_t)count, sizeof *list->checks))) {
        memcpy(list->checks, driver_checks, sizeof driver_checks);
        list->count = DRIVER_CHECKS;
    }
    for (int i = 0; i < count; i++) {
        const char *file = entries[i]->d_name;
        if (list->checks)
            snprintf(list->checks[list->count++].name, sizeof list->checks->name, "kernel/%.*s",
                     (int)(strlen(file) - strlen(".ini")), file);
        free(entries[i]);
    }
    free(entries);
    return list->checks ? WEIR_OK : weir_no_memory(error);
}

/* By its whole name, its own part of that, or its group. */
static bool matches(const check *check, const char *pattern)
{
    return fnmatch(pattern, check->name, FNM_LEADING_DIR) == 0 ||
           fnmatch(pattern, strchr(check->name, '/') + 1, 0) == 0;
}

static weir_status choose(check_list *list, char *const *patterns, size_t count, weir_error *error)
{
    for (size_t p = 0; p < count; p++) {
        bool known = false;
        for (size_t i = 0; i < list->count; i++)
            known |= matches(&list->checks[i], patterns[p]);
        if (!known)
            return weir_fail(error, WEIR_INVALID,
                             "no check matches \"%s\"; see weir selftest --list", patterns[p]);
    }
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        bool wanted = !count;
        for (size_t p = 0; p < count; p++)
            wanted |= matches(&list->checks[i], patterns[p]);
        if (wanted)
            list->checks[kept++] = list->checks[i];
    }
    list->count = kept;
    return WEIR_OK;
}

weir_status list_checks(const char *folder, char *const *patterns, size_t pattern_count,
                        check_list *list, weir_error *error)
{
    *list = (check_list){.folder = folder ? strdup(folder) : installed_cases()};
    weir_status status = list->folder ? list_all(list, error) : weir_no_memory(error);
    return status == WEIR_OK ? choose(list, patterns, pattern_count, error) : status;
}

void free_checks(check_list *list)
{
    free(list->checks);
    free(list->folder);
}
