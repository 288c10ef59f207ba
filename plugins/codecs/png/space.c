/* PNG's other ways to name a colour space, as an ICC profile, which every format can carry. */
#include <lcms2.h>
#include <math.h>

#include "codec.h"

enum {
    UNIT = 100000, /* of gAMA and cHRM */
};

typedef struct space {
    double points[8]; /* x and y of white, red, green and blue */
    double curve[5];  /* (b x + c) to the power a from e on, and d x below */
} space;

static const space srgb = {{0.3127, 0.3290, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06},
                           {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045}};

static void set_power(space *space, double power)
{
    memcpy(space->curve, (double[]){power, 1, 0, 0, 0}, sizeof space->curve);
}

/* By the numbers of ITU-T H.273. False for others, such as HDR, which no such profile describes. */
static bool read_code_points(span codes, space *space)
{
    static const double p3[] = {0.680, 0.320, 0.265, 0.690, 0.150, 0.060};
    static const double bt2020[] = {0.708, 0.292, 0.170, 0.797, 0.131, 0.046};
    if (codes.size != 4 || codes.data[2] != 0 || codes.data[3] != 1) /* RGB, in the full range */
        return false;
    uint8_t primaries = codes.data[0], transfer = codes.data[1];
    bool video = transfer == 1 || transfer == 6 || transfer == 14 || transfer == 15;
    double power = video ? 2.4 : transfer == 4 ? 2.2 : transfer == 8 ? 1 : 0;
    if ((primaries != 1 && primaries != 9 && primaries != 12) || (power == 0 && transfer != 13))
        return false;
    if (primaries != 1)
        memcpy(space->points + 2, primaries == 9 ? bt2020 : p3, sizeof p3);
    if (power > 0)
        set_power(space, power);
    return true;
}

/* Writers that mean sRGB give its points, roughly, and a gamma of about 1 / 2.2. */
static void read_gamma_and_points(span gamma, span points, space *space)
{
    double given[COUNT(space->points)], distance = 0;
    for (size_t i = 0; i < COUNT(given) && points.size == 4 * COUNT(given); i++) {
        given[i] = (double)big_endian(points.data + 4 * i, 4) / UNIT;
        distance += fabs(given[i] - srgb.points[i]);
    }
    if (distance > 0.01)
        memcpy(space->points, given, sizeof given);
    double exponent = gamma.size == 4 ? (double)big_endian(gamma.data, 4) / UNIT : 0;
    if (exponent >= 0.1 && exponent <= 10 && (distance > 0.01 || fabs(exponent - 1 / 2.2) > 0.01))
        set_power(space, 1 / exponent);
}

static bool differ(const double *first, const double *second, size_t count)
{
    while (count && first[count - 1] == second[count - 1])
        count--;
    return count;
}

static void write_profile(const space *space, bool gray, cmsContext context, output *output)
{
    const double *at = space->points;
    cmsCIExyY white = {at[0], at[1], 1};
    cmsCIExyYTRIPLE primaries = {{at[2], at[3], 1}, {at[4], at[5], 1}, {at[6], at[7], 1}};
    cmsToneCurve *curve = cmsBuildParametricToneCurve(context, 4, space->curve);
    if (!curve)
        return;
    cmsHPROFILE profile = gray ? cmsCreateGrayProfileTHR(context, cmsD50_xyY(), curve)
                               : cmsCreateRGBProfileTHR(context, &white, &primaries,
                                                        (cmsToneCurve *[]){curve, curve, curve});
    profile_save(profile, output);
    cmsFreeToneCurve(curve);
}

void space_as_profile(span file, bool gray, output *profile)
{
    space space = srgb;
    if (!read_code_points(chunk_find(file, "cICP"), &space) && !chunk_find(file, "sRGB").size)
        read_gamma_and_points(chunk_find(file, "gAMA"), chunk_find(file, "cHRM"), &space);
    bool special = differ(space.curve, srgb.curve, COUNT(srgb.curve)) ||
                   (!gray && differ(space.points, srgb.points, COUNT(srgb.points)));
    cmsContext context = special ? cmsCreateContext(NULL, NULL) : NULL;
    if (context) {
        write_profile(&space, gray, context, profile);
        cmsDeleteContext(context);
    }
}
