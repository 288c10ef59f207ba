/* Decoding PNG: palettes and tRNS are expanded, 16 bits are kept, and samples stay as they are. */
#include <png.h>
#include <stdlib.h>

#include "codec.h"

typedef struct decoder {
    png_structp png;
    png_infop info;
    span file, rest;
    uint8_t *stored; /* rows before they are turned upright */
    const weir_decoding *settings;
    weir_error *error;
} decoder;

static void on_error(png_structp png, png_const_charp message)
{
    weir_fail(png_get_error_ptr(png), WEIR_FAILED, "%s", message);
    png_longjmp(png, 1);
}

/* Warnings are about chunks that the picture does not depend on. */
static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static void read_bytes(png_structp png, png_bytep to, size_t size)
{
    decoder *self = png_get_io_ptr(png);
    if (size > self->rest.size)
        png_error(png, ENDS_EARLY);
    if (size)
        memcpy(to, self->rest.data, size);
    self->rest = span_from(self->rest, size);
}

static int orientation_of(const decoder *self)
{
    return exif_orientation(exif_without_prefix(chunk_find(self->file, "eXIf")));
}

/* Worked out here, since png_read_update_info would allocate rows for any width that is claimed. */
static weir_shape shape_of(const decoder *self)
{
    int type = png_get_color_type(self->png, self->info);
    bool alpha =
        (type & PNG_COLOR_MASK_ALPHA) || png_get_valid(self->png, self->info, PNG_INFO_tRNS);
    return weir_image_shape(png_get_image_width(self->png, self->info),
                            png_get_image_height(self->png, self->info),
                            (type & PNG_COLOR_MASK_COLOR ? 3U : 1U) + alpha,
                            png_get_bit_depth(self->png, self->info) == 16 ? WEIR_U16 : WEIR_U8);
}

static weir_status read_header(const decoder *self, weir_header *header)
{
    if (!chunks_are_whole(self->file))
        png_error(self->png, ENDS_EARLY);
    header->shape = orient_shape(shape_of(self), orientation_of(self));
    header->scratch = orientation_of(self) == 1 ? 0 : weir_shape_size(&header->shape);
    span animation = chunk_find(self->file, "acTL");
    return check_frames(self->settings, animation.size >= 4 ? big_endian(animation.data, 4) : 1,
                        "frames", self->error);
}

static weir_status read_pixels(decoder *self, weir_item *image, uint8_t *pixels)
{
    weir_shape shape = shape_of(self);
    size_t stride = weir_shape_stride(&shape);
    int orientation = orientation_of(self);
    png_set_expand(self->png);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(self->png);
    int passes = png_set_interlace_handling(self->png);
    png_read_update_info(self->png, self->info);
    if (png_get_rowbytes(self->png, self->info) != stride)
        png_error(self->png, "it decodes to another size than it states");
    if (orientation != 1 && !(self->stored = malloc(weir_shape_size(&shape))))
        return fail_for_room(image, self->error);

    uint8_t *rows = self->stored ? self->stored : pixels;
    for (int pass = 0; pass < passes; pass++)
        for (uint32_t y = 0; y < shape.height; y++)
            png_read_row(self->png, rows + y * stride, NULL);
    png_read_end(self->png, NULL);
    if (self->stored)
        orient_all(self->stored, orientation, weir_item_shape(image), pixels);
    return chunks_attach(self->file, image, self->error);
}

/* Fills in `header` or else `pixels`. */
static weir_status attempt(decoder *self, weir_header *header, weir_item *image, void *pixels)
{
    if (setjmp(png_jmpbuf(self->png)))
        return WEIR_FAILED;
    png_set_read_fn(self->png, self, read_bytes);
    png_set_user_limits(self->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* the engine has its own */
    /* It skips all but the pixels' own chunks, and so they may be of any size. */
    png_set_keep_unknown_chunks(self->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_chunk_malloc_max(self->png, 0);
    png_read_info(self->png, self->info);
    return header ? read_header(self, header) : read_pixels(self, image, pixels);
}

static weir_status run(const weir_item *file, const weir_decoding *settings, weir_header *header,
                       weir_item *image, void *pixels, weir_error *error)
{
    decoder self = {.file = span_of_file(file), .settings = settings, .error = error};
    self.rest = self.file;
    self.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
    self.info = png_create_info_struct(self.png);
    weir_status status = self.info ? attempt(&self, header, image, pixels) : weir_no_memory(error);
    png_destroy_read_struct(&self.png, &self.info, NULL);
    free(self.stored);
    return status;
}

weir_status png_probe(const weir_item *file, const weir_decoding *settings, weir_header *header,
                      weir_error *error)
{
    return run(file, settings, header, NULL, NULL, error);
}

weir_status png_decode(const weir_item *file, const weir_decoding *settings, weir_item *image,
                       void *pixels, weir_error *error)
{
    return run(file, settings, NULL, image, pixels, error);
}
