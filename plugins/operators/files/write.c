/* The sink of most pipelines: image files in a folder, one file, or standard output. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "foreign.h"
#include "writer.h"

static const weir_param params[] = {
    WRITER_PARAMS,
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

typedef struct image_writer {
    writer writer;
    const char *format; /* NULL to keep each input's */
    bool copies;
} image_writer;

/* A name that ends in a format's extension chooses that format. */
static weir_status follow_extension(weir_stage *stage, const char *name, weir_error *error)
{
    image_writer *self = weir_stage_state(stage);
    const char *extension = is_mjpeg(name) ? "jpg" : extension_of(name);
    const char *implied = weir_format_named(weir_stage_engine(stage), extension);
    if (implied && self->format && strcmp(implied, self->format) != 0)
        return weir_key_error(stage, "format", error, "writes %s, which does not suit the name %s",
                              self->format, name);
    self->format = implied && !self->copies ? implied : self->format;
    return WEIR_OK;
}

static const char *extension_for(const weir_stage *stage, const weir_item *item)
{
    const image_writer *self = weir_stage_state(stage);
    return self->format ? weir_format_extension(weir_stage_engine(stage), self->format)
                        : extension_of(weir_item_key(item));
}

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    image_writer *self = weir_stage_state(stage);
    const char *format = weir_key_text(stage, "format");
    self->copies = format && strcasecmp(format, "copy") == 0;
    if (format && !self->copies &&
        !(self->format = weir_format_named(weir_stage_engine(stage), format)))
        return weir_key_error(stage, "format", error,
                              "has no codec for the format \"%s\"; try jpeg, png or copy", format);
    self->writer.extension_for = extension_for;
    const char *name = weir_key_text(stage, "name") ? weir_key_text(stage, "name") : "";
    weir_status status = writer_prepare(
        stage, weir_format_named(weir_stage_engine(stage), extension_of(name)), error);
    return status == WEIR_OK ? follow_extension(stage, name, error) : status;
}

static weir_status open_file(weir_stage *stage, weir_error *error)
{
    const weir_request *request = weir_stage_request(stage);
    bool is_video = is_stream(request->output);
    if (is_video && request->resume)
        return weir_fail(error, WEIR_INVALID, "writing the video %s cannot be resumed",
                         request->output);
    weir_status status = writer_open(stage, is_video ? TO_STREAM : TO_FILE, error);
    return status == WEIR_OK ? follow_extension(stage, request->output, error) : status;
}

static weir_status open_output(weir_stage *stage, weir_error *error)
{
    const weir_request *request = weir_stage_request(stage);
    const char *extension = writer_file_extension(stage);
    if (weir_format_named(weir_stage_engine(stage), extension) ||
        (*extension && is_stream(request->output)))
        return open_file(stage, error);
    if (is_container_extension(extension))
        return weir_fail(error, WEIR_INVALID,
                         "to write %s, end the pipeline with the operator video", request->output);
    if (is_foreign_extension(extension))
        return weir_fail(error, WEIR_INVALID, "no codec is installed that could write %s",
                         request->output);
    return writer_open(stage, TO_FOLDER, error);
}

static weir_status encoding(const weir_stage *stage, const weir_item *item, weir_encoding *settings,
                            weir_error *error)
{
    (void)error;
    const image_writer *self = weir_stage_state(stage);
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

const weir_operator weir_write = {
    .size = sizeof(weir_operator),
    .name = "write",
    .help =
        "Write image files, by default under the input's key and in its format\n"
        "What a format cannot hold is converted: JPEG shows transparency on background, JPEG and "
        "WebP scale deeper samples to 8 bits, and PNG holds float as 16 bits. The ICC profile is "
        "always written, if it suits the pixels; an orientation or a preview never is.",
    .params = WEIR_PARAMS(params),
    .sink = {.commit = writer_commit,
             .draft = writer_draft,
             .approve = writer_approve,
             .discard = writer_discard,
             .encoding = encoding,
             .mark = writer_mark,
             .screen = writer_screen,
             .recall = writer_recall,
             .encodes_anywhere = true},
    .state_size = sizeof(image_writer),
    .prepare = prepare,
    .open = open_output,
    .release = writer_release,
    .begin = writer_begin,
};
