/* The operators that look at a pixel's neighbours. */
#include <weir/operator.h>

extern const weir_operator weir_blur, weir_convolve, weir_dilate, weir_edges, weir_erode,
    weir_median, weir_sharpen;

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&weir_blur, &weir_convolve, &weir_dilate, &weir_edges,
                                        &weir_erode, &weir_median, &weir_sharpen));
