/* From an image to a frame's planes, in the layout that it came in if it came from Y4M. */
#include <stdlib.h>

#include "codec.h"

typedef struct encoder {
    const weir_item *image;
    const uint8_t *background;
    weir_shape taken; /* as its rows are read */
    y4m_header header;
    levels levels;
    uint8_t *planes, *room;
    float *rows; /* red, green and blue, then luma and the two colours; each `span` long */
    size_t span;
} encoder;

static const y4m_layout *usual_layout(const weir_encoding *settings)
{
    int subsampling = settings->subsampling;
    return y4m_layout_named(subsampling == 422                         ? "422"
                            : subsampling == 440 || subsampling == 444 ? "444"
                                                                       : "420jpeg");
}

static y4m_header choose_header(const weir_item *image, const weir_encoding *settings)
{
    const weir_shape *shape = weir_item_shape(image);
    y4m_header header;
    weir_error unused;
    size_t size;
    const char *line = weir_item_attachment(image, Y4M_HEADER, &size);
    if (!y4m_begins(line, size) || y4m_parse(line, size, &header, &unused) != WEIR_OK) {
        header = (y4m_header){.aspect = {1, 1}, 'p', usual_layout(settings), 8};
        const weir_timing *timing = weir_item_attachment(image, WEIR_TIMING, &size);
        if (size >= sizeof *timing) {
            header.rate = timing->rate;
            header.aspect = timing->aspect;
        }
    } else if (!header.layout->has_color && shape->channels > 2) {
        header.layout = header.bits > 8 ? y4m_layout_named("420") : usual_layout(settings);
    }
    header.rate = header.rate.below ? header.rate : (weir_ratio){25, 1};
    header.width = shape->width;
    header.height = shape->height;
    return header;
}

static void read_rgb(const encoder *self, uint32_t y)
{
    const weir_shape *taken = &self->taken;
    const uint8_t *restrict row = row_as(self->image, y, taken, self->background, self->room);
    float *restrict rgb = self->rows;
    size_t width = taken->width, span = self->span, channels = taken->channels;
    if (taken->sample == WEIR_U8 && channels == 3) {
        for (size_t x = 0; x < width; x++) {
            rgb[x] = row[3 * x];
            rgb[span + x] = row[3 * x + 1];
            rgb[2 * span + x] = row[3 * x + 2];
        }
        return;
    }
    for (size_t c = 0; c < 3; c++)
        for (size_t x = 0; x < width; x++)
            rgb[c * span + x] = (float)level_at(row, x * channels + c % channels, taken->sample);
}

/* Adds to the colours, which begin one sample into their rows. */
static void from_rgb(const float *restrict rgb, size_t width, size_t span, float *restrict luma,
                     float *restrict blue, float *restrict red)
{
    for (size_t x = 0; x < width; x++) {
        luma[x] = RED_SHARE * rgb[x] + GREEN_SHARE * rgb[span + x] + BLUE_SHARE * rgb[2 * span + x];
        blue[x + 1] += rgb[2 * span + x] - luma[x];
        red[x + 1] += rgb[x] - luma[x];
    }
}

static void write_row(const encoder *self, const float *restrict row, size_t count, float scale,
                      float zero, size_t first)
{
    float most = (float)((1 << self->header.bits) - 1);
    uint8_t *restrict to = self->planes + (self->header.bits > 8 ? 2 * first : first);
    if (self->header.bits == 8) {
        for (size_t x = 0; x < count; x++)
            to[x] = (uint8_t)nearest_level(row[x] * scale + zero, most);
        return;
    }
    for (size_t x = 0; x < count; x++) {
        int32_t level = nearest_level(row[x] * scale + zero, most);
        to[2 * x] = (uint8_t)level;
        to[2 * x + 1] = (uint8_t)(level >> 8);
    }
}

/* `wide` has a sample to spare at each end. */
static void halve(float *restrict wide, size_t width, bool centred, float *restrict narrow)
{
    wide[0] = wide[1];
    wide[width + 1] = wide[width];
    float before = centred ? 0 : 0.25f, after = centred ? 0.5f : 0.25f;
    for (size_t x = 0; x < (width + 1) / 2; x++)
        narrow[x] = before * wide[2 * x] + 0.5f * wide[2 * x + 1] + after * wide[2 * x + 2];
}

/* The rows of the image that share one of each colour plane. */
ALSO_FOR_AVX2 static void encode_band(const encoder *self, size_t band)
{
    const y4m_header *header = &self->header;
    size_t width = header->width, span = self->span, top = band << header->layout->half_height;
    size_t count = MIN((size_t)1 << header->layout->half_height, header->height - top);
    float *luma = self->rows + 3 * span, white = (float)white_of(self->taken.sample);
    memset(luma + span, 0, 2 * span * sizeof *luma);
    for (size_t y = top; y < top + count; y++) {
        read_rgb(self, (uint32_t)y);
        from_rgb(self->rows, width, span, luma, luma + span, luma + 2 * span);
        write_row(self, luma, width, self->levels.luma_steps / white, self->levels.black,
                  y * width);
    }
    size_t narrow = y4m_color_width(header);
    for (size_t plane = 0; plane < 2 && narrow; plane++) {
        float *color = luma + (plane + 1) * span, share = plane ? RED_SHARE : BLUE_SHARE;
        if (header->layout->half_width)
            halve(color, width, header->layout->centred, luma);
        write_row(self, header->layout->half_width ? luma : color + 1, narrow,
                  self->levels.color_steps / (2 * (1 - share) * white * (float)count),
                  self->levels.neutral,
                  width * header->height + (plane * y4m_color_height(header) + band) * narrow);
    }
}

weir_status y4m_encode(const weir_item *image, const weir_encoding *settings, weir_item *file,
                       weir_error *error)
{
    encoder self = {image, settings->background, *weir_item_shape(image),
                    .header = choose_header(image, settings)};
    bool has_alpha = self.taken.channels % 2 == 0;
    self.taken.sample = has_alpha || self.taken.sample == WEIR_U8 ? WEIR_U8 : WEIR_U16;
    self.taken.channels = has_alpha ? 3 : self.taken.channels;
    self.levels = levels_of(&self.header);
    self.span = self.header.width + 2;

    char line[Y4M_LONGEST_LINE];
    size_t size = y4m_print(&self.header, line);
    weir_shape shape = weir_bytes_shape(size + strlen(Y4M_FRAME) + y4m_frame_size(&self.header));
    uint8_t *data = weir_item_allocate(file, &shape, error);
    if (!data)
        return error->status;
    self.planes = mempcpy(mempcpy(data, line, size), Y4M_FRAME, strlen(Y4M_FRAME));
    self.rows = calloc(6 * self.span, sizeof *self.rows);
    self.room = malloc(weir_shape_stride(&self.taken));
    bool ready = self.rows && self.room;
    for (size_t band = 0; ready && band < y4m_color_height(&self.header); band++)
        encode_band(&self, band);
    free(self.rows);
    free(self.room);
    return ready ? WEIR_OK : fail_for_room(image, error);
}
