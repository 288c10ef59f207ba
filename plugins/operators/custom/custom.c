/* The operators whose code the user writes. */
#include <weir/operator.h>

extern const weir_operator weir_kernel, weir_pixel;

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&weir_kernel, &weir_pixel));
