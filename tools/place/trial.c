/* Running the samples through the pipeline, and adding up what that took. */
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <time.h>

#include "../common/terminal.h"
#include "rig.h"

static const double most_inputs = 200000; /* in one run */
static const double most_output = 0x1p33; /* bytes, likewise */
static const double longest_stream = 10;  /* seconds, likewise */

/* One run, as its callbacks see it. */
typedef struct lap {
    rig *rig;
    trial *trial;
    pthread_mutex_t lock;
    bool *failed; /* for each of the rig's files */
    double started, core_started;
    double first_result; /* by the run's clock; 0 until then */
} lap;

static double seconds_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Models and tables are loaded by now, and no input has been touched. */
static weir_status on_start(void *user, weir_run *run, weir_error *error)
{
    (void)run, (void)error;
    lap *lap = user;
    lap->started = seconds_on(CLOCK_MONOTONIC);
    lap->core_started = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    return WEIR_OK;
}

static void on_item(void *user, size_t stage, bool loaded, const weir_item *item)
{
    lap *lap = user;
    const weir_shape *shape = weir_item_shape(item);
    char *fields = weir_item_fields(item) ? certain(weir_to_json(weir_item_fields(item))) : NULL;
    pthread_mutex_lock(&lap->lock);
    flow *flow = loaded ? &lap->trial->stages[stage].loaded : &lap->trial->stages[stage].gives;
    flow->items += 1;
    flow->bytes += shape->payload > WEIR_NOTHING ? (double)weir_shape_size(shape) : 0;
    flow->field_bytes += (double)(strlen(weir_item_key(item)) + (fields ? strlen(fields) : 0));
    pthread_mutex_unlock(&lap->lock);
    free(fields);
}

static void on_failure(void *user, const weir_marker *failure)
{
    lap *lap = user;
    rig *rig = lap->rig;
    if (rig->file_count || !rig->warmed)
        say(failure->path, failure->cause);
    rig->lost_samples = true;
    for (size_t i = 0; i < rig->file_count; i++)
        lap->failed[i] |= strcmp(rig->files[i], failure->path) == 0;
}

/* A camera never ends, and a video may be hours long. Compiling comes before the first result. */
static bool has_streamed_enough(void *user, const weir_progress *progress)
{
    lap *lap = user;
    if (lap->first_result == 0 && (progress->done || progress->filtered || progress->failed))
        lap->first_result = progress->seconds;
    double deadline = lap->first_result + longest_stream;
    return lap->trial->cut_short = lap->first_result > 0 && progress->seconds > deadline;
}

static void add_stats(const rig *rig, trial *trial, const weir_value *stats)
{
    trial->inputs += number_at(stats, "items.done") + number_at(stats, "items.filtered") +
                     number_at(stats, "items.failed");
    trial->transfer_seconds += number_at(stats, "transfer_seconds");
    trial->bytes_to_device += number_at(stats, "bytes_to_device");
    trial->bytes_from_device += number_at(stats, "bytes_from_device");
    for (size_t i = 0; i < rig->workload->count; i++) {
        const weir_value *stage = weir_list_get(weir_record_get(stats, "stages"), i);
        reading *reading = &trial->stages[i];
        reading->seconds += number_at(stage, "seconds");
        reading->device_seconds += number_at(stage, "device_seconds");
        reading->fused |= weir_as_bool(weir_record_get(stage, "fused"));
        for (kind kind = 0; kind < KINDS; kind++)
            reading->on[kind] |= is_word(rig->devices[kind].name, text_at(stage, "device"));
    }
}

static weir_status follow(lap *lap, weir_run *run, weir_error *error)
{
    TRY(rig_await(run, lap->rig->file_count ? NULL : has_streamed_enough, lap, error));
    lap->trial->seconds += seconds_on(CLOCK_MONOTONIC) - lap->started;
    lap->trial->core_seconds += seconds_on(CLOCK_PROCESS_CPUTIME_ID) - lap->core_started;
    weir_value *stats = certain(weir_run_stats(run));
    add_stats(lap->rig, lap->trial, stats);
    bool any = number_at(stats, "items.done") + number_at(stats, "items.filtered") > 0;
    weir_value_free(stats);
    return any ? WEIR_OK : weir_fail(error, WEIR_INVALID, "no sample got through the pipeline");
}

