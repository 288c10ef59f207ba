/* Decoding PNG: palettes and tRNS are expanded, 16 bits are kept, and gamma is left alone. */
#include <stdlib.h>
#include <string.h>

#include "codec.h"

typedef struct decoder {
    png_structp png;
    png_infop info;
    const uint8_t *next;
    size_t left;
    uint8_t *stored; /* the picture before it is turned upright */
    weir_error *error;
} decoder;

static void read_bytes(png_structp png, png_bytep to, size_t size)
{
    decoder *self = png_get_io_ptr(png);
    if (size > self->left)
        png_error(png, "the file ends early (still being copied?)");
    memcpy(to, self->next, size);
    self->next += size;
    self->left -= size;
}

static int orientation_of(const decoder *self)
{
    png_bytep exif;
    png_uint_32 size;
    return png_get_eXIf_1(self->png, self->info, &size, &exif) ? exif_orientation(exif, size) : 1;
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

static weir_status keep_profile(const decoder *self, weir_item *image)
{
    png_charp name;
    png_bytep profile;
    png_uint_32 size;
    int compression;
    if (!png_get_iCCP(self->png, self->info, &name, &compression, &profile, &size))
        return WEIR_OK;
    return attach_profile(image, profile, size, self->error);
}

static weir_status read_pixels(decoder *self, weir_item *image, uint8_t *pixels)
{
    weir_shape shape = shape_of(self);
    size_t stride = weir_shape_stride(&shape);
    int orientation = orientation_of(self);
    png_set_expand(self->png);
    png_use_host_order(self->png);
    int passes = png_set_interlace_handling(self->png);
    png_read_update_info(self->png, self->info);
    if (png_get_rowbytes(self->png, self->info) != stride)
        png_error(self->png, "it decodes to another size than it states");
    if (orientation != 1 && !(self->stored = malloc(weir_shape_size(&shape))))
        png_error(self->png, "there is not memory enough to turn it upright");

    uint8_t *rows = self->stored ? self->stored : pixels;
    for (int pass = 0; pass < passes; pass++)
        for (uint32_t y = 0; y < shape.height; y++)
            png_read_row(self->png, rows + y * stride, NULL);
    png_read_end(self->png, NULL);
    for (uint32_t y = 0; y < shape.height && self->stored; y++)
        orient_row(rows + y * stride, y, orientation, weir_item_shape(image), pixels);
    return keep_profile(self, image);
}

/* Fills in `header` or else `pixels`. */
static weir_status attempt(decoder *self, weir_header *header, weir_item *image, void *pixels)
{
    if (setjmp(png_jmpbuf(self->png)))
        return WEIR_FAILED;
    png_set_read_fn(self->png, self, read_bytes);
    png_set_user_limits(self->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* the engine has its own */
    png_read_info(self->png, self->info);
    if (!header)
        return read_pixels(self, image, pixels);
    header->shape = orient_shape(shape_of(self), orientation_of(self));
    return WEIR_OK;
}

static weir_status run(const weir_item *file, weir_header *header, weir_item *image, void *pixels,
                       weir_error *error)
{
    decoder self = {
        .next = weir_item_data(file), .left = weir_item_shape(file)->length, .error = error};
    self.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, png_on_error, png_on_warning);
    self.info = png_create_info_struct(self.png);
    weir_status status = self.info ? attempt(&self, header, image, pixels) : weir_no_memory(error);
    png_destroy_read_struct(&self.png, &self.info, NULL);
    free(self.stored);
    return status;
}

weir_status png_probe(const weir_item *file, const weir_decoding *settings, weir_header *header,
                      weir_error *error)
{
    (void)settings;
    return run(file, header, NULL, NULL, error);
}

weir_status png_decode(const weir_item *file, const weir_decoding *settings, weir_item *image,
                       void *pixels, weir_error *error)
{
    (void)settings;
    return run(file, NULL, image, pixels, error);
}
