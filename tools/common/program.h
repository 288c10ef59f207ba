/* How each program begins, prints its result and ends. */
#ifndef COMMON_PROGRAM_H
#define COMMON_PROGRAM_H

#include <weir/weir.h>

/* For a program that runs pipelines, or predicts their speed. */
void tune_allocator(void);

/* One line on standard output. */
weir_status print_json(const weir_value *value, weir_error *error);
/* Fails if anything that was printed has been lost. The weir command blocks SIGPIPE and SIGXFSZ,
 * also for the programs that it starts, so those are errors of a write. */
weir_status flush_output(weir_error *error);
/* Says why the program has failed, if `error` has a message, and gives what main is to return. */
int conclude(int result, weir_error *error);

#endif
