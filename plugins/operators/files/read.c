/* The source of most pipelines: image files, folders of them, lists of them, or standard input. */
#include <string.h>
#include <unistd.h>

#include "../../codecs/y4m/header.h"
#include "draft.h"
#include "foreign.h"
#include "guard.h"
#include "load.h"
#include "read.h"
#include "retry.h"

static const weir_param params[] = {
    {"path", WEIR_PATH, "A file or folder to read instead of the run's inputs", .incidental = true},
    {"decoder", WEIR_CHOICE, "Where to decode, for a codec that can do both",
     .choices = "auto,host,device", .tunable = true, .incidental = true},
    {"shrink", WEIR_CHOICE, "Decode at a reduced size where that leaves twice what is needed",
     .choices = "auto,off"},
    {"max_pixels", WEIR_INT, "Refuse a file that claims more", .fallback = "500000000", .min = 1,
     .max = 1e14, .incidental = true},
    {"frames", WEIR_CHOICE, "Fail an animated or multi-page file, or take its first picture",
     .choices = "fail,first"},
    {"settle", WEIR_FLOAT, "In a watch, the seconds that a file must stay unchanged",
     .fallback = "1", .min = 0, .max = 86400, .incidental = true},
    {"poll", WEIR_FLOAT,
     "In a watch, look this often, in seconds; otherwise only on network mounts", .min = 0.01,
     .max = 86400, .incidental = true},
    {"done_dir", WEIR_PATH, "Move an input here once its outputs are safe on disk",
     .incidental = true},
    {"failed_dir", WEIR_PATH, "Move an input here if it fails", .incidental = true},
    {"drop", WEIR_BOOL, "Drop the frames of a video that come faster than they are done",
     .fallback = "no", .incidental = true},
    {0},
};

typedef struct reader {
    inputs inputs;
    guard guard;
} reader;

static const char *const bins[] = {"done_dir", "failed_dir"};

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    (void)error;
    reader *self = weir_stage_state(stage);
    guard_init(&self->guard, weir_stage_engine(stage), is_image);
    return WEIR_OK;
}

static weir_status open_inputs(weir_stage *stage, weir_error *error)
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

static weir_status begin(weir_stage *stage, weir_error *error)
{
    for (size_t i = 0; i < 2 && !weir_stage_request(stage)->dry_run; i++) {
        const char *folder = weir_key_text(stage, bins[i]);
        if (folder && (!make_folder(folder) || access(folder, W_OK | X_OK) != 0))
            return weir_fail(error, WEIR_FATAL, "cannot write to the folder %s: %m", folder);
        if (folder)
            drafts_sweep(stage, folder, true);
    }
    return WEIR_OK;
}

static void release(weir_stage *stage)
{
    reader *self = weir_stage_state(stage);
    inputs_close(&self->inputs);
    guard_free(&self->guard);
}

bool is_image(const weir_engine *engine, finding finding, const char *path)
{
    if (finding != FOUND_FILE)
        return finding == FOUND_NAMED || finding == FOUND_STANDARD;
    const char *extension = extension_of(path);
    if (weir_format_named(engine, extension) || is_foreign_extension(extension))
        return true;
    uint8_t start[TELLING_SIZE];
    return weir_format_of(engine, start, load_start(path, start, sizeof start));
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
    bool wanted = is_image(weir_stage_engine(stage), finding, path);
    search->found += wanted;
    if (search->out && !wanted && finding != FOUND_FOLDER)
        weir_stage_tally(stage, WEIR_TALLY_PASSED_OVER);
    if (!search->out || !wanted)
        return WEIR_OK;
    bool is_video = finding == FOUND_NAMED && is_stream(path);
    if (is_video && weir_stage_request(stage)->resume)
        return weir_fail(
            search->error, WEIR_INVALID,
            "[%s] cannot resume or move the video %s; the operator video can resume it",
            weir_stage_name(stage), path);
    if (is_video || finding == FOUND_STANDARD)
        return read_stream(stage, search->out, path, label.key, search->error);
    struct stat status;
    bool stamped = weir_stage_request(stage)->resume && stat(path, &status) == 0;
    weir_stamp stamp = stamped ? stamp_from(&status) : (weir_stamp){0};
    return emit_file(stage, search->out, path, label, stamped ? &stamp : NULL, search->error);
}

