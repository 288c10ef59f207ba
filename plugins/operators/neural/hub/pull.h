/* One pull of a model, and what the files that carry it out share. */
#ifndef WEIR_HUB_PULL_H
#define WEIR_HUB_PULL_H

#include <curl/curl.h>

#include "cache.h"

typedef struct hub_job {
    const char *name;
    const hub_watcher *watcher;
    weir_error *error;

    CURL *curl;
    char endpoint[PATH_MAX];
    char curl_message[CURL_ERROR_SIZE];
    long patience; /* seconds without a byte */

    weir_value *repository; /* the hub's description of it */
    const char *revision;   /* owned by `repository` */

    char folder[PATH_MAX], staging[PATH_MAX];
    int lock; /* a descriptor, or -1 */
} hub_job;

typedef struct hub_file {
    const char *path;             /* in the repository */
    const char *name;             /* in the model's folder */
    int64_t size;                 /* negative while unknown */
    char checksum[HUB_HASH_SIZE]; /* SHA-256, git's blob hash, or empty */
} hub_file;

/* request.c. Disconnect whatever connecting returned. */

/* Takes a piece of a body; false ends the request with CURLE_WRITE_ERROR. */
typedef bool hub_receiver(void *user, const char *bytes, size_t count);

typedef struct hub_request {
    const hub_file *file;  /* NULL asks for the repository's description */
    int64_t offset;        /* of the first byte wanted */
    hub_receiver *receive; /* NULL asks for the headers alone */
    void *user;
} hub_request;

weir_status hub_connect(hub_job *job);
void hub_disconnect(hub_job *job);
CURLcode hub_send(hub_job *job, const hub_request *request);
/* Turns the failure of the last request into the job's error. */
weir_status hub_explain(hub_job *job, CURLcode code);
/* Tells the watcher; false cancels. `file` is NULL while waiting. */
bool hub_report(const hub_job *job, const hub_file *file, int64_t done);

/* repository.c. Paths that these return belong to the job. */
weir_status hub_describe(hub_job *job);
bool hub_has_file(const hub_job *job, const char *path);
weir_status hub_choose_weights(hub_job *job, const char **path, const char **name);
/* Fills in the size and the checksum of a file that the repository has. */
weir_status hub_describe_file(hub_job *job, hub_file *file);

/* download.c. Leaves the file at `path`, whole and checked, in the staging folder as `name`. */
weir_status hub_download(hub_job *job, const char *path, const char *name);

/* checksum.c */
weir_status hub_check(hub_job *job, const hub_file *file, int descriptor, bool *intact);

/* external.c. For the staged ONNX file, which is from the folder `prefix` of the repository. */
weir_status hub_download_external_data(hub_job *job, const char *prefix);

/* staging.c. Hold the lock from before staging until after publishing. */
weir_status hub_lock(hub_job *job);
weir_status hub_stage(hub_job *job);
weir_status hub_publish(hub_job *job);
/* Of errno. */
weir_status hub_cannot_write(hub_job *job, const char *path);

#endif
