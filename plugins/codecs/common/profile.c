/* Keeping ICC profiles with pixels that they describe. */
#include "picture.h"

enum {
    HEADER_SIZE = 128,
    SPACE_OFFSET = 16,
    SIGNATURE_OFFSET = 36,
    LARGEST = 255 * 65519, /* what a JPEG can hold */
};

/* Without the padding that some files add, for which a reader of PNG would reject it. */
static span if_it_describes(span profile, uint32_t channels)
{
    if (profile.size >= HEADER_SIZE)
        profile = span_part(profile, 0, big_endian(profile.data, 4));
    bool fits = profile.size >= HEADER_SIZE && profile.size <= LARGEST &&
                memcmp(profile.data + SIGNATURE_OFFSET, "acsp", 4) == 0 &&
                memcmp(profile.data + SPACE_OFFSET, channels < 3 ? "GRAY" : "RGB ", 4) == 0;
    return fits ? profile : (span){0};
}

weir_status attach_profile(weir_item *image, span profile, weir_error *error)
{
    profile = if_it_describes(profile, weir_item_shape(image)->channels);
    if (profile.size && !weir_item_attach(image, WEIR_PROFILE, profile.data, profile.size))
        return weir_no_memory(error);
    return WEIR_OK;
}

span profile_for(const weir_item *image, uint32_t channels)
{
    return if_it_describes(span_attached(image, WEIR_PROFILE), channels);
}
