/* The hidden folder in which a model is gathered, and the rename that makes it appear whole. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "pull.h"

weir_status hub_cannot_write(hub_job *job, const char *path)
{
    return weir_fail(job->error, WEIR_FATAL,
                     "cannot write to %s: %m; set XDG_CACHE_HOME to a writable folder with room",
                     path);
}

/* OWNER/.NAME.ENDING, which is no model's name. */
static bool hidden_path(const hub_job *job, const char *ending, char path[PATH_MAX])
{
    const char *slash = strrchr(job->folder, '/');
    return hub_path(path, "%.*s/.%s.%s", (int)(slash - job->folder), job->folder, slash + 1,
                    ending);
}

static bool make_parents(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        bool present = mkdir(path, 0700) == 0 || errno == EEXIST;
        *slash = '/';
        if (!present)
            return false;
    }
    return true;
}

/* The lock dies with its process. Its file stays, since a waiter may already have it open. */
weir_status hub_lock(hub_job *job)
{
    char path[PATH_MAX];
    if (!hidden_path(job, "lock", path) || !make_parents(path) ||
        (job->lock = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666)) < 0)
        return hub_cannot_write(job, job->folder);
    while (flock(job->lock, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK)
            return hub_cannot_write(job, path);
        if (!hub_report(job, NULL, 0))
            return hub_explain(job, CURLE_ABORTED_BY_CALLBACK);
        nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    }
    return WEIR_OK;
}

static bool remove_files(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return errno == ENOENT;
    int failure = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (unlinkat(dirfd(listing), entry->d_name, 0) != 0 && errno != EISDIR)
            failure = errno;
    closedir(listing);
    errno = failure;
    return !failure;
}

static bool write_revision(const hub_job *job)
{
    char path[PATH_MAX];
    FILE *file = hub_path(path, "%s/" HUB_REVISION, job->staging) ? fopen(path, "we") : NULL;
    if (!file)
        return false;
    fprintf(file, "%s\n", job->revision);
    return fclose(file) == 0;
}

/* What an earlier pull left is kept only if it is of this revision. */
weir_status hub_stage(hub_job *job)
{
    char revision[HUB_HASH_SIZE];
    if (!hidden_path(job, "partial", job->staging) ||
        (mkdir(job->staging, 0777) != 0 && errno != EEXIST))
        return hub_cannot_write(job, job->staging);
    hub_read_revision(job->staging, revision);
    if (strcmp(revision, job->revision) != 0 &&
        !(remove_files(job->staging) && write_revision(job)))
        return hub_cannot_write(job, job->staging);
    return WEIR_OK;
}

/* A folder that is there already has lost its weights, and must be empty to be replaced. */
weir_status hub_publish(hub_job *job)
{
    if (rename(job->staging, job->folder) == 0 ||
        ((errno == ENOTEMPTY || errno == EEXIST) && remove_files(job->folder) &&
         rename(job->staging, job->folder) == 0))
        return WEIR_OK;
    return weir_fail(job->error, WEIR_FATAL, "cannot replace %s: %m; delete it and pull again",
                     job->folder);
}
