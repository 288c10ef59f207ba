/* Outputs that are written under a hidden name. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "draft.h"
#include "paths.h"

/* With the journal's identity, so that a sweep spares the drafts of other runs. */
#define PREFIX ".weir-%08" PRIx32

weir_status cannot_write(const char *name, weir_error *error)
{
    bool own_fault = errno == ENAMETOOLONG || errno == ENOTDIR || errno == EISDIR ||
                     errno == EEXIST || errno == EILSEQ || errno == EINVAL || errno == ELOOP;
    return weir_fail(error, own_fault ? WEIR_FAILED : WEIR_FATAL, "cannot write %s: %m", name);
}

bool write_fully(int file, const void *data, size_t size)
{
    for (const char *at = data; size;) {
        ssize_t count = write(file, at, size);
        if (count < 0 && errno == EAGAIN)
            poll(&(struct pollfd){file, POLLOUT, 0}, 1, -1);
        else if (count < 0 && errno != EINTR)
            return false;
        at += count > 0 ? count : 0;
        size -= count > 0 ? (size_t)count : 0;
    }
    return true;
}

static int create_temporary(const weir_stage *stage, draft *draft)
{
    path folder = {0};
    path_add(&folder, draft->name, (size_t)(base_name(draft->name) - draft->name));
    unsigned long long unique;
    char *temporary;
    if (getrandom(&unique, sizeof unique, 0) != sizeof unique ||
        asprintf(&temporary, "%s" PREFIX "%016llx.tmp", folder.text,
                 weir_stage_request(stage)->identity, unique) < 0)
        return -1;
    int flags = O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC;
    int file = open(temporary, flags, 0666);
    if (file < 0 && errno == ENOENT && make_folder(folder.text))
        file = open(temporary, flags, 0666);
    if (file >= 0)
        draft->temporary = temporary;
    else
        free(temporary);
    return file;
}

weir_status draft_open(const weir_stage *stage, const char *name, draft **opened, int *file,
                       weir_error *error)
{
    draft *draft = calloc(1, sizeof *draft);
    if (!draft || !(draft->name = strdup(name))) {
        free(draft);
        return weir_no_memory(error);
    }
    *file = create_temporary(stage, draft);
    if (*file < 0) {
        weir_status status = cannot_write(name, error);
        draft_discard(draft);
        return status;
    }
    *opened = draft;
    return WEIR_OK;
}

weir_status draft_write(const weir_stage *stage, const char *name, const struct iovec *parts,
                        size_t count, draft **written, weir_error *error)
{
    draft *draft = NULL;
    int file;
    weir_status status = draft_open(stage, name, &draft, &file, error);
    if (!draft)
        return status;
    for (size_t i = 0; i < count && status == WEIR_OK; i++)
        if (!write_fully(file, parts[i].iov_base, parts[i].iov_len))
            status = cannot_write(name, error);
    if (close(file) != 0 && status == WEIR_OK)
        status = cannot_write(name, error);
    if (status == WEIR_OK)
        *written = draft;
    else
        draft_discard(draft);
    return status;
}

void draft_discard(draft *draft)
{
    if (draft->temporary)
        unlink(draft->temporary);
    free(draft->temporary);
    free(draft->name);
    free(draft);
}

/* Takes over the descriptor. */
static void sweep(int folder, const char *prefix, bool deep)
{
    DIR *listing = folder < 0 ? NULL : fdopendir(folder);
    if (!listing) {
        if (folder >= 0)
            close(folder);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (strncmp(name, prefix, strlen(prefix)) == 0)
            unlinkat(folder, name, 0);
        else if (deep && (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) &&
                 strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            sweep(openat(folder, name, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), prefix, true);
    }
    closedir(listing);
}

void drafts_sweep(const weir_stage *stage, const char *folder, bool deep)
{
    const weir_request *request = weir_stage_request(stage);
    char prefix[32];
    snprintf(prefix, sizeof prefix, PREFIX, request->identity);
    if (request->recovering)
        sweep(open(folder, O_DIRECTORY | O_CLOEXEC), prefix, deep);
}
