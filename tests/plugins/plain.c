/* A codec that holds any image as it is in memory, after "PIX " and four 32-bit numbers. */
#include <string.h>

#include <weir/codec.h>

typedef struct start {
    char signature[4];
    uint32_t width, height, channels, sample;
} start;

static weir_status probe(const weir_item *file, const weir_decoding *settings, weir_header *header,
                         weir_error *error)
{
    (void)settings;
    const start *at = weir_item_data(file);
    uint64_t size = weir_item_shape(file)->length;
    if (size >= sizeof *at)
        header->shape = weir_image_shape(at->width, at->height, at->channels, at->sample);
    if (size < sizeof *at || size - sizeof *at != weir_shape_size(&header->shape))
        return weir_fail(error, WEIR_FAILED, "it has the wrong length");
    return WEIR_OK;
}

static weir_status decode(const weir_item *file, const weir_decoding *settings, weir_item *image,
                          void *pixels, weir_error *error)
{
    (void)settings, (void)error;
    const start *at = weir_item_data(file);
    memcpy(pixels, at + 1, weir_shape_size(weir_item_shape(image)));
    return WEIR_OK;
}

static weir_status encode(const weir_item *image, const weir_encoding *settings, weir_item *file,
                          weir_error *error)
{
    (void)settings;
    const weir_shape *shape = weir_item_shape(image);
    weir_shape bytes = weir_bytes_shape(sizeof(start) + weir_shape_size(shape));
    start *at = weir_item_allocate(file, &bytes, error);
    if (!at)
        return error->status;
    *at =
        (start){{'P', 'I', 'X', ' '}, shape->width, shape->height, shape->channels, shape->sample};
    memcpy(at + 1, weir_item_data(image), weir_shape_size(shape));
    return WEIR_OK;
}

static const weir_codec plain = {
    .size = sizeof(weir_codec),
    .name = "pix",
    .extensions = "pix",
    .signatures = "50495820",
    .probe = probe,
    .decode = decode,
    .encode = encode,
};

WEIR_PLUGIN(.codecs = WEIR_CODECS(&plain));
