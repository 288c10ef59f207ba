/* Gaussian blur, and sharpening by its opposite. */
#include <math.h>

#include "tiling.h"

#include "gaussian.cl.h"
#include "gaussian_cpu.cl.h"
#include "gaussian_fixed.cl.h"
#include "gaussian_gpu.cl.h"
#include "summands.cl.h"
#include "window.cl.h"
#include "window_cpu.cl.h"

enum {
    LARGEST_SIGMA = 100,
    LARGEST_FIXED_RADIUS = 12,
    LARGEST_FIXED_AMOUNT = 2,
    BLOCK = 8, /* as in gaussian.cl */
    GPU_GROUP_SIZE = 256,
};

static float weight_at(int distance, double sigma, double sum, bool fixed)
{
    double weight = (distance ? exp(-distance * distance / (2 * sigma * sigma)) : 1) / sum;
    return (float)(fixed ? (2 * floor(fmin(weight * 16384, 16383)) + 1) / 32768 : weight);
}

static bool add_gaussian(weir_stage *stage, const char *condition, int radius, bool fixed)
{
    float padded[2 * (4 * LARGEST_SIGMA + BLOCK)] = {0}, *center = padded + BLOCK - 1 + radius;
    double sigma = weir_key_float(stage, "sigma"), sum = 1;
    for (int i = 1; i <= radius; i++)
        sum += 2 * exp(-i * i / (2 * sigma * sigma));
    for (int i = 0; i <= radius; i++)
        center[-i] = center[i] = weight_at(i, sigma, sum, fixed);
    return weir_stage_add_source(stage, "%s\n#define RADIUS %d\n#define FIXED %d\n", condition,
                                 radius, fixed) &&
           add_weights(stage, padded, 2 * (size_t)(radius + BLOCK) - 1);
}

/* Where the margins leave at least half of a chunk, a tile takes just that one. */
static tile gpu_tile(int radius)
{
    uint32_t margins = (2 * (uint32_t)radius + 3) / 4 * 4;
    uint32_t width = GPU_GROUP_SIZE - (margins <= GPU_GROUP_SIZE / 2 ? margins : 0);
    return (tile){width, BLOCK, GPU_GROUP_SIZE};
}

/* clang-format off */
static const char kernels[] =
    "#define WEIGHTED KEY_PREMULTIPLY\n" summands_cl
    "#if CPU && FIXED\n"
    "#define REACH_X RADIUS\n#define REACH_Y RADIUS\n#define SEPARABLE 1\n#define RANKED 0\n"
    window_cl
    "#endif\n"
    gaussian_cl
    "#if CPU && FIXED\n" gaussian_fixed_cl window_cpu_cl
    "#elif CPU" gaussian_cpu_cl
    "#else" gaussian_gpu_cl
    "#endif\n";
/* clang-format on */

/* What lies beyond 3.5 sigmas moves an 8-bit sample by a quarter of a level at most. Under a sixth
 * of a pixel, even the nearest neighbours weigh too little for a float. Fixed point is for where
 * its errors, which grow with the taps and the amount, stay well under a level. */
static weir_status prepare(weir_stage *stage, weir_error *error)
{
    double sigma = weir_key_float(stage, "sigma"), amount = weir_key_float(stage, "amount");
    int radius = sigma < 1.0 / 6 ? 0 : (int)ceil(4 * sigma - 0.5);
    int radius_8 = (int)fmin(radius, ceil(3.5 * sigma - 0.5));
    bool fixed = radius_8 <= LARGEST_FIXED_RADIUS && amount <= LARGEST_FIXED_AMOUNT;
    tile cpu = {radius <= 16 ? 256 : 512, 32, 1};
    *(tiling *)weir_stage_state(stage) =
        (tiling){radius, radius, cpu, gpu_tile(radius), gpu_tile(radius_8)};
    bool added = add_tile(stage) && add_gaussian(stage, "#if LOADED_SAMPLE != U8", radius, false) &&
                 add_gaussian(stage, "#elif HAS_ALPHA(LOADED_CHANNELS)", radius_8, false) &&
                 add_gaussian(stage, "#else", radius_8, fixed) &&
                 weir_stage_add_source(stage, "#endif\n#define FIXED_AMOUNT %d\n%s",
                                       (int)fmin(round(amount * 16384), 32767), kernels);
    return added ? WEIR_OK : weir_no_memory(error);
}

#define PREMULTIPLY_HELP "Weigh colours by their alpha, so that transparency leaves no fringe"

static const weir_param blur_params[] = {
    {"sigma", WEIR_FLOAT, "The standard deviation, in pixels", .fallback = "1", .min = 0,
     .max = LARGEST_SIGMA},
    {"premultiply", WEIR_BOOL, PREMULTIPLY_HELP, .fallback = "yes"},
    {0},
};

const weir_operator weir_blur = {
    .size = sizeof(weir_operator),
    .name = "blur",
    .help =
        "Blur with a Gaussian\n"
        "Edges are replicated, and alpha is blurred too. The filter is cut off at 3.5 sigma for "
        "8 bits, which are within a level of the exact result, and otherwise at 4.",
    .params = WEIR_PARAMS(blur_params),
    TILED_MAP,
    .prepare = prepare,
};

static const weir_param sharpen_params[] = {
    {"sigma", WEIR_FLOAT, "The size of the detail to bring out, in pixels", .fallback = "1",
     .min = 0, .max = LARGEST_SIGMA},
    {"amount", WEIR_FLOAT, "How much of it to add", .fallback = "1", .min = 0, .max = 20},
    {"premultiply", WEIR_BOOL, PREMULTIPLY_HELP, .fallback = "yes"},
    {0},
};

const weir_operator weir_sharpen = {
    .size = sizeof(weir_operator),
    .name = "sharpen",
    .help = "Sharpen with an unsharp mask\n"
            "x + amount (x - blur(x)), with the blur not rounded. Alpha is left alone.",
    .params = WEIR_PARAMS(sharpen_params),
    TILED_MAP,
    .prepare = prepare,
};
