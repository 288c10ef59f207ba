/* Encoding PNG, for speed rather than the last byte. Float becomes 16 bits. */
#include <stdlib.h>
#include <string.h>

#include "codec.h"

enum {
    COMPRESSION_LEVEL = 2
};

static void write_bytes(png_structp png, png_bytep from, size_t size)
{
    output *output = png_get_io_ptr(png);
    if (!output_reserve(output, size))
        png_error(png, "there is not memory enough to encode it");
    memcpy(output->data + output->size, from, size);
    output->size += size;
}

static void flush_nothing(png_structp png)
{
    (void)png;
}

static void write_image(png_structp png, png_infop info, const weir_item *image,
                        const weir_shape *shape, uint8_t *room)
{
    static const int types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                PNG_COLOR_TYPE_RGB_ALPHA};
    png_set_user_limits(png, WEIR_MAX_SIDE, WEIR_MAX_SIDE);
    png_set_benign_errors(png, 1); /* a profile that libpng dislikes is left out */
    png_set_compression_level(png, COMPRESSION_LEVEL);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_IHDR(png, info, shape->width, shape->height, shape->sample == WEIR_U8 ? 8 : 16,
                 types[shape->channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE,
                 PNG_FILTER_TYPE_BASE);
    size_t profile_size;
    const uint8_t *profile = profile_for(image, shape->channels, &profile_size);
    if (profile)
        png_set_iCCP(png, info, "ICC", PNG_COMPRESSION_TYPE_BASE, profile,
                     (png_uint_32)profile_size);
    png_write_info(png, info);
    png_use_host_order(png);
    for (uint32_t y = 0; y < shape->height; y++)
        png_write_row(png, row_as(image, y, shape, NULL, room));
    png_write_end(png, NULL);
}

static weir_status attempt(png_structp png, png_infop info, const weir_item *image,
                           const weir_shape *shape, uint8_t *room, output *output)
{
    if (setjmp(png_jmpbuf(png)))
        return WEIR_FAILED;
    png_set_write_fn(png, output, write_bytes, flush_nothing);
    write_image(png, info, image, shape, room);
    return WEIR_OK;
}

weir_status png_encode(const weir_item *image, const weir_encoding *settings, weir_item *file,
                       weir_error *error)
{
    (void)settings;
    weir_shape shape = *weir_item_shape(image);
    shape.sample = shape.sample == WEIR_U8 ? WEIR_U8 : WEIR_U16;
    output output = {0};
    uint8_t *room = malloc(weir_shape_stride(&shape));
    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, error, png_on_error, png_on_warning);
    png_infop info = png_create_info_struct(png);
    weir_status status =
        info && room ? attempt(png, info, image, &shape, room, &output) : weir_no_memory(error);
    png_destroy_write_struct(&png, &info);
    free(room);
    return output_finish(&output, status, file, error);
}
