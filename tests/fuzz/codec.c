/* Decoding a file with the one codec that the program has. */
#include "../../plugins/codecs/metadata/metadata.h"
#include "fuzz.h"
#include "host/decode.h"

enum {
    MOST_PIXELS = 1 << 16 /* as max_pixels; larger pictures only make the fuzzer slow */
};

static void select_metadata(const weir_item *image, weir_metadata policy)
{
    selection chosen;
    EXPECT(metadata_select(&chosen, image, 3, policy));
    const metadata *blocks = &chosen.blocks;
    const span all[] = {blocks->profile, blocks->exif, blocks->xmp, blocks->iptc, blocks->notes};
    for (size_t i = 0; i < COUNT(all); i++)
        touch(all[i].data, all[i].size);
    selection_free(&chosen);
}

/* The pixels are not the item's own, since the engine's pools would hide an overrun. */
static weir_status decode(const weir_codec *codec, const weir_item *file,
                          const weir_decoding *settings, const weir_shape *shape, weir_error *error)
{
    weir_item *image = new_item();
    void *pixels = malloc(weir_shape_size(shape));
    EXPECT(pixels && weir_item_wrap(image, shape, pixels, free, pixels, error) == WEIR_OK);
    weir_status status = codec->decode(file, settings, image, pixels, error);
    if (status == WEIR_OK)
        select_metadata(image, WEIR_METADATA_KEEP);
    weir_item_free(image);
    return status;
}

weir_status decode_image(const char *data, size_t size, weir_error *error)
{
    weir_decoding settings = {sizeof settings, .max_pixels = MOST_PIXELS, .first_frame = true};
    weir_item *file = as_file_item(data, size);
    const weir_codec *codec;
    weir_header header;
    weir_status status = probe_file(file, &settings, &codec, &header, error);
    if (status == WEIR_OK)
        status = decode(codec, file, &settings, &header.shape, error);
    if (status == WEIR_OK) {
        int32_t width = (int32_t)header.shape.width, height = (int32_t)header.shape.height;
        settings.part = (weir_region){width / 2, height / 3, width, height - height / 3};
        EXPECT(decode(codec, file, &settings, &header.shape, error) == WEIR_OK);
    }
    weir_item_free(file);
    return status;
}
