/* The files and folders that the programs make for themselves. */
#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"

weir_status save_whole(const char *path, void (*print)(FILE *file, const void *what),
                       const void *what, weir_error *error)
{
    char *draft;
    if (asprintf(&draft, "%s.%d.tmp", path, (int)getpid()) < 0)
        return weir_no_memory(error);
    FILE *file = fopen(draft, "wxe");
    bool saved = false;
    if (file) {
        print(file, what);
        bool written = !ferror(file);
        saved = fclose(file) == 0 && written && rename(draft, path) == 0;
    }
    weir_status status =
        saved ? WEIR_OK : weir_fail(error, WEIR_FATAL, "cannot write %s: %m", path);
    if (file && !saved)
        unlink(draft);
    free(draft);
    return status;
}

weir_status make_parents(const char *path, weir_error *error)
{
    char *folder = strdup(path);
    if (!folder)
        return weir_no_memory(error);
    weir_status status = WEIR_OK;
    for (char *slash = folder; status == WEIR_OK && *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(folder, 0777) != 0 && errno != EEXIST)
            status = weir_fail(error, WEIR_FATAL, "cannot make the folder %s: %m", folder);
        *slash = '/';
    }
    free(folder);
    return status;
}

weir_status make_scratch(const char *parent, const char *stem, char folder[PATH_MAX],
                         weir_error *error)
{
    const char *temporary = getenv("TMPDIR");
    const char *place = parent ? parent : temporary && *temporary ? temporary : "/tmp";
    bool fits = snprintf(folder, PATH_MAX, "%s/%s-XXXXXX", place, stem) < PATH_MAX;
    errno = ENAMETOOLONG;
    if (fits && mkdtemp(folder))
        return WEIR_OK;
    return weir_fail(error, WEIR_FATAL, "cannot make a folder in %s: %m%s", place,
                     parent ? "" : "; set TMPDIR");
}

double remove_folder(const char *path)
{
    double bytes = 0;
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_F)
            bytes += (double)entry->fts_statp->st_size;
        if (entry->fts_info != FTS_D) /* a folder comes again after its files */
            remove(entry->fts_path);
    }
    if (walk)
        fts_close(walk);
    return bytes;
}
