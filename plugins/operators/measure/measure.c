/* The operators that measure items and judge them. */
#include <weir/operator.h>

extern const weir_operator weir_contract, weir_filter, weir_stats;

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&weir_contract, &weir_filter, &weir_stats));
