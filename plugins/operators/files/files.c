/* The operators that read and write files. */
#include <weir/operator.h>

extern const weir_operator weir_lines, weir_read, weir_report, weir_write, weir_write_bytes;

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&weir_lines, &weir_read, &weir_report, &weir_write,
                                        &weir_write_bytes));
