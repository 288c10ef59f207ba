/* Learning from tables by genetic algorithm. */
#include <weir/operator.h>

extern const weir_operator weir_evolve, weir_predict;

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&weir_evolve, &weir_predict));
