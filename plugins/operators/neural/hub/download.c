/* Downloading one file, from wherever an earlier try stopped. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "pull.h"

enum {
    MOST_TRIES = 5
};

typedef struct download {
    const hub_file *file;
    int descriptor;
    int64_t length; /* on disk */
    int failure;    /* the errno of a write */
} download;

static bool store(void *user, const char *bytes, size_t count)
{
    download *download = user;
    if ((int64_t)count > download->file->size - download->length)
        return false;
    while (count) {
        ssize_t written = pwrite(download->descriptor, bytes, count, download->length);
        if (written < 0) {
            download->failure = errno;
            return false;
        }
        bytes += written;
        count -= (size_t)written;
        download->length += written;
    }
    return true;
}

static weir_status start_over(hub_job *job, download *download)
{
    download->length = 0;
    return ftruncate(download->descriptor, 0) == 0 ? WEIR_OK : hub_cannot_write(job, job->staging);
}

static bool range_was_refused(const hub_job *job, CURLcode code)
{
    long answer = 0;
    curl_easy_getinfo(job->curl, CURLINFO_RESPONSE_CODE, &answer);
    return code == CURLE_RANGE_ERROR || answer == 416;
}

/* A broken connection is tried again only if it brought something. What the hub ends as complete
 * is left for the check to judge, and so is a body that is too long. */
static weir_status fetch_rest(hub_job *job, download *download)
{
    for (int tries = 1; download->length < download->file->size; tries++) {
        hub_request request = {download->file, download->length, store, download};
        CURLcode code = hub_send(job, &request);
        if (download->failure) {
            errno = download->failure;
            return hub_cannot_write(job, job->staging);
        }
        bool refused = request.offset && range_was_refused(job, code);
        if (code == CURLE_WRITE_ERROR)
            return start_over(job, download);
        if (code == CURLE_OK && !refused)
            return WEIR_OK;
        if (refused && start_over(job, download) != WEIR_OK)
            return WEIR_FATAL;
        if (!refused && (code == CURLE_ABORTED_BY_CALLBACK || tries >= MOST_TRIES ||
                         download->length == request.offset))
            return hub_explain(job, code);
    }
    return WEIR_OK;
}

static weir_status fetch_checked(hub_job *job, download *download)
{
    /* If an earlier pull left a part, the damage may be in that, which earns a second try. */
    for (int tries = download->length ? 2 : 1; tries > 0; tries--) {
        bool intact = false;
        weir_status status = fetch_rest(job, download);
        if (status == WEIR_OK)
            status = hub_check(job, download->file, download->descriptor, &intact);
        if (status != WEIR_OK)
            return status;
        if (intact)
            return fsync(download->descriptor) == 0 ? WEIR_OK : hub_cannot_write(job, job->staging);
        if (start_over(job, download) != WEIR_OK)
            return WEIR_FATAL;
    }
    return weir_fail(job->error, WEIR_FATAL,
                     "what %s sent does not match its size or checksum; try again, or " HUB_WAY_OUT,
                     job->endpoint);
}

static weir_status fetch(hub_job *job, const hub_file *file)
{
    char path[PATH_MAX];
    download download = {.file = file};
    if (!hub_path(path, "%s/%s", job->staging, file->name) ||
        (download.descriptor = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666)) < 0)
        return hub_cannot_write(job, job->staging);
    download.length = lseek(download.descriptor, 0, SEEK_END);
    weir_status status =
        download.length < 0 ? hub_cannot_write(job, path) : fetch_checked(job, &download);
    close(download.descriptor);
    return status;
}

weir_status hub_download(hub_job *job, const char *path, const char *name)
{
    hub_file file = {.path = path, .name = name};
    weir_status status = hub_describe_file(job, &file);
    if (status == WEIR_OK)
        status = fetch(job, &file);
    return status == WEIR_OK ? status : weir_error_prefix(job->error, "%s: ", path);
}
