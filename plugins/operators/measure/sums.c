/* Launching sums.cl, adding up its strips, and turning sums into means and variances. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sums.h"

/* As in sums.cl. */
enum {
    CPU_TILE_WIDTH = 512,
    CPU_TILE_HEIGHT = 32,
    GPU_TILE_WIDTH = 128,
    GPU_TILE_HEIGHT = 64,
};

/* 96 bits, the low word first. */
typedef struct counter {
    uint32_t low, middle;
    int32_t high;
} counter;

/* What the kernels leave for one item. */
typedef struct totals {
    uint32_t extremes[4][2];
    counter plain[QUANTITIES], squared[QUANTITIES], histogram[];
} totals;

static wide widen(counter counter)
{
    return counter.high * ((wide)1 << 64) + ((uint64_t)counter.middle << 32 | counter.low);
}

static void add_strip(sums *sums, const totals *strip, uint32_t bins)
{
    for (size_t c = 0; c < 4; c++)
        for (size_t end = 0; end < 2; end++)
            if (strip->extremes[c][end] > sums->extremes[c][end])
                sums->extremes[c][end] = strip->extremes[c][end];
    for (size_t i = 0; i < QUANTITIES; i++) {
        sums->plain[i] += widen(strip->plain[i]);
        sums->squared[i] += widen(strip->squared[i]);
    }
    for (size_t i = 0; i < bins; i++)
        sums->histogram[i] += widen(strip->histogram[i]);
}

static weir_grid grid_for(const weir_work *work)
{
    return weir_work_device(work)->type == WEIR_CPU
               ? weir_work_tiles(work, WEIR_OUTPUT, CPU_TILE_WIDTH, CPU_TILE_HEIGHT, 1)
               : weir_work_tiles(work, WEIR_OUTPUT, GPU_TILE_WIDTH, GPU_TILE_HEIGHT,
                                 GPU_TILE_WIDTH);
}

weir_status sums_gather(weir_work *work, const char *kernel, uint32_t bins, sums_user use)
{
    size_t count = weir_work_count(work), size = sizeof(totals) + bins * sizeof(counter);
    char *all = calloc(count, size);
    if (!all)
        return weir_no_memory(weir_work_error(work));
    weir_memory *memory = weir_work_upload(work, all, count * size);
    weir_grid grid = grid_for(work);
    weir_work_launch(work, kernel, &grid,
                     WEIR_ARGS(WEIR_MEMORY_ARG(memory), WEIR_VALUE_ARG(uint32_t, bins)));
    weir_status status = weir_work_read(work, memory, 0, all, count * size);
    for (size_t i = 0; i < count && status == WEIR_OK; i++) {
        const weir_frame *rows = weir_work_frame(work, i, WEIR_OUTPUT);
        sums *so_far = weir_work_notes(work, i, sizeof *so_far);
        if (so_far) {
            so_far->shape = *weir_work_shape(work, i, 0);
            add_strip(so_far, (const totals *)(all + i * size), bins);
        }
        if (!so_far || (rows->y + rows->height == rows->full_height && !use(work, i, so_far)))
            status = weir_no_memory(weir_work_error(work));
    }
    free(all);
    return status;
}

/* The steps in one of the 255 levels. Float is summed in those of 16 bits. */
static double steps(const sums *sums)
{
    return sums->shape.sample == WEIR_U8 ? 1 : 257;
}

static wide pixel_count(const sums *sums)
{
    return (wide)sums->shape.width * sums->shape.height;
}

double mean_of(const sums *sums, size_t quantity)
{
    return (double)sums->plain[quantity] / (double)pixel_count(sums) / steps(sums);
}

double variance_of(const sums *sums, size_t quantity)
{
    wide count = pixel_count(sums), sum = sums->plain[quantity];
    double scale = (double)count * steps(sums);
    return (double)(count * sums->squared[quantity] - sum * sum) / (scale * scale);
}

static double decode_extreme(const sums *sums, uint32_t code)
{
    uint32_t bits = code >> 31 ? code & 0x7fffffff : ~code;
    float sample;
    memcpy(&sample, &bits, sizeof sample);
    if (sums->shape.sample != WEIR_F32)
        return sample / steps(sums);
    /* Rounded to a float, so that the float nearest to a level counts as that level. */
    return fmaxf(fminf(sample * 255, FLT_MAX), -FLT_MAX);
}

range channel_range(const sums *sums, size_t channel)
{
    return (range){decode_extreme(sums, ~sums->extremes[channel][0]),
                   decode_extreme(sums, sums->extremes[channel][1]), mean_of(sums, channel)};
}

range color_range(const sums *sums)
{
    size_t colors = sums->shape.channels < 3 ? 1 : 3;
    range all = {INFINITY, -INFINITY, 0};
    for (size_t c = 0; c < colors; c++) {
        range one = channel_range(sums, c);
        all = (range){fmin(all.min, one.min), fmax(all.max, one.max), all.mean + one.mean};
    }
    all.mean /= (double)colors;
    return all;
}
