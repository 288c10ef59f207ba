/* Keeping ICC profiles with pixels that they describe. */
#include <string.h>

#include "picture.h"

enum {
    HEADER_SIZE = 128,
    SPACE_OFFSET = 16
};

static bool describes(const uint8_t *profile, size_t size, uint32_t channels)
{
    return profile && size >= HEADER_SIZE &&
           memcmp(profile + SPACE_OFFSET, channels < 3 ? "GRAY" : "RGB ", 4) == 0;
}

weir_status attach_profile(weir_item *image, const uint8_t *profile, size_t size, weir_error *error)
{
    if (!describes(profile, size, weir_item_shape(image)->channels))
        return WEIR_OK;
    return weir_item_attach(image, WEIR_PROFILE, profile, size) ? WEIR_OK : weir_no_memory(error);
}

const uint8_t *profile_for(const weir_item *image, uint32_t channels, size_t *size)
{
    const uint8_t *profile = weir_item_attachment(image, WEIR_PROFILE, size);
    return describes(profile, *size, channels) ? profile : NULL;
}