/* Adds to the trial. With `failed`, it watches every item too. */
static weir_status run_lap(rig *rig, trial *trial, size_t copies, bool *failed, weir_error *error)
{
    lap lap = {rig, trial, PTHREAD_MUTEX_INITIALIZER, .failed = failed};
    weir_plan_options plan = rig->options.plan;
    plan.device = trial->device;
    weir_run_options options = {
        .size = sizeof options,
        .plan = &plan,
        .inputs = rig->file_count ? (const char *const *)&rig->list : rig->options.samples,
        .input_count = rig->file_count ? 1 : rig->options.sample_count,
        .output = rig->output,
        .jobs = trial->jobs,
        .standalone = true,
        .time_devices = trial->timed,
        .user = &lap,
        .on_start = on_start,
        .on_failure = failed ? on_failure : NULL,
        .on_item = failed ? on_item : NULL,
    };
    TRY(samples_list(rig, copies, error));
    weir_run *run;
    weir_status status = weir_run_start(rig->pipeline, &options, &run, error);
    if (status == WEIR_OK)
        status = follow(&lap, run, error);
    weir_run_free(run);
    trial->bytes_written += rig_clear_output(rig);
    return status;
}

static void start_over(const rig *rig, trial *trial)
{
    trial_free(trial);
    *trial = (struct trial){trial->device, trial->jobs, trial->timed,
                            .stages = allocate(rig->workload->count, sizeof(reading))};
}

/* Says whether there were any. */
static bool drop_files(rig *rig, const bool *failed)
{
    size_t before = rig->file_count;
    rig->file_count = 0;
    for (size_t i = 0; i < before; i++) {
        if (failed[i])
            free(rig->files[i]);
        else
            rig->files[rig->file_count++] = rig->files[i];
    }
    return rig->file_count < before;
}

/* Outputs may fill a quarter of the room that there is. */
static void limit_copies(rig *rig, const trial *once)
{
    double bytes = once->bytes_written + 4096 * once->inputs, room = most_output;
    struct statvfs disk;
    if (statvfs(rig->scratch, &disk) == 0)
        room = fmin(room, (double)disk.f_bavail * (double)disk.f_frsize / 4);
    double copies = fmin(room / bytes, most_inputs / once->inputs);
    rig->most_copies = rig->file_count ? (size_t)fmax(copies, 1) : 1;
}

weir_status trial_warm_up(rig *rig, trial *trial, weir_error *error)
{
    weir_status status;
    for (bool again = true; again;) {
        bool *failed = allocate(rig->file_count, sizeof *failed);
        start_over(rig, trial);
        status = run_lap(rig, trial, 1, failed, error);
        again = status == WEIR_OK && drop_files(rig, failed) && rig->file_count;
        free(failed);
    }
    rig->warmed = true;
    if (status == WEIR_OK)
        limit_copies(rig, trial);
    return status;
}

/* Runs grow until one is long enough, so that filling and draining the pipeline count for little.
 * Those that cannot grow are added up. */
weir_status trial_sustain(rig *rig, trial *trial, weir_error *error)
{
    double wanted = rig->options.seconds;
    start_over(rig, trial);
    for (size_t copies = 1;;) {
        TRY(run_lap(rig, trial, copies, NULL, error));
        if (trial->seconds >= 0.7 * wanted)
            return WEIR_OK;
        if (copies < rig->most_copies) {
            double growth = fmin(wanted / trial->seconds, 32);
            copies = (size_t)fmin(ceil((double)copies * growth), (double)rig->most_copies);
            start_over(rig, trial);
        }
    }
}

void trial_free(trial *trial)
{
    free(trial->stages);
    trial->stages = NULL;
}
