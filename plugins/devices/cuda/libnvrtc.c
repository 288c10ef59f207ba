/* Finding an NVRTC that suits the card and its driver. */
#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvrtc.h"

#define VARIABLE "WEIR_NVRTC"

enum {
    OLDEST_VERSION = 1108,
    MOST_ARCHITECTURES = 128,
};

typedef struct search {
    libnvrtc *library;
    int architecture, driver_major;
    char refusal[1024]; /* why the last one that was found will not do */
} search;

static bool find_functions(libnvrtc *library, void *handle)
{
    bool whole = true;
#define FIND(result, name, ...) whole &= (library->name = dlsym(handle, #name)) != NULL;
    EACH_NVRTC_FUNCTION(FIND)
    return whole;
}

static int choose_target(const libnvrtc *library, int architecture)
{
    int count = 0, known[MOST_ARCHITECTURES], target = 0;
    if (library->nvrtcGetNumSupportedArchs(&count) != NVRTC_SUCCESS || count > MOST_ARCHITECTURES ||
        library->nvrtcGetSupportedArchs(known) != NVRTC_SUCCESS)
        return 0;
    for (int i = 0; i < count; i++)
        if (known[i] <= architecture && known[i] > target)
            target = known[i];
    return target;
}

/* NULL if there is nothing against it. */
static const char *examine(const search *search, libnvrtc *library, void *handle)
{
    int major, minor;
    if (!find_functions(library, handle) ||
        library->nvrtcVersion(&major, &minor) != NVRTC_SUCCESS ||
        (library->version = 100 * major + minor) < OLDEST_VERSION)
        return "is not NVRTC 11.8 or later";
    if (major > search->driver_major)
        return "is too new for NVIDIA's driver";
    library->target = choose_target(library, search->architecture);
    return library->target ? NULL : "is too new for this card";
}

/* NVRTC loads its other half by name alone, and so may miss it where it lies beside itself. */
static void load_builtins(const libnvrtc *library)
{
    Dl_info own;
    const char *slash = dladdr(library->nvrtcVersion, &own) ? strrchr(own.dli_fname, '/') : NULL;
    if (!slash)
        return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/libnvrtc-builtins.so.%d.%d", (int)(slash - own.dli_fname),
             own.dli_fname, library->version / 100, library->version % 100);
    dlopen(path, RTLD_LAZY);
}

/* Even one that is refused stays loaded, since NVRTC leaks when it is unloaded. */
static bool try_file(search *search, const char *path)
{
    void *handle = dlopen(path, RTLD_LAZY);
    if (!handle)
        return false;
    libnvrtc found = {0};
    const char *objection = examine(search, &found, handle);
    if (objection) {
        snprintf(search->refusal, sizeof search->refusal, "%.900s %s", path, objection);
        return false;
    }
    load_builtins(&found);
    *search->library = found;
    return true;
}

/* Later names are later versions, and go first. */
static bool try_matches(search *search, const char *pattern)
{
    glob_t matches;
    bool taken = false;
    if (glob(pattern, 0, NULL, &matches) == 0)
        for (size_t i = matches.gl_pathc; i-- && !taken;)
            taken = try_file(search, matches.gl_pathv[i]);
    globfree(&matches);
    return taken;
}

/* What follows the major version in the library's name. */
static const char *name_ending(int major)
{
    return major == 11 ? ".2" : "";
}

/* Both parts are patterns. An empty folder leaves it to the dynamic linker. */
static bool try_folder(search *search, const char *folder, const char *below)
{
    for (int major = search->driver_major; major >= OLDEST_VERSION / 100; major--) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%slibnvrtc.so.%d%s", folder, below, major,
                 name_ending(major));
        if (*folder ? try_matches(search, path) : try_file(search, path))
            return true;
    }
    return false;
}

static bool try_variable(search *search, const char *variable, const char *below)
{
    const char *folder = getenv(variable);
    char pattern[PATH_MAX / 2];
    size_t length = 0;
    for (; folder && *folder; folder++) {
        if (length + 2 >= sizeof pattern)
            return false;
        if (strchr("\\*?[", *folder))
            pattern[length++] = '\\';
        pattern[length++] = *folder;
    }
    pattern[length] = '\0';
    return length && try_folder(search, pattern, below);
}

static bool try_usual_places(search *search)
{
    return try_folder(search, "", "") || try_variable(search, "CUDA_HOME", "/lib64/") ||
           try_variable(search, "CUDA_PATH", "/lib64/") ||
           try_folder(search, "/usr/local/cuda*", "/lib64/") ||
           try_folder(search, "/opt/cuda", "/lib64/") ||
           try_folder(search, "/usr/lib/wsl", "/lib/") ||
           try_variable(search, "CONDA_PREFIX", "/lib/") ||
           try_variable(search, "VIRTUAL_ENV", "/lib/python3*/site-packages/nvidia/*/lib/");
}

weir_status nvrtc_load(libnvrtc *library, int architecture, int driver_major, weir_error *error)
{
    search search = {library, architecture, driver_major, ""};
    const char *named = getenv(VARIABLE);
    if (named && *named) {
        if (try_file(&search, named))
            return WEIR_OK;
        return weir_fail(error, WEIR_FATAL, VARIABLE ": %s",
                         *search.refusal ? search.refusal : dlerror());
    }
    if (try_usual_places(&search))
        return WEIR_OK;
    /* CUDA 13 has dropped the cards before Turing. */
    int major = architecture < 75 && driver_major > 12 ? 12 : driver_major;
    int minor = major == OLDEST_VERSION / 100 ? OLDEST_VERSION % 100 : 0;
    return weir_fail(error, WEIR_FATAL,
                     "compiling needs NVRTC, and %s; install cuda-nvrtc-%d-%d from NVIDIA's "
                     "repository, or set " VARIABLE " to the path of a libnvrtc.so.%d%s",
                     *search.refusal ? search.refusal : "none is found", major, minor, major,
                     name_ending(major));
}
