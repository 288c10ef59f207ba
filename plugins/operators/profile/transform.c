/* Sampling a transform of Little CMS into tables.
 *
 * Intents, black points and the kinds of profile are all left to that library. A shaper is fitted
 * to its results, and kept if it then predicts them; otherwise they go in a grid. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <lcms2.h>

#include "transform.h"

enum {
    PROBES = 6, /* along each axis; one more than a divisor of 255 */
    CAUSE_SIZE = 256,
};

#define TOLERANCE (0.5 / 255)
#define BLACK_NOISE 1e-6
#define NEARLY_WHITE 0.999

typedef struct profiles {
    cmsContext context;
    cmsHPROFILE from, to;
    uint32_t intent;
} profiles;

uint32_t icc_colors(icc profile)
{
    if (profile.size < sizeof(cmsICCHeader) ||
        memcmp(profile.data + offsetof(cmsICCHeader, magic), "acsp", 4) != 0)
        return 0;
    const uint8_t *name = profile.data + offsetof(cmsICCHeader, colorSpace);
    return memcmp(name, "GRAY", 4) == 0 ? 1 : memcmp(name, "RGB ", 4) == 0 ? 3 : 0;
}

static bool is_gray(cmsHPROFILE profile)
{
    return cmsGetColorSpace(profile) == cmsSigGrayData;
}

/* Colours are four floats either way. A gray profile reads or writes only the first. */
static cmsHTRANSFORM link_profiles(const profiles *pair)
{
    const cmsUInt32Number gray = TYPE_GRAY_FLT | EXTRA_SH(3);
    return cmsCreateTransformTHR(pair->context, pair->from,
                                 is_gray(pair->from) ? gray : TYPE_RGBA_FLT, pair->to,
                                 is_gray(pair->to) ? gray : TYPE_RGBA_FLT, pair->intent, 0);
}

/* To the nearest within 0 and 1. NaN, which a damaged profile may give, becomes 0. */
static float clip(float value)
{
    return value > 1 ? 1 : value > 0 ? value : 0;
}

static void sample_grid(cmsHTRANSFORM link, int size, float (*grid)[4])
{
    int count = size * size * size;
    for (int i = 0; i < count; i++)
        for (int c = 0, rest = i; c < 3; c++, rest /= size)
            grid[i][c] = (float)(rest % size) / (float)(size - 1);
    cmsDoTransform(link, grid, grid, (cmsUInt32Number)count);
    for (int i = 0; i < count; i++)
        for (int c = 0; c < 3; c++)
            grid[i][c] = clip(grid[i][c]);
}

/* Moves the target's curves into the shaper, so that the profile describes linear light. */
static bool take_encoding(const profiles *pair, shaper *fit)
{
    static const cmsTagSignature tags[] = {cmsSigRedTRCTag, cmsSigGreenTRCTag, cmsSigBlueTRCTag};
    const int steps = 1 << OCTAVE_BITS, colors = is_gray(pair->to) ? 1 : 3;
    cmsToneCurve *straight = cmsBuildGamma(pair->context, 1);
    bool taken = straight;
    for (int c = 0; c < colors && taken; c++) {
        const cmsToneCurve *curve = cmsReadTag(pair->to, colors == 1 ? cmsSigGrayTRCTag : tags[c]);
        cmsToneCurve *inverse = curve ? cmsReverseToneCurve(curve) : NULL;
        for (int i = 0; i < OCTAVES * steps + 2 && inverse; i++) {
            float light = ldexpf((float)(steps + i % steps), i / steps - OCTAVES - OCTAVE_BITS);
            fit->encoding[c][i] = clip(cmsEvalToneCurveFloat(inverse, i ? light : 0));
        }
        taken = inverse;
        cmsFreeToneCurve(inverse);
    }
    for (int c = 0; c < colors && taken; c++)
        taken = cmsWriteTag(pair->to, colors == 1 ? cmsSigGrayTRCTag : tags[c], straight);
    cmsFreeToneCurve(straight);
    return taken;
}

static void light_of(cmsHTRANSFORM to_light, int channel, float value, float light[4])
{
    float color[4] = {0};
    color[channel] = value;
    cmsDoTransform(to_light, color, light, 1);
}

