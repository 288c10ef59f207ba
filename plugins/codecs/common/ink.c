/* CMYK to sRGB: through the file's profile, or else as if the inks were ideal. */
#include <lcms2.h>

#include "picture.h"

ink ink_open(span profile, const weir_shape *shape)
{
    ink ink = {.sample = shape->sample, .alpha = shape->channels == 4};
    if (!profile.size || !(ink.context = cmsCreateContext(NULL, NULL)))
        return ink;
    cmsHPROFILE press = cmsOpenProfileFromMemTHR(ink.context, profile.data, (uint32_t)profile.size);
    cmsHPROFILE screen = cmsCreate_sRGBProfileTHR(ink.context);
    uint32_t layout = BYTES_SH((uint32_t)weir_sample_size(ink.sample)) | EXTRA_SH(ink.alpha);
    if (press && screen) /* a profile of another space gives no transform */
        ink.transform = cmsCreateTransformTHR(
            ink.context, press, COLORSPACE_SH(PT_CMYK) | CHANNELS_SH(4) | layout, screen,
            COLORSPACE_SH(PT_RGB) | CHANNELS_SH(3) | layout, INTENT_PERCEPTUAL,
            cmsFLAGS_BLACKPOINTCOMPENSATION | cmsFLAGS_COPY_ALPHA);
    cmsCloseProfile(press);
    cmsCloseProfile(screen);
    return ink;
}

static inline void multiply(const uint8_t *cmyk, uint8_t *rgb, uint32_t count, weir_sample sample,
                            bool alpha)
{
    uint32_t white = white_of(sample);
    for (size_t x = 0, in = 0, out = 0; x < count; x++, in += 4 + alpha, out += 3 + alpha) {
        uint32_t light = white - level_at(cmyk, in + 3, sample);
        for (size_t c = 0; c < 3; c++)
            set_level(rgb, out + c, sample,
                      ((white - level_at(cmyk, in + c, sample)) * light + white / 2) / white);
        if (alpha)
            set_level(rgb, out + 3, sample, level_at(cmyk, in + 4, sample));
    }
}

void ink_to_rgb(const ink *ink, const uint8_t *cmyk, uint8_t *rgb, uint32_t count)
{
    if (ink->transform)
        cmsDoTransform(ink->transform, cmyk, rgb, count);
    else if (ink->sample == WEIR_U8) /* with a constant type there is no division */
        multiply(cmyk, rgb, count, WEIR_U8, ink->alpha);
    else
        multiply(cmyk, rgb, count, WEIR_U16, ink->alpha);
}

void ink_close(ink *ink)
{
    if (ink->transform)
        cmsDeleteTransform(ink->transform);
    if (ink->context)
        cmsDeleteContext(ink->context);
}
