/* Opening a TIFF in memory and finding its page, with handlers that belong to the one file. */
#include <stdio.h>

#include "codec.h"

enum {
    MOST_DIRECTORIES = 10000,
    MOST_SUBDIRECTORIES = 16,
    LINEAR_RAW = 34892,
};

static tmsize_t read_bytes(thandle_t handle, void *to, tmsize_t size)
{
    source *self = handle;
    span part = span_part(self->file, self->position, (uint64_t)size);
    self->ran_out |= part.size != (size_t)size;
    if (part.size)
        memcpy(to, part.data, part.size);
    self->position += part.size;
    return (tmsize_t)part.size;
}

static tmsize_t write_nothing(thandle_t handle, void *from, tmsize_t size)
{
    (void)handle, (void)from, (void)size;
    return -1;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence)
{
    source *self = handle;
    uint64_t base = whence == SEEK_CUR ? self->position : whence == SEEK_END ? self->file.size : 0;
    return self->position = base + offset;
}

static int close_nothing(thandle_t handle)
{
    (void)handle;
    return 0;
}

static toff_t size_of(thandle_t handle)
{
    return ((source *)handle)->file.size;
}

/* Returning 1 keeps libtiff from going on to its global handlers, which print. */
WEIR_PRINTF(4, 0)
static int on_error(TIFF *tiff, void *user, const char *module, const char *format, va_list values)
{
    (void)tiff, (void)module;
    source *self = user;
    if (!*self->complaint)
        vsnprintf(self->complaint, sizeof self->complaint, format, values);
    return 1;
}

/* Most warnings are about odd tags, but some decoders only warn of data that is missing. */
WEIR_PRINTF(4, 0)
static int on_warning(TIFF *tiff, void *user, const char *module, const char *format,
                      va_list values)
{
    static const char *const signs[] = {"Premature", "premature",       "Corrupt JPEG",
                                        "Bad code",  "length mismatch", "Improper JPEG strip"};
    (void)tiff, (void)module;
    source *self = user;
    char text[sizeof self->complaint];
    vsnprintf(text, sizeof text, format, values);
    for (size_t i = 0; i < COUNT(signs) && !*self->complaint; i++)
        if (strstr(text, signs[i]) && !strstr(text, "extraneous"))
            memcpy(self->complaint, text, sizeof text);
    return 1;
}

weir_status source_fail(const source *self, weir_error *error)
{
    if (self->ran_out)
        return weir_fail(error, WEIR_FAILED, ENDS_EARLY);
    return weir_fail(error, WEIR_FAILED, "the TIFF cannot be read: %s",
                     *self->complaint ? self->complaint : "it is damaged");
}

static bool holds_sensor_data(const tags *tags)
{
    uint64_t photometric = tag_number(tags_find(tags, TIFFTAG_PHOTOMETRIC), 0);
    return photometric == PHOTOMETRIC_CFA || photometric == LINEAR_RAW ||
           tags_find(tags, TIFFTAG_DNGVERSION).value.size;
}

/* Such a file starts with a preview, which would pass for its picture. */
static bool is_camera_raw(span file)
{
    tags first = {0};
    tags_read(&first, file, 0);
    tag children = tags_find(&first, TIFFTAG_SUBIFD);
    bool raw = span_begins(span_from(file, 8), LITERAL("CR\2")) || holds_sensor_data(&first);
    for (size_t i = 0; i < MOST_SUBDIRECTORIES && tag_number(children, i) && !raw; i++) {
        tags child = {0};
        tags_read(&child, file, tag_number(children, i));
        raw = holds_sensor_data(&child);
    }
    return raw;
}

static bool is_page(TIFF *tiff)
{
    uint32_t kind = 0;
    TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind);
    return !(kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK));
}

static weir_status find_page(source *self, bool count_all, weir_error *error)
{
    uint64_t first = 0;
    bool has_children = TIFFGetField(self->tiff, TIFFTAG_SUBIFD, &(uint16_t){0}, &(void *){0});
    for (int seen = 1;; seen++) {
        if (is_page(self->tiff) && !self->pages++)
            first = TIFFCurrentDirOffset(self->tiff);
        if (TIFFLastDirectory(self->tiff) || (self->pages && !count_all) ||
            seen == MOST_DIRECTORIES)
            break;
        if (TIFFReadDirectory(self->tiff))
            continue;
        if (self->pages > 1)
            return WEIR_OK; /* it is refused for its pages anyway */
        return source_fail(self, error);
    }
    if (!self->pages && has_children)
        return weir_fail(error, WEIR_FAILED,
                         "this TIFF has only a preview for a page, as camera raw does, for which "
                         "no codec is installed");
    if (first && first != TIFFCurrentDirOffset(self->tiff) &&
        !TIFFSetSubDirectory(self->tiff, first))
        return source_fail(self, error);
    return WEIR_OK;
}

weir_status source_open(source *self, const weir_item *file, const weir_decoding *settings,
                        weir_error *error)
{
    *self = (source){.file = span_of_file(file)};
    if (is_camera_raw(self->file))
        return weir_fail(error, WEIR_FAILED, "this is camera raw, for which no codec is installed");
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return weir_no_memory(error);
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, self);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, self);
    /* Not mapped, so that every read past the end is seen. */
    self->tiff = TIFFClientOpenExt("TIFF", "rm", self, read_bytes, write_nothing, seek,
                                   close_nothing, size_of, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    weir_status status =
        self->tiff ? find_page(self, !settings->first_frame, error) : source_fail(self, error);
    if (status == WEIR_OK)
        status = check_frames(settings, self->pages, "pages", error);
    if (status == WEIR_OK && self->ran_out)
        status = source_fail(self, error);
    if (status == WEIR_OK)
        tags_read(&self->tags, self->file, TIFFCurrentDirOffset(self->tiff));
    *self->complaint = 0; /* about tags that it could do without */
    return status;
}

void source_close(source *self)
{
    if (self->tiff)
        TIFFClose(self->tiff);
}
