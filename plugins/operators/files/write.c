/* The sink of most pipelines: image files in a folder, one file, or standard output. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include <weir/operator.h>

#include "foreign.h"
#include "naming.h"
#include "outlet.h"
#include "outputs.h"

static const weir_param params[] = {
    {"dir", WEIR_TEXT, "A folder inside OUT; takes the same {names} as name", .fallback = ""},
    {"name", WEIR_TEXT,
     "Instead of the key; takes {folder}, {stem}, {ext}, {index}, {part} and fields",
     .fallback = NULL},
    {"format", WEIR_TEXT,
     "jpeg, png, webp, tiff, y4m, or copy for the original bytes; else the input's",
     .fallback = NULL},
    {"quality", WEIR_INT, "Of JPEG and lossy WebP", .fallback = "90", .min = 1, .max = 100},
    {"subsampling", WEIR_CHOICE, "Of colour in JPEG, and in Y4M that was not Y4M before",
     .choices = "420,422,440,444", .fallback = "420"},
    {"progressive", WEIR_BOOL, "Write JPEG that shows a coarse picture first", .fallback = "no"},
    {"encoder", WEIR_CHOICE, "Where to encode, for a codec that can do both",
     .choices = "auto,host,device", .tunable = true, .incidental = true},
    {"background", WEIR_COLOR, "Behind transparency, for JPEG", .fallback = "white"},
    {"lossless", WEIR_BOOL, "Write WebP that keeps every pixel", .fallback = "no"},
    {"compression", WEIR_CHOICE, "Favour time or size, for PNG, WebP and TIFF",
     .choices = "fast,small"},
    {"metadata", WEIR_CHOICE, "Author, copyright and time; location and the rest too; or none",
     .choices = "safe,keep,strip"},
    {0},
};

typedef struct writer {
    char *template;     /* dir and name together */
    const char *format; /* NULL to keep each input's */
    bool copies;

    enum {
        TO_FOLDER,
        TO_FILE,
        TO_STREAM
    } target;
    publisher publisher;
    bool began, unwanted;
    outlet outlet;
    draft *video;           /* the file that the outlet goes to, unless that is standard output */
    weir_item *first_frame; /* stands for that */
} writer;

/* A name that ends in a format's extension chooses that format. */
static weir_status follow_extension(weir_stage *stage, const char *name, weir_error *error)
{
    writer *self = weir_stage_state(stage);
    const char *extension = is_mjpeg(name) ? "jpg" : extension_of(name);
    const char *implied = weir_format_named(weir_stage_engine(stage), extension);
    if (implied && self->format && strcmp(implied, self->format) != 0)
        return weir_key_error(stage, "format", error, "writes %s, which does not suit the name %s",
                              self->format, name);
    self->format = implied && !self->copies ? implied : self->format;
    return WEIR_OK;
}

static weir_status make_template(weir_stage *stage, weir_error *error)
{
    static const char *const keys[] = {"dir", "name"};
    for (size_t i = 0; i < 2; i++) {
        const char *text = weir_key_text(stage, keys[i]);
        if (text && template_fault(text))
            return weir_key_error(stage, keys[i], error, "has a %s that %s", keys[i],
                                  template_fault(text));
    }
    writer *self = weir_stage_state(stage);
    const char *dir = weir_key_text(stage, "dir"), *name = weir_key_text(stage, "name");
    if (!name || !*name)
        name = strstr(dir, "{folder}") ? "{stem}.{ext}" : "{folder}/{stem}.{ext}";
    bool has_extension =
        strstr(name, "{ext}") || weir_format_named(weir_stage_engine(stage), extension_of(name));
    if (asprintf(&self->template, "%s/%s%s", dir, name, has_extension ? "" : ".{ext}") < 0) {
        self->template = NULL;
        return weir_no_memory(error);
    }
    return follow_extension(stage, name, error);
}

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    writer *self = weir_stage_state(stage);
    const char *format = weir_key_text(stage, "format");
    self->copies = format && strcasecmp(format, "copy") == 0;
    if (format && !self->copies &&
        !(self->format = weir_format_named(weir_stage_engine(stage), format)))
        return weir_key_error(stage, "format", error,
                              "has no codec for the format \"%s\"; try jpeg, png or copy", format);
    return make_template(stage, error);
}

/* Whether one input goes to one sink, and OUT could be the name of its output. */
static bool may_be_one_file(const weir_request *request)
{
    return !is_folder(request->output) && request->sink_count == 1 && request->input_count == 1 &&
           *request->inputs[0] != '@' && !is_folder(request->inputs[0]);
}

static weir_status open_file(weir_stage *stage, weir_error *error)
{
    writer *self = weir_stage_state(stage);
    const weir_request *request = weir_stage_request(stage);
    weir_stage_declare(stage, WEIR_OUT_IS_FILE);
    bool is_video = is_stream(request->output);
    if (is_video && request->resume)
        return weir_fail(error, WEIR_INVALID, "writing the video %s cannot be resumed",
                         request->output);
    self->target = is_video ? TO_STREAM : TO_FILE;
    self->outlet = (outlet){.descriptor = -1, .name = request->output};
    return follow_extension(stage, request->output, error);
}

