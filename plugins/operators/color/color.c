/* The colour operators. */
#include <weir/operator.h>

extern const weir_operator weir_grayscale, weir_negative, weir_sepia;

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&weir_grayscale, &weir_negative, &weir_sepia));
