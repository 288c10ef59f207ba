/* --metrics: a run's figures in Prometheus's text format, for a collector of text files. */
#ifndef WEIR_METRICS_H
#define WEIR_METRICS_H

#include <weir/weir.h>

/* Starts zeroed, but for the name, which is NULL if none was asked for. */
typedef struct metrics_file {
    const char *name;
    double started;     /* seconds since 1970 */
    weir_progress last; /* at the previous update */
    char *text;         /* as it was last written */
    bool failing;
} metrics_file;

/* Replaces the file in one step, if a figure has changed. The error of a failure that goes on is
 * given only once. */
weir_status metrics_update(metrics_file *self, const weir_progress *progress, weir_error *error);
void metrics_free(metrics_file *self);

#endif
