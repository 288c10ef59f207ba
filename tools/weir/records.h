/* The files in which a run is recorded: --failures and --stats. */
#ifndef WEIR_RECORDS_H
#define WEIR_RECORDS_H

#include "command.h"

/* Opened early, so that a bad name stops the run before it starts, but emptied only when written:
 * the failures of the last run may be the input of this one. */
typedef struct record_file {
    const char *name;
    FILE *file; /* NULL if none was asked for */
    bool begun;
    int cause; /* of the first failure */
} record_file;

/* For each record that was asked for: refuses the name of a picture, as after `--stats *.jpg`, of
 * an input or of the pipeline, and makes its folder. */
weir_status records_prepare(const weir_engine *engine, const arguments *arguments,
                            weir_error *error);

weir_status record_open(record_file *record, const char *name, weir_error *error);
/* One line of JSON. Takes over `value`, and treats NULL as out of memory. */
void record_write(record_file *record, weir_value *value);
void record_failure(record_file *record, const weir_marker *failure);
/* Leaves the file as it was if no run took place. */
weir_status record_close(record_file *record, bool ran, weir_error *error);

#endif
