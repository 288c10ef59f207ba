/* Filling the job's folder, under a hidden name until it is whole. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "../../plugins/operators/files/paths.h"
#include "../common/files.h"
#include "job.h"

static path below(const char *folder, const char *name)
{
    path joined = {0};
    path_join(&joined, folder);
    path_join(&joined, name);
    return joined;
}

static weir_status fill(const job *job, const install *install, const char *folder,
                        weir_error *error)
{
    TRY(copy_tree(below(install->templates, "flink").text, folder, error));
    for (const segment *at = job->segments; at < job->segments + job->segment_count; at++) {
        char name[32];
        snprintf(name, sizeof name, "operators/%zu", at->number);
        TRY(write_pipeline(job, at, below(folder, name).text, error));
    }
    path weir = below(install->prefix, "bin/weir");
    return write_java(job, exists(weir.text) ? weir.text : "weir",
                      below(folder, "src/Job.java").text, error);
}

/* Takes the place of an empty folder, and of nothing else. */
static weir_status publish(const char *draft, const char *folder, weir_error *error)
{
    if (rename(draft, folder) == 0)
        return WEIR_OK;
    if (errno == ENOTEMPTY || errno == EEXIST || errno == ENOTDIR || errno == EBUSY)
        return weir_fail(error, WEIR_INVALID,
                         "%s is already there; remove it, or choose another folder", folder);
    return weir_fail(error, WEIR_FATAL, "cannot write %s: %m", folder);
}

weir_status write_job(const job *job, const install *install, const char *folder, weir_error *error)
{
    path parent = folder_of(folder), hidden = below(parent.text, ".weir-export-XXXXXX");
    if (!make_folder(parent.text) || !mkdtemp(hidden.text))
        return weir_fail(error, WEIR_FATAL, "cannot make %s: %m", folder);
    path draft = below(hidden.text, "job"); /* which, unlike the other, has the usual permissions */
    weir_status status = fill(job, install, draft.text, error);
    if (status == WEIR_OK)
        status = publish(draft.text, folder, error);
    remove_folder(hidden.text);
    return status;
}
