/* Exact sums over an image, taken on its device. Being integers, they are the same in any order. */
#ifndef MEASURE_SUMS_H
#define MEASURE_SUMS_H

#include <weir/operator.h>

__extension__ typedef __int128 wide;

/* What is summed, as in sums.cl. The four channels come first, in storage order. */
enum {
    LUMA = 4,
    LAPLACIAN,
    QUANTITIES
};

enum {
    MOST_BINS = 256
};

typedef struct sums {
    weir_shape shape;
    wide plain[QUANTITIES], squared[QUANTITIES], histogram[MOST_BINS];
    uint32_t extremes[4][2]; /* of each channel, encoded as in sums.cl */
} sums;

/* Gets the sums of a whole image. False when out of memory. */
typedef bool (*sums_user)(weir_work *work, size_t index, const sums *sums);

/* Launches a kernel of sums.cl, and calls `use` for each item of which this is the last strip. */
weir_status sums_gather(weir_work *work, const char *kernel, uint32_t bins, sums_user use);

/* The rest is on the scale of 0 to 255. */

typedef struct range {
    double min, max, mean;
} range;

range channel_range(const sums *sums, size_t channel);
/* Of all channels but alpha. */
range color_range(const sums *sums);
double mean_of(const sums *sums, size_t quantity);
double variance_of(const sums *sums, size_t quantity);

#endif