static weir_status produce(weir_stage *stage, weir_emitter *out, weir_error *error)
{
    const reader *self = weir_stage_state(stage);
    if (weir_stage_request(stage)->watch)
        return watch_folders(stage, &self->inputs, out, error);
    search search = {stage, out, 0, error};
    weir_status status = inputs_walk(&self->inputs, visit, &search, error);
    if (status != WEIR_OK || search.found || weir_key_given(stage, "done_dir"))
        return status;
    return no_input(&self->inputs, "holds no image", error);
}

static uint64_t count(weir_stage *stage)
{
    const reader *self = weir_stage_state(stage);
    weir_error error;
    search search = {stage, NULL, 0, &error};
    return inputs_walk(&self->inputs, visit, &search, &error) == WEIR_OK ? search.found : 0;
}

static weir_status load(weir_stage *stage, weir_item *item, weir_error *error)
{
    if (weir_item_shape(item)->payload == WEIR_NOTHING) {
        weir_status status = load_file(stage, item, error);
        if (weir_stage_request(stage)->watch && !is_as_stamped(item))
            return WEIR_DROPPED; /* it has gone, or will come again */
        if (status != WEIR_OK)
            return status;
        if (is_mjpeg(weir_item_path(item)) && weir_key_int(stage, "frames") == 0)
            return weir_fail(error, WEIR_FAILED, NOT_A_STILL);
    }
    const void *data = weir_item_data(item);
    size_t size = weir_item_shape(item)->length;
    const char *foreign =
        foreign_format_of(weir_stage_engine(stage), extension_of(weir_item_key(item)), data, size);
    if (foreign)
        return weir_fail(error, WEIR_FAILED, "this is %s, for which no codec is installed",
                         foreign);
    return WEIR_OK;
}

static bool decoding(const weir_stage *stage, weir_decoding *settings)
{
    settings->side = (weir_side)weir_key_int(stage, "decoder");
    settings->shrink = weir_key_int(stage, "shrink") == 0;
    settings->max_pixels = (uint64_t)weir_key_int(stage, "max_pixels");
    settings->first_frame = weir_key_int(stage, "frames") == 1;
    return true;
}

static bool owns(weir_stage *stage, const char *path)
{
    reader *self = weir_stage_state(stage);
    if (weir_stage_request(stage)->watch && !is_folder(path))
        return guard_watches(&self->guard, &self->inputs, path);
    return guard_covers(&self->guard, &self->inputs, path);
}

static weir_status settled(weir_stage *stage, const weir_item *item, bool failed, weir_error *error)
{
    (void)error;
    const char *folder = weir_key_text(stage, bins[failed]);
    return folder ? dispose_of(stage, item, folder) : WEIR_DROPPED;
}

const weir_operator weir_read = {
    .size = sizeof(weir_operator),
    .name = "read",
    .help = "Read image files; the format goes by content, and the picture is turned upright\n"
            "JPEG and PNG are always read, and WebP and TIFF if their codecs were built. 16 bits "
            "and float are kept, and so is an ICC profile; CMYK becomes sRGB. A file that is "
            "damaged, cut short or in a format that Weir lacks fails alone. Y4M and MJPEG, on "
            "standard input or in a file that is named, give an item for each frame.",
    .params = WEIR_PARAMS(params),
    .source = {.produce = produce,
               .load = load,
               .decoding = decoding,
               .count = count,
               .owns = owns,
               .settled = settled},
    .state_size = sizeof(reader),
    .prepare = prepare,
    .open = open_inputs,
    .release = release,
    .begin = begin,
};
