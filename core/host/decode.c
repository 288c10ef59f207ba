/* From a file's bytes to its codec and its header, or all the way to an image. */
#include <inttypes.h>

#include "base/error.h"
#include "host/decode.h"
#include "host/engine.h"
#include "host/item.h"

weir_status probe_file(const weir_item *file, const weir_decoding *settings,
                       const weir_codec **codec, weir_header *header, weir_error *error)
{
    const char *format = weir_format_of(file->engine, weir_item_data(file), file->shape.length);
    if (!format) {
        weir_fail(error, WEIR_FAILED,
                  file->shape.length ? "not an image in any format that Weir can read"
                                     : "the file is empty");
        return WEIR_FAILED;
    }
    TRY(catalog_codec(&file->engine->catalog, format, codec, error));
    *header = (weir_header){.size = sizeof *header};
    TRY((*codec)->probe(file, settings, header, error));

    const weir_shape *shape = &header->shape;
    uint64_t limit = settings->max_pixels;
    if (limit && (uint64_t)shape->width * shape->height > limit)
        return weir_fail(error, WEIR_FAILED, "%ux%u is more than max_pixels (%" PRIu64 ")",
                         shape->width, shape->height, limit);
    if (weir_shape_size(shape) == SIZE_MAX)
        return weir_fail(error, WEIR_FAILED, "an image cannot be %ux%u", shape->width,
                         shape->height);
    return WEIR_OK;
}

static weir_status decode_file(const weir_item *file, const weir_decoding *settings,
                               weir_item *image, weir_error *error)
{
    const weir_codec *codec;
    weir_header header;
    TRY(probe_file(file, settings, &codec, &header, error));
    void *pixels = weir_item_allocate(image, &header.shape, error);
    return pixels ? codec->decode(file, settings, image, pixels, error) : error->status;
}

weir_status weir_decode(weir_engine *engine, const void *bytes, size_t size, uint64_t max_pixels,
                        weir_item **image, weir_error *error)
{
    weir_decoding settings = {.size = sizeof settings, .max_pixels = max_pixels};
    weir_shape shape = weir_bytes_shape(size);
    weir_item *file = weir_item_new(engine, NULL);
    *image = weir_item_new(engine, NULL);
    weir_status status = file && *image ? weir_item_wrap(file, &shape, bytes, NULL, NULL, error)
                                        : weir_no_memory(error);
    if (status == WEIR_OK)
        status = decode_file(file, &settings, *image, error);
    weir_item_free(file);
    if (status != WEIR_OK) {
        weir_item_free(*image);
        *image = NULL;
    }
    return status;
}
