/* The source of most pipelines: image files, folders of them, lists of them, or standard input. */
#include <string.h>

#include <weir/operator.h>

#include "foreign.h"
#include "guard.h"
#include "load.h"
#include "retry.h"

static const weir_param params[] = {
    {"path", WEIR_PATH, "A file or folder to read instead of the run's inputs", .fallback = NULL},
    {"decoder", WEIR_CHOICE, "Where to decode, for a codec that can do both",
     .choices = "auto,host,device"},
    {"shrink", WEIR_CHOICE, "Decode at a reduced size where that leaves twice what is needed",
     .choices = "auto,off"},
    {"max_pixels", WEIR_INT, "Refuse a file that claims more", .fallback = "500000000", .min = 1,
     .max = 1e14},
    {"frames", WEIR_CHOICE, "Fail an animated or multi-page file, or take its first picture",
     .choices = "fail,first"},
    {0},
};

typedef struct reader {
    const char *own_path;
    inputs inputs;
    guard guard;
} reader;

static bool is_image(const weir_engine *engine, finding finding, const char *path);

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    (void)error;
    reader *self = weir_stage_state(stage);
    guard_init(&self->guard, weir_stage_engine(stage), is_image);
    return WEIR_OK;
}

static weir_status no_input(const inputs *inputs, const char *why, weir_error *error)
{
    return weir_fail(error, WEIR_INVALID, "no input found: %s%s %s", inputs->names[0],
                     inputs->count > 1 ? " (like the others)" : "", why);
}

/* The run's inputs take the place of `path` where no other stage would read them. */
static weir_status open_inputs(weir_stage *stage, weir_error *error)
{
    reader *self = weir_stage_state(stage);
    const weir_request *request = weir_stage_request(stage);
    self->own_path = weir_key_text(stage, "path");
    bool own = self->own_path && (!request->input_count || request->source_count > 1);
    self->inputs.names = own ? &self->own_path : request->inputs;
    self->inputs.count = own ? 1 : request->input_count;
    self->inputs.output = request->output;
    if (!self->inputs.count)
        return weir_fail(error, WEIR_INVALID, "no input: name a file or a folder for [%s] to read",
                         weir_stage_name(stage));
    weir_status status = inputs_open(&self->inputs, error);
    if (status != WEIR_OK || self->inputs.any_exists)
        return status;
    bool list = *self->inputs.names[0] == '@';
    return no_input(&self->inputs, list ? "names nothing that exists" : "does not exist", error);
}

static void release(weir_stage *stage)
{
    reader *self = weir_stage_state(stage);
    inputs_close(&self->inputs);
    guard_free(&self->guard);
}

/* By its extension, so that a broken picture fails; or else by its content. */
static bool is_image(const weir_engine *engine, finding finding, const char *path)
{
    if (finding != FOUND_FILE)
        return finding != FOUND_OTHER;
    const char *extension = extension_of(path);
    if (weir_format_named(engine, extension) || is_foreign_extension(extension))
        return true;
    uint8_t start[TELLING_SIZE];
    return weir_format_of(engine, start, load_start(path, start, sizeof start));
}

static weir_status take_standard_input(const weir_stage *stage, weir_item *item, weir_error *error)
{
    const weir_engine *engine = weir_stage_engine(stage);
    weir_status status = load_standard_input(stage, item, error);
    if (status != WEIR_OK)
        return status;
    const char *format =
        weir_format_of(engine, weir_item_data(item), weir_item_shape(item)->length);
    char key[64];
    snprintf(key, sizeof key, "stdin%s%s", format ? "." : "",
             format ? weir_format_extension(engine, format) : "");
    return weir_item_set_key(item, key) ? WEIR_OK : weir_no_memory(error);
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
    weir_engine *engine = weir_stage_engine(search->stage);
    if (weir_stage_stopping(search->stage))
        return WEIR_END;
    bool wanted = is_image(engine, finding, path);
    search->found += wanted;
    if (search->out && !wanted)
        weir_stage_tally(search->stage, WEIR_TALLY_PASSED_OVER);
    if (!search->out || !wanted)
        return WEIR_OK;

    weir_item *item = weir_item_new(engine, label.key);
    weir_status status = WEIR_OK;
    if (!item || !weir_item_set_path(item, path) ||
        (*label.retry && !weir_item_attach(item, RETRY, label.retry, strlen(label.retry) + 1)))
        status = weir_no_memory(search->error);
    else if (finding == FOUND_STANDARD)
        status = take_standard_input(search->stage, item, search->error);
    if (status == WEIR_OK)
        return weir_emit(search->out, item, search->error);
    weir_item_free(item);
    return status;
}

static weir_status produce(weir_stage *stage, weir_emitter *out, weir_error *error)
{
    const reader *self = weir_stage_state(stage);
    search search = {stage, out, 0, error};
    weir_status status = inputs_walk(&self->inputs, visit, &search, error);
    return status == WEIR_OK && !search.found ? no_input(&self->inputs, "holds no image", error)
                                              : status;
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
        if (status != WEIR_OK)
            return status;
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
    return guard_covers(&self->guard, &self->inputs, path);
}

const weir_operator weir_read = {
    .size = sizeof(weir_operator),
    .name = "read",
    .help = "Read image files; the format goes by content, and the picture is turned upright\n"
            "JPEG and PNG are always read, and WebP and TIFF if their codecs were built. 16 bits "
            "and float are kept, and so is an ICC profile; CMYK becomes sRGB. A file that is "
            "damaged, cut short or in a format that Weir lacks fails alone.",
    .params = WEIR_PARAMS(params),
    .source =
        {.produce = produce, .load = load, .decoding = decoding, .count = count, .owns = owns},
    .state_size = sizeof(reader),
    .prepare = prepare,
    .open = open_inputs,
    .release = release,
};
