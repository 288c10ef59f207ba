/* Encoding PNG, a band of rows at a time, each with the filter that does best on a sample of it. */
#include <stdlib.h>

#include "codec.h"

enum {
    SAMPLE_EVERY = 11,      /* rows */
    LEAST_SAMPLE = 8 << 10, /* bytes; a smaller band is tried whole */
    LEAST_CHUNK = 1 << 20,  /* bytes */
};

typedef uint16_t deep_lanes __attribute__((vector_size(FILTER_MARGIN)));

typedef struct encoder {
    const weir_item *image;
    weir_shape shape; /* as stored */
    size_t stride, pitch;
    uint32_t band_height;
    uint8_t *rows;     /* the row above the band and then the band, `pitch` apart, with margins */
    uint8_t *filtered; /* the band */
    deflater *deflater;
} encoder;

static uint8_t *row_in_band(const encoder *self, size_t index)
{
    return self->rows + FILTER_MARGIN + (index + 1) * self->pitch;
}

static void load_row(const encoder *self, uint32_t y, uint8_t *to)
{
    const uint8_t *row = row_as(self->image, y, &self->shape, NULL, to);
    if (row != to)
        memcpy(to, row, self->stride);
    if (self->shape.sample == WEIR_U8 || __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
        return;
    for (size_t i = 0; i < self->stride; i += sizeof(deep_lanes)) {
        deep_lanes samples;
        memcpy(&samples, to + i, sizeof samples);
        samples = samples << 8 | samples >> 8;
        memcpy(to + i, &samples, sizeof samples);
    }
}

static span filter_rows(const encoder *self, filter filter, uint32_t first, uint32_t end,
                        uint32_t step)
{
    size_t size = 0;
    for (uint32_t i = first; i < end; i += step, size += 1 + self->stride)
        filter_row(filter, row_in_band(self, i), row_in_band(self, i) - self->pitch, self->stride,
                   self->stride / self->shape.width, self->filtered + size);
    return (span){self->filtered, size};
}

static filter choose_filter(const encoder *self, uint32_t height)
{
    filter best = FILTER_PAETH;
    uint64_t least = UINT64_MAX;
    uint32_t step = MIN(SAMPLE_EVERY, 1 + height * self->stride / LEAST_SAMPLE);
    for (int filter = FILTER_PAETH; filter >= FILTER_NONE; filter--) {
        uint64_t bits =
            deflate_estimate(filter_rows(self, filter, MIN(step, height) / 2, height, step));
        best = bits < least ? (enum filter)filter : best;
        least = MIN(bits, least);
    }
    return best;
}

static void write_pixels(const encoder *self, output *output)
{
    size_t start = chunk_begin(output, "IDAT");
    for (uint32_t top = 0, height; top < self->shape.height; top += height) {
        height = MIN(self->band_height, self->shape.height - top);
        for (uint32_t i = 0; i < height; i++)
            load_row(self, top + i, row_in_band(self, i));
        span band = filter_rows(self, choose_filter(self, height), 0, height, 1);
        if (output->size - start >= LEAST_CHUNK) {
            chunk_end(output, start);
            start = chunk_begin(output, "IDAT");
        }
        deflater_add(self->deflater, band, top + height == self->shape.height, output);
        memcpy(self->rows + FILTER_MARGIN, row_in_band(self, height - 1), self->stride);
    }
    chunk_end(output, start);
}

static void write_file(const encoder *self, weir_metadata policy, output *output)
{
    static const uint8_t color_types[] = {0, 4, 2, 6};
    const weir_shape *shape = &self->shape;
    output_add_span(output, SIGNATURE);
    size_t start = chunk_begin(output, "IHDR");
    output_add_big_endian(output, shape->width, 4);
    output_add_big_endian(output, shape->height, 4);
    uint8_t depth = shape->sample == WEIR_U8 ? 8 : 16;
    output_add(output, (uint8_t[5]){depth, color_types[shape->channels - 1]}, 5);
    chunk_end(output, start);

    selection selection;
    output->failed |= !metadata_select(&selection, self->image, shape->channels, policy);
    chunks_write(&selection.blocks, self->deflater, output);
    selection_free(&selection);
    write_pixels(self, output);
    chunk_end(output, chunk_begin(output, "IEND"));
}

weir_status png_encode(const weir_item *image, const weir_encoding *settings, weir_item *file,
                       weir_error *error)
{
    encoder self = {.image = image, .shape = *weir_item_shape(image)};
    self.shape.sample = self.shape.sample == WEIR_U8 ? WEIR_U8 : WEIR_U16;
    self.stride = weir_shape_stride(&self.shape);
    self.pitch = self.stride + 2 * FILTER_MARGIN;
    self.band_height = (uint32_t)MIN(self.shape.height, MAX(DEFLATE_BLOCK / self.pitch, 1));
    self.rows = calloc(self.band_height + 1, self.pitch);
    self.filtered = malloc(self.band_height * self.pitch);
    self.deflater = deflater_new(settings->compression);
    output output = {.failed = !self.rows || !self.filtered || !self.deflater};
    if (!output.failed)
        write_file(&self, settings->metadata, &output);
    deflater_free(self.deflater);
    free(self.filtered);
    free(self.rows);
    return output_finish(&output, WEIR_OK, file, error);
}
