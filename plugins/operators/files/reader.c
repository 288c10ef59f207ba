/* A source of files of some kind: finding them, guarding them, and moving them when done. */
#include <string.h>

#include "draft.h"
#include "reader.h"
#include "retry.h"

static const char *const bins[] = {"done_dir", "failed_dir"};

void reader_prepare(weir_stage *stage, const file_kind *kind)
{
    reader *self = weir_stage_state(stage);
    self->kind = kind;
    guard_init(&self->guard, weir_stage_engine(stage), kind->is_input);
}

bool reader_wants(const weir_stage *stage, finding finding, const char *path)
{
    const reader *self = weir_stage_state(stage);
    return self->kind->is_input(weir_stage_engine(stage), finding, path);
}

weir_status reader_open(weir_stage *stage, weir_error *error)
{
    reader *self = weir_stage_state(stage);
    weir_status status = inputs_open(&self->inputs, stage, error);
    if (status != WEIR_OK)
        return status;
    weir_stage_declare(stage, WEIR_STAMPS);
    for (size_t i = 0; i < 2; i++) {
        const char *folder = self->inputs.avoided[1 + i] = weir_key_text(stage, bins[i]);
        if (folder && guard_covers(&self->guard, &self->inputs, folder))
            return weir_key_error(stage, bins[i], error, "has a %s that is an input", bins[i]);
        if (folder)
            weir_stage_declare(stage, WEIR_CONSUMES);
    }
    if (!weir_stage_request(stage)->watch)
        return WEIR_OK;
    weir_stage_declare(stage, WEIR_WATCHES | WEIR_ENDLESS);
    return watch_check(stage, &self->inputs, error);
}

weir_status reader_begin(weir_stage *stage, weir_error *error)
{
    for (size_t i = 0; i < 2 && !weir_stage_request(stage)->dry_run; i++) {
        const char *folder = weir_key_text(stage, bins[i]);
        if (folder && make_output_folder(folder, error) != WEIR_OK)
            return WEIR_FATAL;
        if (folder)
            drafts_sweep(stage, folder, true);
    }
    return WEIR_OK;
}

void reader_release(weir_stage *stage)
{
    reader *self = weir_stage_state(stage);
    inputs_close(&self->inputs);
    guard_free(&self->guard);
}

weir_status emit_file(const weir_stage *stage, weir_emitter *out, const char *path, label label,
                      const weir_stamp *stamp, weir_error *error)
{
    weir_item *item = weir_item_new(weir_stage_engine(stage), label.key);
    if (item && weir_item_set_path(item, path) &&
        (!*label.retry || weir_item_attach(item, RETRY, label.retry, strlen(label.retry) + 1)) &&
        (!stamp || weir_item_attach(item, WEIR_STAMP, stamp, sizeof *stamp)))
        return weir_emit(out, item, error);
    weir_item_free(item);
    return weir_no_memory(error);
}

typedef struct search {
    weir_stage *stage;
    weir_emitter *out; /* NULL to count only */
    uint64_t found;
    weir_error *error;
} search;

static weir_status visit(void *user, finding finding, const char *path, label label)
{
    search *search = user;
    const weir_stage *stage = search->stage;
    if (weir_stage_stopping(stage))
        return WEIR_END;
    bool wanted = reader_wants(stage, finding, path);
    search->found += wanted;
    if (search->out && !wanted && finding != FOUND_FOLDER)
        weir_stage_tally(stage, WEIR_TALLY_PASSED_OVER);
    if (!search->out || !wanted)
        return WEIR_OK;
    const file_kind *kind = ((const reader *)weir_stage_state(stage))->kind;
    bool is_video = finding == FOUND_NAMED && kind->is_video && kind->is_video(path);
    if (is_video && weir_stage_request(stage)->resume)
        return weir_fail(
            search->error, WEIR_INVALID,
            "[%s] cannot resume or move the video %s; the operator video can resume it",
            weir_stage_name(stage), path);
    if (is_video || finding == FOUND_STANDARD)
        return kind->read_stream(stage, search->out, path, label.key, search->error);
    struct stat status;
    bool stamped = weir_stage_request(stage)->resume && stat(path, &status) == 0;
    weir_stamp stamp = stamped ? stamp_from(&status) : (weir_stamp){0};
    return emit_file(stage, search->out, path, label, stamped ? &stamp : NULL, search->error);
}

weir_status reader_produce(weir_stage *stage, weir_emitter *out, weir_error *error)
{
    const reader *self = weir_stage_state(stage);
    if (weir_stage_request(stage)->watch)
        return watch_folders(stage, &self->inputs, out, error);
    search search = {stage, out, 0, error};
    weir_status status = inputs_walk(&self->inputs, visit, &search, error);
    if (status != WEIR_OK || search.found || weir_key_given(stage, "done_dir"))
        return status;
    return no_input(&self->inputs, self->kind->lack, error);
}

uint64_t reader_count(weir_stage *stage)
{
    const reader *self = weir_stage_state(stage);
    weir_error error;
    search search = {stage, NULL, 0, &error};
    return inputs_walk(&self->inputs, visit, &search, &error) == WEIR_OK ? search.found : 0;
}

bool reader_owns(weir_stage *stage, const char *path)
{
    reader *self = weir_stage_state(stage);
    if (weir_stage_request(stage)->watch && !is_folder(path))
        return guard_watches(&self->guard, &self->inputs, path);
    return guard_covers(&self->guard, &self->inputs, path);
}

weir_status reader_settled(weir_stage *stage, const weir_item *item, bool failed, weir_error *error)
{
    (void)error;
    const char *folder = weir_key_text(stage, bins[failed]);
    return folder ? dispose_of(stage, item, folder) : WEIR_DROPPED;
}
