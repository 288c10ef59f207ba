/* The operators that put one picture over another. */
#include <weir/operator.h>

extern const weir_operator weir_blend, weir_overlay;

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&weir_blend, &weir_overlay));
