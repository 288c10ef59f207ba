/* Gaussian blur, and sharpening by its opposite. */
#include <math.h>

#include "tiling.h"

#include "gaussian.cl.h"
#include "gaussian_cpu.cl.h"
#include "gaussian_gpu.cl.h"
#include "summands.cl.h"

enum {
    LARGEST_SIGMA = 100,
    BLOCK = 8, /* as in gaussian.cl */
    GPU_GROUP_SIZE = 256,
};

static bool add_gaussian(weir_stage *stage, double sigma, int radius)
{
    float padded[2 * (4 * LARGEST_SIGMA + BLOCK)] = {0}, *center = padded + BLOCK - 1 + radius;
    double sum = 1;
    for (int i = 1; i <= radius; i++)
        sum += 2 * exp(-i * i / (2 * sigma * sigma));
    *center = (float)(1 / sum);
    for (int i = 1; i <= radius; i++)
        center[-i] = center[i] = (float)(exp(-i * i / (2 * sigma * sigma)) / sum);
    return weir_stage_add_source(stage, "#define RADIUS %d\n", radius) &&
           add_weights(stage, padded, 2 * (size_t)(radius + BLOCK) - 1);
}

/* Where the margins leave at least half of a chunk, a tile takes just that one. */
static tile gpu_tile(int radius)
{
    uint32_t margins = (2 * (uint32_t)radius + 3) / 4 * 4;
    uint32_t width = GPU_GROUP_SIZE - (margins <= GPU_GROUP_SIZE / 2 ? margins : 0);
    return (tile){width, BLOCK, GPU_GROUP_SIZE};
}

/* What lies beyond three sigmas moves an 8-bit sample by a third of a level at most. Under a sixth
 * of a pixel, even the nearest neighbours weigh too little for a float. */
static weir_status prepare(weir_stage *stage, weir_error *error)
{
    static const char kernels[] = "#define WEIGHTED KEY_PREMULTIPLY\n" summands_cl gaussian_cl
                                  "#if CPU" gaussian_cpu_cl "#else" gaussian_gpu_cl "#endif\n";
    double sigma = weir_key_float(stage, "sigma");
    int radius = sigma < 1.0 / 6 ? 0 : (int)ceil(4 * sigma - 0.5);
    int short_radius = (int)fmin(radius, ceil(3 * sigma));
    tile cpu = {radius <= 16 ? 256 : 512, 32, 1};
    *(tiling *)weir_stage_state(stage) =
        (tiling){radius, radius, cpu, gpu_tile(radius), gpu_tile(short_radius)};
    bool added = add_tile(stage) && weir_stage_add_source(stage, "#if LOADED_SAMPLE == U8\n") &&
                 add_gaussian(stage, sigma, short_radius) &&
                 weir_stage_add_source(stage, "#else\n") && add_gaussian(stage, sigma, radius) &&
                 weir_stage_add_source(stage, "#endif\n%s", kernels);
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
    .help = "Blur with a Gaussian\n"
            "Edges are replicated, and alpha is blurred too. The filter is cut off at 3 sigma for "
            "8 bits, and otherwise at 4.",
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
