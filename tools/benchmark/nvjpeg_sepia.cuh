/* The nvJPEG peer's pictures in device memory, and its kernels, which tone a batch in place. */
#pragma once

enum {
    MOST_PICTURES = 256, /* in a batch: their list is a kernel argument of 4 KB */
    BLOCK_THREADS = 256,
    PICTURE_BLOCKS = 256,
    RUN = 8 /* pixels of a row that a thread loads at once */
};

/* Three planes, one after another. Those of 4:2:0 chroma have half the pitch and half the rows. */
struct picture {
    unsigned char *pixels;
    int width, height;
};

struct picture_list {
    picture at[MOST_PICTURES];
};

template <int count> struct alignas(count) samples {
    unsigned char at[count];
};

static __host__ __device__ size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

/* Aligned even when halved, and padded to whole blocks, to suit any of nvJPEG's paths. */
static __host__ __device__ size_t pitch_of(picture image)
{
    return round_up(image.width, 512);
}

static __host__ __device__ size_t plane_size(picture image)
{
    return pitch_of(image) * round_up(image.height, 16);
}

/* Adding this leaves the nearest integer in a float's low bits, quicker than a conversion does. */
#define ROUNDER 12582912.0f

static __device__ float clamp(float value)
{
    return fminf(fmaxf(value, 0), 255);
}

static __device__ float level(float value)
{
    return clamp(value) + ROUNDER - ROUNDER;
}

static __device__ unsigned char to_byte(float value)
{
    return __float_as_uint(clamp(value) + ROUNDER);
}

static __device__ float3 sepia(float red, float green, float blue)
{
    return {.393f * red + .769f * green + .189f * blue, .349f * red + .686f * green + .168f * blue,
            .272f * red + .534f * green + .131f * blue};
}

/* A row of blocks takes a picture, and a thread takes every so many runs of it. */
static __global__ void tone_rgb(const __grid_constant__ picture_list list)
{
    picture image = list.at[blockIdx.y];
    size_t pitch = pitch_of(image), plane = plane_size(image);
    int across = (image.width + RUN - 1) / RUN;
    for (int run = blockIdx.x * BLOCK_THREADS + threadIdx.x; run < across * image.height;
         run += PICTURE_BLOCKS * BLOCK_THREADS) {
        auto *place = (samples<RUN> *)(image.pixels + run / across * pitch) + run % across;
        samples<RUN> red = place[0], green = place[plane / RUN], blue = place[2 * plane / RUN];
#pragma unroll
        for (int x = 0; x < RUN; x++) {
            float3 toned = sepia(red.at[x], green.at[x], blue.at[x]);
            red.at[x] = to_byte(toned.x);
            green.at[x] = to_byte(toned.y);
            blue.at[x] = to_byte(toned.z);
        }
        place[0] = red;
        place[plane / RUN] = green;
        place[2 * plane / RUN] = blue;
    }
}

/* Goes to RGB and back, with chroma centred on zero. Adds the toned pixel to the sum. */
static __device__ unsigned char tone_pixel(float luma, float blue, float red, float3 *sum)
{
    float3 toned = sepia(level(luma + 1.402f * red), level(luma - .344136f * blue - .714136f * red),
                         level(luma + 1.772f * blue));
    toned = {level(toned.x), level(toned.y), level(toned.z)};
    *sum = {sum->x + toned.x, sum->y + toned.y, sum->z + toned.z};
    return to_byte(.299f * toned.x + .587f * toned.y + .114f * toned.z);
}

/* Split like tone_rgb, with runs two rows high. It repeats chroma, as nvJPEG does by default. */
static __global__ void tone_ycbcr(const __grid_constant__ picture_list list)
{
    picture image = list.at[blockIdx.y];
    size_t pitch = pitch_of(image) / RUN, plane = plane_size(image);
    auto *lumas = (samples<RUN> *)image.pixels;
    auto *blues = (samples<RUN / 2> *)(image.pixels + plane);
    auto *reds = (samples<RUN / 2> *)(image.pixels + plane + plane / 4);
    int across = (image.width + RUN - 1) / RUN, down = (image.height + 1) / 2;
    for (int run = blockIdx.x * BLOCK_THREADS + threadIdx.x; run < across * down;
         run += PICTURE_BLOCKS * BLOCK_THREADS) {
        int row = run / across, column = run % across;
        size_t chroma = row * pitch + column, top = chroma + row * pitch;
        size_t bottom = 2 * row + 1 < image.height ? top + pitch : top;
        samples<RUN> upper = lumas[top], lower = lumas[bottom];
        samples<RUN / 2> blue = blues[chroma], red = reds[chroma];
#pragma unroll
        for (int pair = 0; pair < RUN / 2; pair++) {
            /* The padding beside an odd width must not tint the last column. */
            if (column * RUN + 2 * pair + 1 == image.width) {
                upper.at[2 * pair + 1] = upper.at[2 * pair];
                lower.at[2 * pair + 1] = lower.at[2 * pair];
            }
            float blueness = blue.at[pair] - 128.0f, redness = red.at[pair] - 128.0f;
            float3 sum = {};
#pragma unroll
            for (int x = 2 * pair; x < 2 * pair + 2; x++) {
                upper.at[x] = tone_pixel(upper.at[x], blueness, redness, &sum);
                lower.at[x] = tone_pixel(lower.at[x], blueness, redness, &sum);
            }
            blue.at[pair] = to_byte(128 + (.5f * sum.z - .168736f * sum.x - .331264f * sum.y) / 4);
            red.at[pair] = to_byte(128 + (.5f * sum.x - .418688f * sum.y - .081312f * sum.z) / 4);
        }
        lumas[top] = upper;
        lumas[bottom] = lower;
        blues[chroma] = blue;
        reds[chroma] = red;
    }
}
