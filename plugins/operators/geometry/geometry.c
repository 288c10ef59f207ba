/* The operators that move pixels about. */
#include <weir/operator.h>

extern const weir_operator weir_crop, weir_flip, weir_pad, weir_rotate;

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&weir_crop, &weir_flip, &weir_pad, &weir_rotate));
