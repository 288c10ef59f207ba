/* The operators that read and write tables and arrays. */
#include <weir/operator.h>

extern const weir_operator weir_read_table, weir_write_table;

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&weir_read_table, &weir_write_table));
