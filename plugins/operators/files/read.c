/* The source of most pipelines: image files, folders of them, lists of them, or standard input. */
#include "../../common/y4m.h"
#include "foreign.h"
#include "load.h"
#include "piped.h"
#include "reader.h"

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
    READER_PARAMS,
    {"drop", WEIR_BOOL, "Drop the frames of a video that come faster than they are done",
     .fallback = "no", .incidental = true},
    {0},
};

/* By its extension, so that a broken picture fails; or else by its content. */
static bool is_image(const weir_engine *engine, finding finding, const char *path)
{
    if (finding != FOUND_FILE)
        return finding == FOUND_NAMED || finding == FOUND_STANDARD;
    const char *extension = extension_of(path);
    if (weir_format_named(engine, extension) || is_foreign_extension(extension))
        return true;
    uint8_t start[TELLING_SIZE];
    return weir_format_of(engine, start, load_start(path, start, sizeof start));
}

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    (void)error;
    static const file_kind images = {is_image, "holds no image", read_stream, is_stream};
    reader_prepare(stage, &images);
    return WEIR_OK;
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

const weir_operator weir_read = {
    .size = sizeof(weir_operator),
    .name = "read",
    .help = "Read image files; the format goes by content, and the picture is turned upright\n"
            "JPEG and PNG are always read, and WebP and TIFF if their codecs were built. 16 bits "
            "and float are kept, and so is an ICC profile; CMYK becomes sRGB. A file that is "
            "damaged, cut short or in a format that Weir lacks fails alone. Y4M and MJPEG, on "
            "standard input or in a file that is named, give an item for each frame.",
    .params = WEIR_PARAMS(params),
    .source = {.produce = reader_produce,
               .load = load,
               .decoding = decoding,
               .count = reader_count,
               .owns = reader_owns,
               .settled = reader_settled},
    .state_size = sizeof(reader),
    .prepare = prepare,
    .open = reader_open,
    .release = reader_release,
    .begin = reader_begin,
};
