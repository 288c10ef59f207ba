/* Running a pipeline on samples, over and over, with no effect outside a scratch folder. */
#ifndef PLACE_RIG_H
#define PLACE_RIG_H

#include <sched.h>

#include "plan.h"

typedef struct rig_options {
    const char *const *samples;
    size_t sample_count;
    weir_plan_options plan; /* its device says which to use; NULL for a CPU and a GPU */
    double seconds;         /* that a timed trial should last */
} rig_options;

typedef struct rig_device {
    char *name; /* NULL if there is none */
    char spec[24];
} rig_device;

typedef struct rig {
    weir_engine *engine;
    weir_pipeline *pipeline;
    const workload *workload;
    rig_options options;
    rig_device devices[KINDS];
    cpu_set_t cores; /* that the process was given */

    char *scratch, *output, *list;
    char **files; /* the samples, if they are image files, which a run can take many times over */
    size_t file_count;
    size_t most_copies; /* of them in one run, for the room that its outputs take */
    bool warmed;
    bool lost_samples; /* some failed, and were named */
} rig;

/* rig.c. Changes the pipeline, which must outlast the rig. Close it whatever the result. */
weir_status rig_open(rig *rig, weir_engine *engine, weir_pipeline *pipeline,
                     const workload *workload, const rig_options *options, weir_error *error);
void rig_close(rig *rig);
/* Gives the bytes that were there. */
double rig_clear_output(const rig *rig);
size_t rig_core_count(const rig *rig);
/* Holds every thread, a driver's too, to so many cores. */
weir_status rig_hold_to(const rig *rig, size_t cores, weir_error *error);
/* WEIR_OK also if items failed, and WEIR_END after a signal. Stops the run early once `enough`,
 * which may be NULL, says so. */
weir_status rig_await(weir_run *run, bool (*enough)(void *user, const weir_progress *progress),
                      void *user, weir_error *error);

/* rehearsal.c. Takes from the pipeline whatever would reach outside the scratch folder. */
weir_status rehearse(weir_pipeline *pipeline, const workload *workload, weir_error *error);

/* samples.c */
weir_status samples_gather(rig *rig, weir_error *error);
/* Writes the rig's list, which names each of its files so many times. */
weir_status samples_list(const rig *rig, size_t copies, weir_error *error);
/* paint.c. Writes a picture with about as much detail as a photo. */
weir_status paint_sample(weir_engine *engine, const char *folder, const char *name,
                         weir_error *error);

/* Of one stage, summed over a trial. */
typedef struct reading {
    double seconds, device_seconds;
    bool fused;
    bool on[KINDS]; /* whether it ran on the rig's device of that kind */
    flow loaded, gives;
} reading;

/* Runs that were made under the same conditions, and their sums. */
typedef struct trial {
    const char *device; /* NULL leaves it to the stages */
    uint32_t jobs;
    bool timed; /* devices time their commands, which slows them */

    double inputs, seconds, core_seconds;
    double transfer_seconds, bytes_to_device, bytes_from_device;
    double bytes_written;
    bool cut_short; /* before the end of a stream */
    reading *stages;
} trial;

/* trial.c. Once through the samples, which compiles the kernels and gives the flows. Samples that
 * fail are named, and left out from then on. */
weir_status trial_warm_up(rig *rig, trial *trial, weir_error *error);
/* For about the rig's seconds, which gives the times. */
weir_status trial_sustain(rig *rig, trial *trial, weir_error *error);
void trial_free(trial *trial);

/* measure.c */
weir_status measure(rig *rig, workload *workload, weir_error *error);
/* flows.c. From a warm-up. */
void take_flows(const rig *rig, workload *workload, const trial *trial);

typedef struct comparison {
    double predicted, measured;
} comparison;

/* A plan as far as one machine can run it. */
typedef struct verification {
    size_t cores, planned_cores;
    const char *gpu;         /* NULL unless the plan uses one; the rig's */
    comparison rate;         /* inputs a second, on those cores and that GPU */
    comparison core_seconds; /* for each input */
    double *traffic;         /* on each arc at the plan's rate, by the bytes that were seen */
} verification;

/* verify.c. The caller frees the traffic. */
weir_status verify(rig *rig, const problem *problem, const plan *plan, verification *result,
                   weir_error *error);

#endif
