/* The operators that talk over TCP. */
#include <weir/operator.h>

extern const weir_operator weir_socket, weir_socket_sink;

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&weir_socket, &weir_socket_sink));
