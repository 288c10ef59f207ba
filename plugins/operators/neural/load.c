/* Finding and loading a stage's model. */
#include <time.h>
#include <unistd.h>

#include "hub/hub.h"
#include "neural.h"

enum {
    QUIET_SECONDS = 5 /* between words on the progress of a pull */
};

static weir_status load(weir_stage *stage, const char *path, model_user use, weir_error *error)
{
    model *self = weir_stage_state(stage);
    weir_error cause;
    self->space.error = &cause;
    if (setjmp(self->space.escape))
        return weir_key_error(stage, "model", error, "cannot use %s: %s", path, cause.message);
    self->graph = read_model(&self->space, path);
    self->folder = model_folder(&self->space, format_text(&self->space, "%s", path));
    use(stage, self);
    return WEIR_OK;
}

/* A name that could be either is a path if that exists. */
static const char *hub_name(const weir_stage *stage)
{
    const char *name = weir_key_as_written(stage, "model"), *extension = strrchr(name, '.');
    bool is_file = extension && (!strcmp(extension, ".onnx") || !strcmp(extension, ".safetensors"));
    bool exists =
        weir_key_given(stage, "model") && access(weir_key_text(stage, "model"), F_OK) == 0;
    return hub_is_name(name) && !is_file && !exists ? name : NULL;
}

weir_status model_prepare(weir_stage *stage, model_user use, weir_error *error)
{
    const char *name = hub_name(stage);
    if (!name)
        return load(stage, weir_key_text(stage, "model"), use, error);
    char *folder = hub_find(name);
    if (!folder)
        weir_stage_warn(stage, "%s is neither a folder here nor pulled yet", name);
    weir_status status = folder ? load(stage, folder, use, error) : WEIR_OK;
    free(folder);
    return status;
}

typedef struct meter {
    const weir_stage *stage;
    time_t spoke;
} meter;

static bool on_progress(void *user, const char *file, uint64_t done, uint64_t total)
{
    meter *self = user;
    if (total && time(NULL) - self->spoke >= QUIET_SECONDS) {
        self->spoke = time(NULL);
        weir_stage_warn(self->stage, "%s: %.0f of %.0f MB", file, (double)done / 1e6,
                        (double)total / 1e6);
    }
    return !weir_stage_stopping(self->stage);
}

static weir_status pull_if_missing(weir_stage *stage, model_user use, weir_error *error)
{
    const model *self = weir_stage_state(stage);
    const char *name = hub_name(stage);
    if (self->folder || !name || weir_stage_request(stage)->dry_run)
        return WEIR_OK;
    weir_stage_warn(stage, "pulls %s from the Hugging Face hub, for this and later runs", name);
    char *folder = NULL;
    weir_status status =
        hub_pull(name, &(hub_watcher){on_progress, &(meter){stage, time(NULL)}}, &folder, error);
    if (status == WEIR_OK)
        status = load(stage, folder, use, error);
    free(folder);
    return status;
}

weir_status model_open(weir_stage *stage, model_user use, weir_error *error)
{
    const model *self = weir_stage_state(stage);
    weir_status status = pull_if_missing(stage, use, error);
    if (status == WEIR_OK && weir_stage_request(stage)->resume)
        for (const mapping *file = self->space.files; file; file = file->next)
            weir_stage_depends_on(stage, file->start, file->size);
    return status;
}

void model_release(weir_stage *stage)
{
    model *self = weir_stage_state(stage);
    workspace_free(&self->space);
}
