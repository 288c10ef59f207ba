/* Decoding WebP. Of an animation, that is the first frame on its transparent canvas. */
#include <stdlib.h>
#include <webp/decode.h>
#include <webp/demux.h>

#include "codec.h"

typedef struct decoder {
    WebPDemuxer *chunks;
    WebPIterator frame;
    weir_shape stored;
    metadata found;
} decoder;

static span find_chunk(const WebPDemuxer *chunks, const char *type)
{
    WebPChunkIterator chunk;
    if (!WebPDemuxGetChunk(chunks, type, 1, &chunk))
        return (span){0};
    span found = {chunk.chunk.bytes, chunk.chunk.size};
    WebPDemuxReleaseChunkIterator(&chunk);
    return found;
}

static weir_status open_file(decoder *self, const weir_item *file, weir_error *error)
{
    span bytes = span_of_file(file);
    uint64_t claimed = 8 + (uint64_t)__builtin_bswap32(big_endian(bytes.data + 4, 4));
    if (claimed > bytes.size)
        return weir_fail(error, WEIR_FAILED, ENDS_EARLY);
    self->chunks = WebPDemux(&(WebPData){bytes.data, bytes.size});
    if (!self->chunks || !WebPDemuxGetFrame(self->chunks, 1, &self->frame))
        return weir_fail(error, WEIR_FAILED, "its WebP chunks are damaged");
    uint32_t width = WebPDemuxGetI(self->chunks, WEBP_FF_CANVAS_WIDTH);
    uint32_t height = WebPDemuxGetI(self->chunks, WEBP_FF_CANVAS_HEIGHT);
    bool covers = (uint32_t)self->frame.width == width && (uint32_t)self->frame.height == height;
    self->stored =
        weir_image_shape(width, height, self->frame.has_alpha || !covers ? 4 : 3, WEIR_U8);
    self->found = (metadata){.profile = find_chunk(self->chunks, "ICCP"),
                             .exif = exif_without_prefix(find_chunk(self->chunks, "EXIF")),
                             .xmp = find_chunk(self->chunks, "XMP ")};
    self->found.transposed = transposes(exif_orientation(self->found.exif));
    return WEIR_OK;
}

static void close_file(decoder *self)
{
    WebPDemuxReleaseIterator(&self->frame);
    WebPDemuxDelete(self->chunks);
}

weir_status webp_probe(const weir_item *file, const weir_decoding *settings, weir_header *header,
                       weir_error *error)
{
    decoder self = {0};
    weir_status status = open_file(&self, file, error);
    if (status == WEIR_OK) {
        int orientation = exif_orientation(self.found.exif);
        header->shape = orient_shape(self.stored, orientation);
        /* libwebp holds a lossless picture whole, at four bytes a pixel. */
        header->scratch = 4 * (uint64_t)self.stored.width * self.stored.height +
                          (orientation == 1 ? 0 : weir_shape_size(&self.stored));
        status = check_frames(settings, (uint32_t)self.frame.num_frames, "frames", error);
    }
    close_file(&self);
    return status;
}

static bool draw_frame(const decoder *self, uint8_t *canvas)
{
    const WebPIterator *frame = &self->frame;
    size_t stride = weir_shape_stride(&self->stored), size = weir_shape_size(&self->stored);
    size_t start =
        (size_t)frame->y_offset * stride + (size_t)frame->x_offset * self->stored.channels;
    bool alpha = self->stored.channels == 4;
    if (alpha)
        memset(canvas, 0, size);
    return (alpha ? WebPDecodeRGBAInto : WebPDecodeRGBInto)(
        frame->fragment.bytes, frame->fragment.size, canvas + start, size - start, (int)stride);
}

static weir_status read_pixels(const decoder *self, weir_item *image, uint8_t *pixels,
                               weir_error *error)
{
    int orientation = exif_orientation(self->found.exif);
    uint8_t *stored = orientation == 1 ? NULL : malloc(weir_shape_size(&self->stored));
    if (orientation != 1 && !stored)
        return fail_for_room(image, error);
    bool drawn = draw_frame(self, stored ? stored : pixels);
    if (drawn && stored)
        orient_all(stored, orientation, weir_item_shape(image), pixels);
    free(stored);
    return drawn ? metadata_attach(image, &self->found, error)
                 : weir_fail(error, WEIR_FAILED, "its WebP pixels are damaged");
}

weir_status webp_decode(const weir_item *file, const weir_decoding *settings, weir_item *image,
                        void *pixels, weir_error *error)
{
    (void)settings;
    decoder self = {0};
    weir_status status = open_file(&self, file, error);
    if (status == WEIR_OK)
        status = read_pixels(&self, image, pixels, error);
    close_file(&self);
    return status;
}
