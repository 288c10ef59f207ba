/* Finding two sinks that write to one path, from their keys alone. */
#ifndef FILES_TWINS_H
#define FILES_TWINS_H

#include <weir/stage.h>

/* For `prepare`. `name` is where the stage writes below OUT, perhaps as a template. If an earlier
 * sink does too, that is an error where both are `exclusive`, which means that they would refuse
 * to start. Otherwise it is a warning: no item need reach both.
 *
 * Does nothing in a run, which goes by the real names. */
weir_status twins_check(weir_stage *stage, const char *name, bool exclusive, weir_error *error);

#endif
