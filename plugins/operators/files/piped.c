/* Standard input, and files that are streams: one picture, or the frames of Y4M or MJPEG. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "../../common/y4m.h"
#include "../common/frames.h"
#include "../common/inlet.h"
#include "foreign.h"
#include "load.h"
#include "piped.h"
#include "reader.h"

#define JPEG_START "\xff\xd8\xff"

typedef struct stream {
    inlet in;
    frame_source frames;
    weir_emitter *out;
    weir_error *error;
} stream;

static weir_status need(stream *self, size_t bytes)
{
    if (bytes > LARGEST_FILE)
        return weir_fail(self->error, WEIR_FATAL, "%s holds a picture of more than 4 GiB",
                         self->in.name);
    return inlet_need(&self->in, self->frames.stage, bytes, self->error);
}

static bool has_at(const stream *self, size_t offset, const char *text)
{
    return self->in.size >= offset + strlen(text) &&
           memcmp(self->in.data + offset, text, strlen(text)) == 0;
}

static weir_status emit_frame(stream *self, const char *extension, const char *before, size_t size)
{
    weir_item *frame = frame_new(&self->frames, extension);
    weir_status status = frame ? inlet_take_payload(&self->in, size, before, frame, self->error)
                               : weir_no_memory(self->error);
    return frame_emit(&self->frames, self->out, frame, status, self->error);
}

/* For the cause that is set. Nothing after it can be found, so it is the last. */
static weir_status fail_frame(stream *self)
{
    return frame_emit(&self->frames, self->out, frame_new(&self->frames, "y4m"), WEIR_FAILED,
                      self->error);
}

static weir_status read_whole(stream *self)
{
    weir_status status = WEIR_OK;
    while (status == WEIR_OK && !self->in.ended)
        status = need(self, self->in.size + 1);
    if (status != WEIR_OK)
        return status;
    weir_engine *engine = weir_stage_engine(self->frames.stage);
    const char *format = weir_format_of(engine, self->in.data, self->in.size);
    path key = {0};
    path_join(&key, self->frames.name);
    if (format && !*extension_of(key.text)) {
        const char *extension = weir_format_extension(engine, format);
        path_add(&key, ".", 1);
        path_add(&key, extension, strlen(extension));
    }
    weir_item *item = weir_item_new(engine, key.text);
    status = item && weir_item_set_path(item, self->frames.path)
                 ? inlet_take_payload(&self->in, self->in.size, "", item, self->error)
                 : weir_no_memory(self->error);
    if (status == WEIR_OK)
        return weir_emit(self->out, item, self->error);
    weir_item_free(item);
    return status;
}

/* Its size with the line break, or 0 if there is no such line. */
static weir_status find_line(stream *self, size_t *size)
{
    for (*size = 0;;) {
        size_t most = self->in.size < Y4M_LONGEST_LINE ? self->in.size : Y4M_LONGEST_LINE;
        const char *end = most ? memchr(self->in.data, '\n', most) : NULL;
        *size = end ? (size_t)(end - self->in.data) + 1 : 0;
        if (end || most == Y4M_LONGEST_LINE || self->in.ended)
            return WEIR_OK;
        weir_status status = need(self, most + 1);
        if (status != WEIR_OK)
            return status;
    }
}

static weir_status take_header(stream *self, size_t size, y4m_header *header, char *start)
{
    if (y4m_parse(self->in.data, self->in.size, header, self->error) != WEIR_OK)
        return WEIR_FAILED;
    uint64_t most = (uint64_t)weir_key_int(self->frames.stage, "max_pixels");
    if ((uint64_t)header->width * header->height > most)
        return weir_fail(self->error, WEIR_FAILED, "%ux%u is more than max_pixels (%" PRIu64 ")",
                         header->width, header->height, most);
    snprintf(start, Y4M_LONGEST_LINE + sizeof Y4M_FRAME, "%.*s" Y4M_FRAME, (int)size,
             self->in.data);
    weir_timing *timing = &self->frames.timing;
    timing->rate = header->rate;
    timing->unit = (weir_ratio){header->rate.below, header->rate.above};
    timing->aspect = header->aspect;
    inlet_take(&self->in, size);
    return WEIR_OK;
}