static weir_status open_output(weir_stage *stage, weir_error *error)
{
    writer *self = weir_stage_state(stage);
    const weir_request *request = weir_stage_request(stage);
    if (!request->output || !*request->output)
        return weir_fail(error, WEIR_INVALID, "[%s] needs a place to write; name one with -o",
                         weir_stage_name(stage));
    if (strcmp(request->output, "-") == 0) {
        self->target = TO_STREAM;
        self->outlet = (outlet){.descriptor = STDOUT_FILENO, .name = "standard output"};
        if (request->sink_count > 1)
            return weir_fail(error, WEIR_INVALID, "several sinks cannot share standard output");
        return WEIR_OK;
    }
    if (!publisher_open(&self->publisher, stage))
        return weir_no_memory(error);
    const char *extension = may_be_one_file(request) ? extension_of(request->output) : "";
    if (weir_format_named(weir_stage_engine(stage), extension) ||
        (*extension && is_stream(request->output)))
        return open_file(stage, error);
    if (is_container_extension(extension))
        return weir_fail(error, WEIR_INVALID,
                         "to write %s, end the pipeline with the operator video", request->output);
    if (is_foreign_extension(extension))
        return weir_fail(error, WEIR_INVALID, "no codec is installed that could write %s",
                         request->output);
    if (is_folder(request->output) && weir_stage_is_input(stage, request->output))
        return weir_fail(
            error, WEIR_INVALID,
            "writing to %s would overwrite the inputs in it; choose another folder with -o",
            request->output);
    return WEIR_OK;
}

static weir_status begin(weir_stage *stage, weir_error *error)
{
    (void)error;
    const writer *self = weir_stage_state(stage);
    const char *output = weir_stage_request(stage)->output;
    if (self->target != TO_STREAM)
        drafts_sweep(stage, self->target == TO_FILE ? folder_of(output).text : output,
                     self->target == TO_FOLDER);
    return WEIR_OK;
}

static void release(weir_stage *stage)
{
    writer *self = weir_stage_state(stage);
    if (self->video) {
        close(self->outlet.descriptor);
        draft_discard(self->video);
    }
    outlet_free(&self->outlet);
    weir_item_free(self->first_frame);
    free(self->template);
}

static weir_status name_output(const weir_stage *stage, const weir_item *item, path *name,
                               weir_error *error)
{
    const writer *self = weir_stage_state(stage);
    path_join(name, weir_stage_request(stage)->output);
    if (self->target != TO_FOLDER)
        return WEIR_OK;
    const char *extension = self->format
                                ? weir_format_extension(weir_stage_engine(stage), self->format)
                                : extension_of(weir_item_key(item));
    return template_expand(self->template, item, extension, name, error);
}

static weir_status make_output_folder(const char *folder, weir_error *error)
{
    if (make_folder(folder) && access(folder, W_OK | X_OK) == 0)
        return WEIR_OK;
    return weir_fail(error, WEIR_FATAL, "cannot write to the folder %s: %m", folder);
}

static weir_status screen(weir_stage *stage, const weir_item *item, weir_error *error)
{
    writer *self = weir_stage_state(stage);
    const weir_request *request = weir_stage_request(stage);
    bool first = !self->began;
    self->began = true;
    if (first && self->target == TO_FOLDER && !request->dry_run &&
        make_output_folder(request->output, error) != WEIR_OK)
        return WEIR_FATAL;
    if (first && self->target == TO_STREAM && self->publisher.claims) {
        weir_status status = foresee(&self->publisher, request->output, item, error);
        self->unwanted = status == WEIR_DROPPED;
        return status == WEIR_FAILED ? error->status = WEIR_INVALID : status;
    }
    if (self->unwanted)
        return WEIR_DROPPED;
    if (self->target == TO_STREAM || template_needs_item(self->template)) {
        if (request->dry_run)
            weir_stage_announce(stage, item,
                                self->target == TO_STREAM ? request->output : self->template + 1);
        return WEIR_OK;
    }
    path name = {0};
    weir_status status = name_output(stage, item, &name, error);
    if (status == WEIR_OK)
        status = foresee(&self->publisher, name.text, item, error);
    /* Until something has run, an output that is an input can still be called wrong usage. */
    return status == WEIR_INVALID && !first ? WEIR_FAILED : status;
}

/* In a watch, outputs are there to be taken away. */
static bool recall(weir_stage *stage, const weir_item *item, const char *notes, size_t size)
{
    const writer *self = weir_stage_state(stage);
    bool by_index = strstr(self->template, "{index") && weir_stage_recalls(stage);
    return weir_stage_request(stage)->watch ||
           outputs_recall(&self->publisher, item, by_index, notes, size);
}

