/* Encoding TIFF: deflated strips in the image's own sample type. Through libtiff, the bytes would
 * depend on which deflate library it was built with. */
#include <stdlib.h>

#include "../deflate/deflate.h"
#include "codec.h"

/* The value of a tag: `count` numbers, given as a list. */
#define NUMBERS(type, count, ...) \
    ((span){(const uint8_t *)(const type[]){__VA_ARGS__}, (count) * sizeof(type)})
#define SHORT(number) TYPE_SHORT, NUMBERS(uint16_t, 1, (uint16_t)(number))
#define LONG(number) TYPE_LONG, NUMBERS(uint32_t, 1, number)

typedef uint8_t lanes __attribute__((vector_size(16)));

typedef struct encoder {
    const weir_item *image;
    const weir_shape *shape;
    uint32_t strip_height, strip_count;
    uint32_t *offsets, *sizes;
    uint8_t *strip;
    deflater *deflater;
} encoder;

typedef struct own_tag {
    uint32_t name;
    tag_type type;
    span value;
} own_tag;

/* TIFF's horizontal predictor. */
static void subtract_left(const uint8_t *row, const weir_shape *shape, uint8_t *to)
{
    size_t count = (size_t)shape->width * shape->channels, back = shape->channels, i = back;
    weir_sample sample = shape->sample;
    memcpy(to, row, back * weir_sample_size(sample));
    for (lanes here, left; sample == WEIR_U8 && i + sizeof here <= count; i += sizeof here) {
        memcpy(&here, row + i, sizeof here);
        memcpy(&left, row + i - back, sizeof left);
        here -= left;
        memcpy(to + i, &here, sizeof here);
    }
    for (; i < count; i++)
        set_level(to, i, sample, level_at(row, i, sample) - level_at(row, i - back, sample));
}

static void write_strips(const encoder *self, output *output)
{
    size_t stride = weir_shape_stride(self->shape);
    for (uint32_t i = 0, top = 0; i < self->strip_count; i++, top += self->strip_height) {
        uint32_t height = MIN(self->strip_height, self->shape->height - top);
        const uint8_t *rows = (const uint8_t *)weir_item_data(self->image) + top * stride;
        bool predicted = self->shape->sample != WEIR_F32;
        for (uint32_t y = 0; y < height && predicted; y++)
            subtract_left(rows + y * stride, self->shape, self->strip + y * stride);
        size_t start = output->size;
        deflater_add(self->deflater, (span){predicted ? self->strip : rows, height * stride}, true,
                     output);
        self->offsets[i] = (uint32_t)start;
        self->sizes[i] = (uint32_t)(output->size - start);
    }
}

static void write_tags(const encoder *self, const metadata *blocks, output *output)
{
    const weir_shape *shape = self->shape;
    uint16_t bits = (uint16_t)(8 * weir_sample_size(shape->sample));
    uint16_t format = shape->sample == WEIR_F32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT;
    size_t table_size = self->strip_count * sizeof(uint32_t);
    const own_tag own[] = {
        {TIFFTAG_IMAGEWIDTH, LONG(shape->width)},
        {TIFFTAG_IMAGELENGTH, LONG(shape->height)},
        {TIFFTAG_BITSPERSAMPLE, TYPE_SHORT,
         NUMBERS(uint16_t, shape->channels, bits, bits, bits, bits)},
        {TIFFTAG_COMPRESSION, SHORT(COMPRESSION_ADOBE_DEFLATE)},
        {TIFFTAG_PHOTOMETRIC,
         SHORT(shape->channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB)},
        {TIFFTAG_STRIPOFFSETS, TYPE_LONG, {(uint8_t *)self->offsets, table_size}},
        {TIFFTAG_SAMPLESPERPIXEL, SHORT(shape->channels)},
        {TIFFTAG_ROWSPERSTRIP, LONG(self->strip_height)},
        {TIFFTAG_STRIPBYTECOUNTS, TYPE_LONG, {(uint8_t *)self->sizes, table_size}},
        {TIFFTAG_XRESOLUTION, TYPE_RATIONAL, NUMBERS(uint32_t, 2, 72, 1)},
        {TIFFTAG_YRESOLUTION, TYPE_RATIONAL, NUMBERS(uint32_t, 2, 72, 1)},
        {TIFFTAG_PLANARCONFIG, SHORT(PLANARCONFIG_CONTIG)},
        {TIFFTAG_RESOLUTIONUNIT, SHORT(RESUNIT_INCH)},
        {TIFFTAG_PREDICTOR,
         SHORT(shape->sample == WEIR_F32 ? PREDICTOR_NONE : PREDICTOR_HORIZONTAL)},
        {TIFFTAG_EXTRASAMPLES, TYPE_SHORT,
         NUMBERS(uint16_t, shape->channels % 2 == 0, EXTRASAMPLE_UNASSALPHA)},
        {TIFFTAG_SAMPLEFORMAT, TYPE_SHORT,
         NUMBERS(uint16_t, shape->channels, format, format, format, format)},
        {TIFFTAG_XMLPACKET, TYPE_BYTE, blocks->xmp},
        {TIFFTAG_RICHTIFFIPTC, TYPE_OPAQUE, blocks->iptc},
        {TIFFTAG_ICCPROFILE, TYPE_OPAQUE, blocks->profile},
    };
    tags tags = {0};
    for (size_t i = 0; i < COUNT(own); i++)
        tags_set(&tags, own[i].name, own[i].type, own[i].value);
    tags_read(&tags, blocks->exif, 0); /* which may have a resolution */
    tags_write(&tags, output);
}

weir_status tiff_encode(const weir_item *image, const weir_encoding *settings, weir_item *file,
                        weir_error *error)
{
    encoder self = {.image = image, .shape = weir_item_shape(image)};
    size_t stride = weir_shape_stride(self.shape);
    self.strip_height = (uint32_t)MIN(self.shape->height, MAX(DEFLATE_BLOCK / stride, 1));
    self.strip_count = (self.shape->height - 1) / self.strip_height + 1;
    self.offsets = calloc(self.strip_count, sizeof *self.offsets);
    self.sizes = calloc(self.strip_count, sizeof *self.sizes);
    self.strip = malloc(self.strip_height * stride);
    self.deflater = deflater_new(settings->compression);
    selection selection;
    output output = {
        .failed = !metadata_select(&selection, image, self.shape->channels, settings->metadata) ||
                  !self.offsets || !self.sizes || !self.strip || !self.deflater};
    if (!output.failed) {
        tags_write_header(&output);
        write_strips(&self, &output);
        write_tags(&self, &selection.blocks, &output);
    }
    selection_free(&selection);
    deflater_free(self.deflater);
    free(self.strip);
    free(self.sizes);
    free(self.offsets);
    weir_status status = WEIR_OK;
    if (output.size > UINT32_MAX)
        status = weir_fail(error, WEIR_FAILED,
                           "as TIFF it would pass 4 GiB; resize it, or write it with format = png");
    return output_finish(&output, status, file, error);
}
