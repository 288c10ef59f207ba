/* The steps of a pull, in order. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "pull.h"

/* An export to ONNX may keep its settings beside the weights, in the folder `prefix`. */
static weir_status download_settings(hub_job *job, const char *prefix, const char *name)
{
    char beside[PATH_MAX];
    if (hub_has_file(job, name))
        return hub_download(job, name, name);
    if (hub_path(beside, "%s%s", prefix, name) && hub_has_file(job, beside))
        return hub_download(job, beside, name);
    return WEIR_OK;
}

static weir_status download_model(hub_job *job, const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    char *prefix = strndup(path, slash ? (size_t)(slash + 1 - path) : 0);
    if (!prefix)
        return weir_no_memory(job->error);
    weir_status status = hub_stage(job);
    if (status == WEIR_OK)
        status = download_settings(job, prefix, "config.json");
    if (status == WEIR_OK)
        status = download_settings(job, prefix, "preprocessor_config.json");
    if (status == WEIR_OK)
        status = hub_download(job, path, name);
    if (status == WEIR_OK && strcmp(name, HUB_ONNX) == 0)
        status = hub_download_external_data(job, prefix);
    free(prefix);
    return status == WEIR_OK ? hub_publish(job) : status;
}

static weir_status pull(hub_job *job, char **folder)
{
    const char *path = NULL, *name = NULL;
    weir_status status = hub_connect(job);
    if (status == WEIR_OK)
        status = hub_describe(job);
    if (status == WEIR_OK)
        status = hub_choose_weights(job, &path, &name);
    if (status == WEIR_OK)
        status = hub_lock(job);
    /* Whoever had the lock before may have done the work. */
    if (status != WEIR_OK || (*folder = hub_find(job->name)))
        return status;
    status = download_model(job, path, name);
    if (status == WEIR_OK && !(*folder = strdup(job->folder)))
        return weir_no_memory(job->error);
    return status;
}

weir_status hub_pull(const char *name, const hub_watcher *watcher, char **folder, weir_error *error)
{
    if ((*folder = hub_find(name)))
        return WEIR_OK;
    hub_job job = {.name = name, .watcher = watcher, .error = error, .lock = -1};
    weir_status status = hub_locate(name, job.folder, error);
    if (status != WEIR_OK)
        return status;
    status = pull(&job, folder);
    if (job.lock >= 0)
        close(job.lock);
    weir_value_free(job.repository);
    hub_disconnect(&job);
    return status == WEIR_OK ? status : weir_error_prefix(error, "%s: ", name);
}
