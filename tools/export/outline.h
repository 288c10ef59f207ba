/* The pipeline that is to be exported: its stages as the user wrote them, and where. */
#ifndef EXPORT_OUTLINE_H
#define EXPORT_OUTLINE_H

#include <weir/ini.h>

#include "../common/install.h"
#include "../common/options.h"
#include "../common/support.h"
#include "../common/terminal.h"

/* What a stage becomes in the job. */
typedef enum stage_kind {
    PICTURE_SOURCE,
    LINE_SOURCE,
    COMPUTATION, /* runs in a worker as it is */
    FILE_SINK,   /* likewise, but Flink publishes its files */
    WINDOW,
    REPORT,
    UNEXPORTABLE,
} stage_kind;

typedef struct stage {
    const char *name, *op, *role;
    const weir_value *keys, *paths;
    stage_kind kind;
    bool fields_only, owns_rank;
    struct stage *inputs[WEIR_MAX_PORTS];
    size_t input_count, consumer_count;
    struct segment *segment; /* where it runs; for a window, the one that takes its results */
    int outlet;              /* of a report */
} stage;

typedef struct outline {
    weir_engine *engine;
    char *file;    /* NULL for an expression */
    weir_ini *ini; /* likewise */
    weir_value *described;
    weir_value *settings; /* the keys of [pipeline], as written */
    stage *stages;        /* each after those that it takes from */
    size_t stage_count;
} outline;

/* outline.c. Free it whatever this returns. */
weir_status outline_open(outline *self, weir_engine *engine, const pipeline_choice *choice,
                         const install *install, weir_error *error);
void outline_free(outline *self);
/* WEIR_INVALID, as "FILE:LINE: [STAGE] cannot be exported: WHY". `key` may be NULL. */
weir_status refuse(const outline *self, const stage *stage, const char *key, weir_error *error,
                   const char *format, ...) WEIR_PRINTF(5, 6);
/* Tells the user "FILE:LINE: [STAGE] WHAT", of a stage that the job runs otherwise than written. */
void remark(const outline *self, const stage *stage, const char *key, const char *format, ...)
    WEIR_PRINTF(4, 5);
/* Where a file is that a section names in this key, or with NULL in its own name. To be freed. */
char *locate(const outline *self, const char *section, const char *key, const char *value,
             const char *file);

/* As written; NULL if it is not given. */
const char *key_of(const stage *stage, const char *key);
double number_in(const weir_value *keys, const char *key, double otherwise);
/* Whether the names that a sink gives its files have a placeholder that begins so. */
bool names_files_by(const stage *stage, const char *placeholder);
/* The folder in OUT that has a report's parts, for the caller to free; and their extension. */
char *report_folder(const stage *report);
const char *report_format(const stage *report);

/* obstacles.c. Names the first stage that Flink could not run as Weir does. */
weir_status check_exportable(const outline *self, weir_error *error);

#endif