static weir_status encoding(const weir_stage *stage, const weir_item *item, weir_encoding *settings,
                            weir_error *error)
{
    (void)error;
    const writer *self = weir_stage_state(stage);
    settings->side = self->copies ? WEIR_SIDE_HOST : (weir_side)weir_key_int(stage, "encoder");
    if (!item || self->copies)
        return WEIR_OK;
    const char *formats[] = {
        self->format,
        weir_item_attachment(item, WEIR_FORMAT, NULL),
        weir_format_named(weir_stage_engine(stage), extension_of(weir_item_key(item))),
        "png",
    };
    for (size_t i = 0; !settings->format; i++)
        settings->format = formats[i];
    settings->quality = (int)weir_key_int(stage, "quality");
    settings->subsampling = (int)strtol(weir_key_text(stage, "subsampling"), NULL, 10);
    settings->progressive = weir_key_bool(stage, "progressive");
    settings->lossless = weir_key_bool(stage, "lossless");
    settings->compression = (weir_compression)weir_key_int(stage, "compression");
    settings->metadata = (weir_metadata)weir_key_int(stage, "metadata");
    for (int c = 0; c < 3; c++)
        settings->background[c] = (uint8_t)(weir_key_int(stage, "background") >> (24 - 8 * c));
    return WEIR_OK;
}

/* For a stream, a draft is just the encoded item. */
static weir_status write_draft(weir_stage *stage, const weir_item *file, void **result,
                               weir_error *error)
{
    const writer *self = weir_stage_state(stage);
    if (self->target == TO_STREAM)
        return (*result = weir_item_copy(file)) ? WEIR_OK : weir_no_memory(error);
    path name = {0};
    draft *draft = NULL;
    weir_status status = name_output(stage, file, &name, error);
    if (status == WEIR_OK)
        status = draft_write(stage, name.text, weir_item_data(file), weir_item_shape(file)->length,
                             &draft, error);
    *result = draft;
    return status;
}

static void discard(weir_stage *stage, void *draft)
{
    const writer *self = weir_stage_state(stage);
    if (self->target == TO_STREAM)
        weir_item_free(draft);
    else
        draft_discard(draft);
}

/* Only where another sink could otherwise have written before this one fails. */
static weir_status approve(weir_stage *stage, const weir_item *item, const void *written,
                           weir_error *error)
{
    const writer *self = weir_stage_state(stage);
    if (weir_stage_request(stage)->sink_count == 1)
        return WEIR_OK;
    weir_status status = foresee(&self->publisher, ((const draft *)written)->name, item, error);
    return status == WEIR_INVALID ? WEIR_FAILED : status;
}

static weir_status add_to_stream(weir_stage *stage, weir_item *file, weir_error *error)
{
    writer *self = weir_stage_state(stage);
    if (self->outlet.descriptor < 0 &&
        (draft_open(stage, self->outlet.name, &self->video, &self->outlet.descriptor, error) ||
         !(self->first_frame = weir_item_copy(file)))) {
        weir_item_free(file);
        return self->video ? weir_no_memory(error) : (error->status = WEIR_FATAL);
    }
    return outlet_write(&self->outlet, file, error);
}

static weir_status commit(weir_stage *stage, const weir_item *item, void *written,
                          weir_error *error)
{
    const writer *self = weir_stage_state(stage);
    if (self->target == TO_STREAM)
        return add_to_stream(stage, written, error);
    draft *draft = written;
    path written_as = {0};
    weir_status status = draft_publish(&self->publisher, draft, item, &written_as, error);
    if (status == WEIR_OK &&
        !outputs_remember(&self->publisher, item, draft->name, written_as.text))
        status = weir_no_memory(error);
    draft_discard(draft);
    return status;
}

static weir_status mark(weir_stage *stage, const weir_marker *marker, weir_error *error)
{
    writer *self = weir_stage_state(stage);
    self->outlet.missing += marker->kind == WEIR_INPUT_FAILED;
    if (marker->kind != WEIR_STREAM_END)
        return WEIR_OK;
    self->outlet.missing += marker->number;
    weir_status status = outlet_finish(&self->outlet, error);
    if (status != WEIR_OK || !self->video)
        return status;
    return draft_publish(&self->publisher, self->video, self->first_frame, &(path){0}, error);
}

const weir_operator weir_write = {
    .size = sizeof(weir_operator),
    .name = "write",
    .help =
        "Write image files, by default under the input's key and in its format\n"
        "What a format cannot hold is converted: JPEG shows transparency on background, JPEG and "
        "WebP scale deeper samples to 8 bits, and PNG holds float as 16 bits. The ICC profile is "
        "always written, if it suits the pixels; an orientation or a preview never is.",
    .params = WEIR_PARAMS(params),
    .sink = {.commit = commit,
             .draft = write_draft,
             .approve = approve,
             .discard = discard,
             .encoding = encoding,
             .mark = mark,
             .screen = screen,
             .recall = recall},
    .state_size = sizeof(writer),
    .prepare = prepare,
    .open = open_output,
    .release = release,
    .begin = begin,
};
