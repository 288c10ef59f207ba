/* Encoding WebP, which holds only RGB of 8 bits, with or without alpha. */
#include <stdlib.h>
#include <webp/encode.h>
#include <webp/mux.h>

#include "codec.h"

static int add_bytes(const uint8_t *bytes, size_t size, const WebPPicture *picture)
{
    output *output = picture->custom_ptr;
    output_add(output, bytes, size);
    return !output->failed;
}

static bool configure(WebPConfig *config, const weir_encoding *settings)
{
    bool small = settings->compression == WEIR_COMPRESSION_SMALL;
    if (!WebPConfigPreset(config, WEBP_PRESET_DEFAULT, (float)settings->quality))
        return false;
    config->method = small ? 6 : 4;
    config->exact = settings->lossless; /* the colour under full transparency stays too */
    return !settings->lossless || WebPConfigLosslessPreset(config, small ? 7 : 2);
}

static bool import(WebPPicture *picture, const weir_item *image, const uint8_t *background)
{
    const weir_shape *shape = weir_item_shape(image);
    bool alpha = shape->channels % 2 == 0;
    weir_shape stored = weir_image_shape(shape->width, shape->height, alpha ? 4 : 3, WEIR_U8);
    size_t stride = weir_shape_stride(&stored);
    uint8_t *converted = NULL;
    if (shape->channels != stored.channels || shape->sample != stored.sample) {
        if (!(converted = malloc(weir_shape_size(&stored))))
            return false;
        for (uint32_t y = 0; y < stored.height; y++)
            row_as(image, y, &stored, background, converted + y * stride);
    }
    picture->width = (int)stored.width;
    picture->height = (int)stored.height;
    bool done = (alpha ? WebPPictureImportRGBA : WebPPictureImportRGB)(
        picture, converted ? converted : weir_item_data(image), (int)stride);
    free(converted);
    return done;
}

static weir_status compress(const weir_item *image, const weir_encoding *settings, output *output,
                            weir_error *error)
{
    WebPConfig config;
    WebPPicture picture;
    if (!configure(&config, settings) || !WebPPictureInit(&picture))
        return weir_fail(error, WEIR_FATAL, "libwebp is not the version that Weir was built with");
    picture.use_argb = settings->lossless;
    picture.writer = add_bytes;
    picture.custom_ptr = output;
    bool done = import(&picture, image, settings->background) && WebPEncode(&config, &picture);
    WebPEncodingError cause = picture.error_code;
    WebPPictureFree(&picture);
    if (cause == VP8_ENC_ERROR_PARTITION0_OVERFLOW || cause == VP8_ENC_ERROR_PARTITION_OVERFLOW)
        return weir_fail(error, WEIR_FAILED,
                         "it has too much detail for lossy WebP; lower the quality, or set "
                         "lossless = yes");
    return done ? WEIR_OK : fail_for_room(image, error);
}

static bool set_chunk(WebPMux *chunks, const char *type, span contents)
{
    return !contents.size ||
           WebPMuxSetChunk(chunks, type, &(WebPData){contents.data, contents.size}, 0) ==
               WEBP_MUX_OK;
}

static void add_metadata(const metadata *blocks, output *output)
{
    WebPData whole = {0};
    WebPMux *chunks = WebPMuxCreate(&(WebPData){output->data, output->size}, 0);
    output->failed |= !chunks || !set_chunk(chunks, "ICCP", blocks->profile) ||
                      !set_chunk(chunks, "EXIF", blocks->exif) ||
                      !set_chunk(chunks, "XMP ", blocks->xmp) ||
                      WebPMuxAssemble(chunks, &whole) != WEBP_MUX_OK;
    WebPMuxDelete(chunks);
    output->size = 0;
    output_add(output, whole.bytes, whole.size);
    WebPDataClear(&whole);
}

weir_status webp_encode(const weir_item *image, const weir_encoding *settings, weir_item *file,
                        weir_error *error)
{
    selection selection;
    output output = {.failed = !metadata_select(&selection, image, 3, settings->metadata)};
    const metadata *blocks = &selection.blocks;
    weir_status status = check_sides(image, "WebP", WEBP_MAX_DIMENSION, error);
    if (status == WEIR_OK)
        status = compress(image, settings, &output, error);
    if (status == WEIR_OK && (blocks->profile.size || blocks->exif.size || blocks->xmp.size))
        add_metadata(blocks, &output);
    selection_free(&selection);
    return output_finish(&output, status, file, error);
}