/* What one channel adds to black is its column of the matrix, and how that grows is its curve. */
static void fit_channel(cmsHTRANSFORM to_light, int channel, shaper *fit)
{
    float black[4] = {0}, light[4] = {0};
    light_of(to_light, channel, 0, black);
    light_of(to_light, channel, 1, light);
    int strongest = 0;
    for (int row = 0; row < 3; row++) {
        fit->matrix[row][channel] = light[row] - black[row];
        fit->matrix[row][3] = black[row];
        if (fabsf(fit->matrix[row][channel]) > fabsf(fit->matrix[strongest][channel]))
            strongest = row;
    }
    float full = fit->matrix[strongest][channel];
    for (int i = 0; i <= STEPS && full != 0; i++) {
        light_of(to_light, channel, (float)i / STEPS, light);
        fit->decoding[channel][i] = (light[strongest] - black[strongest]) / full;
    }
    for (int level = 0; level < 256; level++)
        fit->bytes[channel][level] = fit->decoding[channel][level * (STEPS / 255)];
}

/* Works as the kernel does for 8 bits. At black and at white a curve may leap, so that noise
 * decides; those probes pass. */
static bool predicts(const shaper *fit, int channel, int probe, float expected)
{
    float light = fit->matrix[channel][3];
    for (int c = 0; c < 3; c++, probe /= PROBES)
        light += fit->matrix[channel][c] * fit->bytes[c][probe % PROBES * (255 / (PROBES - 1))];
    int exponent;
    float fraction = frexpf(fmaxf(clip(light), ldexpf(1, -OCTAVES)), &exponent);
    float octaves = (float)(OCTAVES + exponent - 2) + 2 * fraction;
    float predicted = fit->encoding[channel][lrintf(ldexpf(octaves, OCTAVE_BITS))];
    return fabsf(predicted - expected) <= TOLERANCE || fabsf(light) < BLACK_NOISE ||
           light > NEARLY_WHITE;
}

static bool fit_shaper(const profiles *pair, cmsHTRANSFORM link, shaper *fit)
{
    float expected[PROBES * PROBES * PROBES][4] = {{0}};
    sample_grid(link, PROBES, expected);
    cmsHTRANSFORM to_light = take_encoding(pair, fit) ? link_profiles(pair) : NULL;
    if (!to_light)
        return false;
    for (int c = 0; c < 3; c++)
        fit_channel(to_light, c, fit);
    cmsDeleteTransform(to_light);

    for (int probe = 0; probe < PROBES * PROBES * PROBES; probe++)
        for (int c = 0; c < (is_gray(pair->to) ? 1 : 3); c++)
            if (!predicts(fit, c, probe, expected[probe][c]))
                return false;
    return true;
}

static bool tabulate(const profiles *pair, cmsHTRANSFORM link, transform *made)
{
    shaper *fit = calloc(1, sizeof *fit);
    if (!fit || fit_shaper(pair, link, fit)) {
        *made = (transform){TRANSFORM_SHAPER, fit, sizeof *fit};
        return fit;
    }
    free(fit);
    size_t size = sizeof(float[4]) * GRID_SIZE * GRID_SIZE * GRID_SIZE;
    float(*grid)[4] = calloc(1, size);
    if (grid)
        sample_grid(link, GRID_SIZE, grid);
    *made = (transform){TRANSFORM_GRID, grid, size};
    return grid;
}

/* The first complaint is the nearest to the cause. */
static void keep_cause(cmsContext context, cmsUInt32Number code, const char *text)
{
    (void)code;
    char *cause = cmsGetContextUserData(context);
    for (size_t i = 0, fresh = !*cause; fresh && text[i] && i < CAUSE_SIZE - 1; i++)
        cause[i] = (char)(text[i] >= ' ' && text[i] <= '~' ? text[i] : '?');
}

weir_status transform_make(icc from, icc to, uint32_t intent, transform *made, weir_error *error)
{
    *made = (transform){TRANSFORM_COPY, NULL, 0};
    char cause[CAUSE_SIZE] = "";
    profiles pair = {cmsCreateContext(NULL, cause), .intent = intent};
    if (!pair.context)
        return weir_no_memory(error);
    cmsSetLogErrorHandlerTHR(pair.context, keep_cause);
    pair.from = cmsOpenProfileFromMemTHR(pair.context, from.data, (cmsUInt32Number)from.size);
    pair.to = cmsOpenProfileFromMemTHR(pair.context, to.data, (cmsUInt32Number)to.size);
    cmsHTRANSFORM link = pair.from && pair.to ? link_profiles(&pair) : NULL;
    bool same = from.size == to.size && memcmp(from.data, to.data, to.size) == 0;

    weir_status status = WEIR_OK;
    if (!link)
        status = weir_fail(error, WEIR_FAILED, "%s", *cause ? cause : "it cannot be read");
    else if (!same && !tabulate(&pair, link, made))
        status = weir_no_memory(error);
    if (link)
        cmsDeleteTransform(link);
    cmsCloseProfile(pair.from);
    cmsCloseProfile(pair.to);
    cmsDeleteContext(pair.context);
    return status;
}
