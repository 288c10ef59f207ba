/* The signals that stop a run, and those that crash one. */
#ifndef COMMON_SIGNALS_H
#define COMMON_SIGNALS_H

#include <signal.h>

#include <weir/weir.h>

/* Fills in the set. */
void signals_that_stop(sigset_t *set);
/* Before any OpenCL call, since drivers replace handlers and their threads inherit this mask. The
 * first signal lets the items in flight finish. The second does not wait. `another` signal,
 * unless it is 0, does the same. */
bool signals_catch(int another);
/* The run to stop, and the run to tell of a crash. Give both NULL before it is freed. */
void signals_direct(weir_run *run);
void signals_report_crashes(weir_run *run);
/* The first that has come, or 0. */
int signals_first(void);
/* Another process tells the user that the run is stopping. */
void signals_keep_quiet(void);
void signals_release(void);

#endif
