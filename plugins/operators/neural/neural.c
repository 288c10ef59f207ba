/* Operators that run neural networks. */
#include <weir/operator.h>

extern const weir_operator weir_tensor, weir_infer, weir_classify, weir_segment;

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&weir_tensor, &weir_infer, &weir_classify, &weir_segment));
