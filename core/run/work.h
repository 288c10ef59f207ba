/* Launching a step's kernels over some items. */
#ifndef RUN_WORK_H
#define RUN_WORK_H

#include "plan/variant.h"
#include "run/transfer.h"

enum {
    OUTPUT_PORT = WEIR_MAX_PORTS
}; /* where arrays keep what plugins call WEIR_OUTPUT */

/* One item's share of a launch. */
typedef struct task {
    match match;
    weir_item *output;
    passage passage;
    weir_frame frames[OUTPUT_PORT + 1];
    const weir_codec *codec;
    weir_encoding encoding;
    void *notes; /* the operator's */
    bool launched, declined;
    bool surveying, surveyed; /* in strips, where the survey has launches of its own */
} task;

/* A buffer for each input port and one for OUTPUT_PORT, already on the device. Any may be NULL. */
typedef struct port_buffers {
    buffer *at[OUTPUT_PORT + 1];
} port_buffers;

struct weir_work {
    job *job;
    step *step;
    device *device;
    task **tasks;
    size_t count;
    weir_program *program;
    const port_buffers *buffers;
    weir_memory *memories[OUTPUT_PORT + 1], *frames, *tables;
    buffer **temporaries; /* kept here too, since a read-back lets go of what the job holds */
    size_t temporary_count;
    weir_status status;
    weir_error *error;
};

/* launch.c */

/* The frame of a whole item. */
weir_frame frame_of(const weir_item *item);
/* Enqueues the tasks that are not yet launched: one launch for each format among them. */
weir_status launch_tasks(job *job, step *step, task *tasks, size_t count,
                         const port_buffers *buffers, weir_error *error);

/* work.c. Has the job hold all that the work uses, on a queue of its device. */
weir_status work_resume(weir_work *work);

/* temporaries.c. The job still holds what its commands need. */
void work_release(weir_work *work);

/* strips.c. Runs a task whose inputs and output are on the host, a piece at a time. */
weir_status launch_in_strips(job *job, step *step, task *task, weir_error *error);

#endif