/* Each frame becomes a file of its own, so that any worker can decode it. */
static weir_status read_y4m(stream *self)
{
    y4m_header header = {0};
    char start[Y4M_LONGEST_LINE + sizeof Y4M_FRAME] = "";
    weir_status status;
    for (size_t line; (status = find_line(self, &line)) == WEIR_OK && self->in.size;) {
        self->frames.timing.time = (int64_t)self->frames.number;
        if (y4m_begins(self->in.data, self->in.size)) {
            if (take_header(self, line, &header, start) != WEIR_OK)
                return fail_frame(self);
            continue;
        }
        if (!line || !has_at(self, 0, "FRAME")) {
            weir_fail(self->error, WEIR_FAILED, "the stream is damaged from here on");
            return fail_frame(self);
        }
        inlet_take(&self->in, line);
        size_t size = y4m_frame_size(&header);
        if ((status = need(self, size)) != WEIR_OK ||
            (status = emit_frame(self, "y4m", start, size < self->in.size ? size : self->in.size)))
            break;
    }
    return status;
}

/* Follows a JPEG's markers to its end, or to where the next one begins. `compound` means that more
 * pictures may follow as part of the same file. */
static weir_status find_jpeg_end(stream *self, size_t *at, bool *compound)
{
    for (*at = 2;;) {
        weir_status status = need(self, *at + 2);
        const uint8_t *data = (const uint8_t *)self->in.data;
        if (status != WEIR_OK || self->in.size < *at + 2) {
            *at = self->in.size;
            return status;
        }
        uint8_t code = data[*at + 1];
        if (data[*at] != 0xff || code == 0xff) {
            const uint8_t *next = memchr(data + *at + 1, 0xff, self->in.size - *at - 1);
            *at = next ? (size_t)(next - data) : self->in.size;
        } else if (code == 0xd8 || code == 0xd9) {
            *at += code == 0xd9 ? 2 : 0;
            return WEIR_OK;
        } else if (code < 0xc0 || (code >= 0xd0 && code <= 0xd7)) {
            *at += 2;
        } else if ((status = need(self, *at + 7)) != WEIR_OK || self->in.size < *at + 7) {
            *at = self->in.size;
            return status;
        } else {
            data = (const uint8_t *)self->in.data;
            *compound |= code == 0xe2 && has_at(self, *at + 4, "MPF");
            *at += 2 + ((size_t)data[*at + 2] << 8 | data[*at + 3]);
        }
    }
}

/* Cameras pad their frames with zeros. */
static weir_status skip_padding(stream *self, size_t *at)
{
    weir_status status;
    while ((status = need(self, *at + 3)) == WEIR_OK && *at < self->in.size && !self->in.data[*at])
        ++*at;
    return status;
}

static weir_status skip_to_jpeg(stream *self)
{
    weir_status status;
    while ((status = need(self, 3)) == WEIR_OK && self->in.size && !has_at(self, 0, JPEG_START))
        inlet_take(&self->in, 1);
    return status;
}

/* It is a video only if a second JPEG follows the first. */
static weir_status read_jpegs(stream *self)
{
    size_t size;
    bool compound = false;
    weir_status status = find_jpeg_end(self, &size, &compound);
    size_t next = size;
    if (status == WEIR_OK)
        status = skip_padding(self, &next);
    if (status == WEIR_OK && (compound || !has_at(self, next, JPEG_START)))
        return read_whole(self);
    while (status == WEIR_OK && (status = emit_frame(self, "jpg", "", size)) == WEIR_OK &&
           (status = skip_to_jpeg(self)) == WEIR_OK && self->in.size)
        status = find_jpeg_end(self, &size, &compound);
    return status;
}

weir_status read_stream(const weir_stage *stage, weir_emitter *out, const char *path,
                        const char *key, weir_error *error)
{
    bool standard = strcmp(path, "-") == 0;
    stream self = {
        {standard ? STDIN_FILENO : open_stream(path, error),
         .name = standard ? "standard input" : path},
        {stage, standard ? "stdin" : key, path, .may_drop = weir_key_bool(stage, "drop")},
        out,
        error,
    };
    if (self.in.descriptor < 0) /* it fails in the same way when it is loaded */
        return emit_file(stage, out, path, (label){key, ""}, NULL, error);
    weir_status status = need(&self, sizeof Y4M_SIGNATURE);
    if (status == WEIR_OK)
        status = y4m_begins(self.in.data, self.in.size) ? read_y4m(&self)
                 : has_at(&self, 0, JPEG_START)         ? read_jpegs(&self)
                                                        : read_whole(&self);
    inlet_free(&self.in);
    if (!standard)
        close(self.in.descriptor);
    return status;
}
