/* The operators on fields alone. */
#include <weir/operator.h>

extern const weir_operator weir_split, weir_window;

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&weir_split, &weir_window));
