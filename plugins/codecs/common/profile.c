/* Keeping ICC profiles with pixels that they describe. */
#include <lcms2.h>

#include "picture.h"

enum {
    HEADER_SIZE = 128,
    SPACE_OFFSET = 16,
    DATE_OFFSET = 24,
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

void profile_save(void *profile, output *output)
{
    cmsUInt32Number size = 0;
    if (profile && cmsSaveProfileToMem(profile, NULL, &size) && output_reserve(output, size) &&
        cmsSaveProfileToMem(profile, output->data, &size)) {
        /* The first of January 2000, lest the bytes depend on the time of the run. */
        memcpy(output->data + DATE_OFFSET, (uint8_t[12]){0x07, 0xd0, 0, 1, 0, 1}, 12);
        output->size = size;
    }
    cmsCloseProfile(profile);
}

/* With the primaries of sRGB. A profile whose curve gives lightness, not luminance, is left out. */
static span as_rgb(span gray, output *room)
{
    static const cmsCIExyY white = {0.3127, 0.3290, 1};
    static const cmsCIExyYTRIPLE primaries = {{0.64, 0.33, 1}, {0.30, 0.60, 1}, {0.15, 0.06, 1}};
    cmsContext context = cmsCreateContext(NULL, NULL);
    if (!context)
        return (span){0};
    cmsHPROFILE source = cmsOpenProfileFromMemTHR(context, gray.data, (uint32_t)gray.size);
    cmsToneCurve *curve =
        source && cmsGetPCS(source) == cmsSigXYZData ? cmsReadTag(source, cmsSigGrayTRCTag) : NULL;
    if (curve)
        profile_save(cmsCreateRGBProfileTHR(context, &white, &primaries,
                                            (cmsToneCurve *[]){curve, curve, curve}),
                     room);
    cmsCloseProfile(source);
    cmsDeleteContext(context);
    return span_of_output(room);
}

span profile_for(const weir_item *image, uint32_t channels, output *room)
{
    uint32_t had = weir_item_shape(image)->channels;
    span own = if_it_describes(span_attached(image, WEIR_PROFILE), had);
    return own.size && had < 3 && channels >= 3 ? as_rgb(own, room) : own;
}
