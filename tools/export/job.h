/* A pipeline as a Flink job: divided into segments, and written into a folder. */
#ifndef EXPORT_JOB_H
#define EXPORT_JOB_H

#include "outline.h"

/* Stages that share a Flink operator, and so a worker and its device. */
typedef struct segment {
    size_t number;         /* from 1 */
    const stage *head;     /* what its inputs come from: the source, a window or another stage */
    const stage *receiver; /* in the last case, its first stage */
    const struct segment *above;
    int outlet; /* of that one, through which they come */
    int outlet_count;
    int parallelism; /* 0 leaves it to Flink */
} segment;

typedef struct job {
    outline *outline;
    segment *segments; /* each after the one above it */
    size_t segment_count;
} job;

static inline int parallelism_of(const stage *stage)
{
    return (int)number_in(stage->keys, "parallelism", 0);
}

/* divide.c. The caller frees the segments, whatever this returns. */
weir_status divide(job *job, weir_error *error);

/* pipelines.c. A segment's pipeline.ini, and the files that it names. */
weir_status write_pipeline(const job *job, const segment *segment, const char *folder,
                           weir_error *error);
/* ini.c. `sections` has a record of texts for each name. */
weir_status write_ini(const char *file, const weir_value *sections, weir_error *error);
/* java.c. `weir` is the command that the task managers are to run. */
weir_status write_java(const job *job, const char *weir, const char *file, weir_error *error);

/* copy.c. A file, or all of a folder that is not hidden, following links. */
weir_status copy_tree(const char *from, const char *to, weir_error *error);
/* Puts a file or a folder into `to`, with those beside it that it may need. */
weir_status copy_with_companions(const char *from, const char *to, weir_error *error);
weir_status write_text(const char *file, const char *text, weir_error *error);

/* folder.c. The folder appears whole or not at all. */
weir_status write_job(const job *job, const install *install, const char *folder,
                      weir_error *error);

#endif
