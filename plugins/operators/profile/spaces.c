/* Making the profiles of well-known colour spaces from their primaries and curves. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include <lcms2.h>

#include "spaces.h"

/* ICC's parametric curve: light is (a x + b) ^ gamma from d on, and c x below it. */
typedef struct curve {
    double gamma, a, b, c, d;
} curve;

struct space {
    const char *name, *description;
    const curve *curve;
    const cmsCIExyY *white; /* NULL for gray */
    double primaries[3][2];
};

static const curve srgb = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
static const curve adobe = {563.0 / 256, 1, 0, 0, 0};
static const curve romm = {1.8, 1, 0, 1.0 / 16, 1.0 / 32};
static const curve video = {1 / 0.45, 1 / 1.099, 0.099 / 1.099, 1 / 4.5, 0.081};
static const curve linear = {1, 1, 0, 0, 0};
static const cmsCIExyY d65 = {0.3127, 0.3290, 1}, d50 = {0.3457, 0.3585, 1};

/* clang-format off */
static const space spaces[] = {
    {"srgb", "sRGB", &srgb, &d65, {{0.64, 0.33}, {0.30, 0.60}, {0.15, 0.06}}},
    {"display-p3", "Display P3", &srgb, &d65, {{0.68, 0.32}, {0.265, 0.69}, {0.15, 0.06}}},
    {"adobe-rgb", "Compatible with Adobe RGB (1998)", &adobe, &d65,
     {{0.64, 0.33}, {0.21, 0.71}, {0.15, 0.06}}},
    {"prophoto-rgb", "ROMM RGB", &romm, &d50,
     {{0.7347, 0.2653}, {0.1596, 0.8404}, {0.0366, 0.0001}}},
    {"rec2020", "ITU-R BT.2020", &video, &d65, {{0.708, 0.292}, {0.17, 0.797}, {0.131, 0.046}}},
    {"linear-srgb", "Linear sRGB", &linear, &d65, {{0.64, 0.33}, {0.30, 0.60}, {0.15, 0.06}}},
    {"gray", "Gray with the curve of sRGB", &srgb, NULL, {{0}}},
};
/* clang-format on */

/* strcasecmp would depend on the locale. */
static bool same_name(const char *given, const char *name)
{
    while (*name && (*given >= 'A' && *given <= 'Z' ? *given - 'A' + 'a' : *given) == *name)
        given++, name++;
    return !*name && !*given;
}

const space *space_named(const char *name)
{
    for (size_t i = 0; i < sizeof spaces / sizeof *spaces; i++)
        if (same_name(name, spaces[i].name))
            return &spaces[i];
    return NULL;
}

static cmsHPROFILE create(const space *space)
{
    const curve *c = space->curve;
    const double(*xy)[2] = space->primaries;
    cmsCIExyYTRIPLE primaries = {
        {xy[0][0], xy[0][1], 1}, {xy[1][0], xy[1][1], 1}, {xy[2][0], xy[2][1], 1}};
    cmsToneCurve *tone = cmsBuildParametricToneCurve(NULL, c->d > 0 ? 4 : 1,
                                                     (double[]){c->gamma, c->a, c->b, c->c, c->d});
    if (!tone)
        return NULL;
    cmsHPROFILE made = space->white ? cmsCreateRGBProfile(space->white, &primaries,
                                                          (cmsToneCurve *[]){tone, tone, tone})
                                    : cmsCreateGrayProfile(cmsD50_xyY(), tone);
    cmsFreeToneCurve(tone);
    return made;
}

static bool describe(cmsHPROFILE profile, const char *description)
{
    cmsMLU *text = cmsMLUalloc(NULL, 1);
    bool written = text && cmsMLUsetASCII(text, "en", "US", description) &&
                   cmsWriteTag(profile, cmsSigProfileDescriptionTag, text);
    cmsMLUfree(text);
    return written;
}

icc space_profile(const space *space)
{
    /* Little CMS writes the present time into the header; this is the start of the year 2000. */
    static const uint8_t created[12] = {2000 >> 8, 2000 & 0xff, 0, 1, 0, 1};
    cmsHPROFILE profile = create(space);
    if (!profile)
        return (icc){0};
    cmsSetProfileVersion(profile, 4.3);
    cmsUInt32Number size = 0;
    bool measured =
        describe(profile, space->description) && cmsSaveProfileToMem(profile, NULL, &size);
    uint8_t *data = measured ? malloc(size) : NULL;
    if (data && cmsSaveProfileToMem(profile, data, &size)) {
        memcpy(data + offsetof(cmsICCHeader, date), created, sizeof created);
    } else {
        free(data);
        data = NULL;
    }
    cmsCloseProfile(profile);
    return (icc){data, size};
}
