/* The colour operators. */
#include <weir/operator.h>

extern const weir_operator weir_adjust, weir_convert, weir_equalize, weir_flatten, weir_grayscale,
    weir_lut, weir_matrix, weir_negative, weir_sepia, weir_threshold;

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&weir_adjust, &weir_convert, &weir_equalize, &weir_flatten,
                                        &weir_grayscale, &weir_lut, &weir_matrix, &weir_negative,
                                        &weir_sepia, &weir_threshold));
