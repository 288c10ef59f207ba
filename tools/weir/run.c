/* weir run: starting a run, watching it, and summing it up. */
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "../common/signals.h"
#include "hosts.h"
#include "launcher.h"
#include "metrics.h"
#include "records.h"

typedef struct watcher {
    const arguments *arguments;
    record_file failures, stats;
    atomic_uint_fast64_t outputs;
    metrics_file metrics;
    weir_cluster *cluster; /* NULL in a single process */
    int signal;            /* that stopped the run, or 0 */
    bool interrupted;      /* a run that had an end, before it */
} watcher;

static void on_failure(void *user, const weir_marker *failure)
{
    watcher *watcher = user;
    say(failure->path, failure->cause);
    record_failure(&watcher->failures, failure);
}

static void on_output(void *user, const char *input, const char *output)
{
    watcher *watcher = user;
    bool dry = watcher->arguments->run.dry_run;
    FILE *file = dry ? stdout : stderr;
    watcher->outputs++;
    if (!dry && !watcher->arguments->verbose)
        return;
    flockfile(file);
    clear_progress();
    print_escaped(file, input, false);
    fputs(" -> ", file);
    print_escaped(file, output, false);
    fputc('\n', file);
    funlockfile(file);
}

/* Only now, since drivers replace handlers, and a refused run leaves another's file alone. */
static weir_status on_start(void *user, weir_run *run, weir_error *error)
{
    watcher *watcher = user;
    signals_report_crashes(run);
    return metrics_update(&watcher->metrics, &(weir_progress){0}, error);
}

static weir_progress progress_of(weir_run *run)
{
    weir_progress progress = {.size = sizeof progress};
    weir_run_progress(run, &progress);
    return progress;
}

/* A run goes on without its metrics: their going stale is alarm enough. */
static void update_metrics(watcher *watcher, const weir_progress *progress)
{
    weir_error error;
    if (metrics_update(&watcher->metrics, progress, &error) != WEIR_OK)
        say("weir", error.message);
}

/* Wakes only if there is something to keep up to date, and seldom while the run is idle. */
static weir_status watch(watcher *watcher, weir_run *run, bool with_bar, weir_error *error)
{
    double pause = with_bar ? 0.05 : watcher->metrics.name ? 1 : WEIR_FOREVER;
    weir_status status;
    while ((status = weir_run_wait(run, pause, error)) == WEIR_TIMEOUT) {
        weir_progress progress = progress_of(run);
        if (progress.seconds >= watcher->metrics.last.seconds + 0.9)
            update_metrics(watcher, &progress);
        if (with_bar) {
            show_progress(&progress);
            pause = progress.endless && !progress.backlog ? 1 : 0.05;
        }
    }
    clear_progress();
    weir_progress last = progress_of(run);
    update_metrics(watcher, &last);
    return status;
}

static void summarize(const watcher *watcher, weir_run *run)
{
    weir_progress counts = progress_of(run);
    if (watcher->arguments->run.dry_run) {
        fprintf(stderr,
                "dry run: %" PRIu64 " to write, %" PRIu64 " failed, %" PRIu64 " passed over\n",
                (uint64_t)watcher->outputs, counts.failed, counts.passed_over);
        return;
    }
    const char *how = watcher->interrupted ? "interrupted: " : watcher->signal ? "stopped: " : "";
    fprintf(stderr,
            "%s%" PRIu64 " done, %" PRIu64 " failed, %" PRIu64 " filtered, %" PRIu64
            " skipped, %" PRIu64 " passed over, %" PRIu64 " replaced",
            how, counts.done, counts.failed, counts.filtered, counts.skipped, counts.passed_over,
            counts.replaced);
    if (counts.dropped)
        fprintf(stderr, ", %" PRIu64 " dropped", counts.dropped);
    if (counts.late)
        fprintf(stderr, ", %" PRIu64 " late", counts.late);
    if (counts.redone)
        fprintf(stderr, ", %" PRIu64 " redone", counts.redone);
    if (counts.failed_devices)
        fprintf(stderr, ", %" PRIu64 " device%s lost", counts.failed_devices,
                counts.failed_devices > 1 ? "s" : "");
    fprintf(stderr, " in %.2f s (%.0f a second)\n", counts.seconds,
            (double)counts.done / counts.seconds);
}

/* Says what went wrong itself, so that the summary comes last. */
static weir_status follow(watcher *watcher, weir_run *run, bool with_bar)
{
    weir_error error;
    signals_direct(run);
    weir_status status = watch(watcher, run, with_bar, &error);
    signals_direct(NULL);
    weir_progress last = progress_of(run);
    watcher->signal = !signals_first() && last.stopped_elsewhere ? SIGTERM : signals_first();
    watcher->interrupted = watcher->signal && !last.endless;
    if (status == WEIR_FAILED && watcher->signal)
        status = WEIR_OK;
    if (status == WEIR_INVALID || status == WEIR_FATAL)
        say(NULL, error.message);
    record_write(&watcher->stats, weir_run_stats(run));
    if (!watcher->arguments->quiet && status != WEIR_INVALID)
        summarize(watcher, run);
    return status;
}

static weir_run_options options_for(const arguments *arguments, weir_cluster *cluster)
{
    weir_run_options options = arguments->run;
    options.plan = &arguments->plan;
    options.inputs = (const char *const *)arguments->words;
    options.input_count = arguments->word_count;
    options.standalone = true;
    options.time_devices = arguments->stats != NULL;
    options.cluster = cluster;
    return options;
}

static weir_status run_pipeline(watcher *watcher, const weir_pipeline *pipeline, weir_error *error)
{
    const arguments *arguments = watcher->arguments;
    bool is_seen = isatty(STDERR_FILENO) || (!arguments->alone && launcher_shows_terminal());
    bool with_bar = is_seen && !arguments->quiet && !arguments->run.dry_run;
    weir_run_options options = options_for(arguments, watcher->cluster);
    options.count_inputs = with_bar || arguments->metrics;
    options.user = watcher;
    options.on_failure = on_failure;
    options.on_output = on_output;
    options.on_start = on_start;

    weir_run *run = NULL;
    weir_status status =
        record_open(&watcher->failures, options.dry_run ? NULL : arguments->failures, error);
    if (status == WEIR_OK)
        status = record_open(&watcher->stats, arguments->stats, error);
    if (status == WEIR_OK)
        status = weir_run_start(pipeline, &options, &run, error);
    if (status == WEIR_OK) {
        *error->message = '\0';
        status = follow(watcher, run, with_bar);
    }
    bool ran = run && status != WEIR_INVALID;
    signals_report_crashes(NULL);
    weir_run_free(run);
    if (record_close(&watcher->failures, ran, error) != WEIR_OK)
        status = WEIR_FATAL;
    return record_close(&watcher->stats, ran, error) != WEIR_OK ? WEIR_FATAL : status;
}

/* In a single process, and on rank 0. */
static int lead(weir_engine *engine, const arguments *arguments, weir_cluster *cluster,
                weir_error *error)
{
    watcher watcher = {
        .arguments = arguments, .metrics.name = arguments->metrics, .cluster = cluster};
    weir_pipeline *pipeline;
    weir_status status = load_pipeline(engine, &arguments->pipeline, &pipeline, error);
    if (status == WEIR_OK)
        status = records_prepare(engine, arguments, error);
    if (status == WEIR_OK)
        status = run_pipeline(&watcher, pipeline, error);
    weir_pipeline_free(pipeline);
    metrics_free(&watcher.metrics);
    if (cluster)
        weir_cluster_leave(cluster, NULL);
    return watcher.interrupted && status == WEIR_OK ? 128 + watcher.signal : (int)status;
}

/* The messages and the exit status are rank 0's, as long as it can be told. */
static int help(weir_engine *engine, const arguments *arguments, weir_cluster *cluster,
                weir_error *error)
{
    uint32_t rank = weir_cluster_seat(cluster)->rank;
    weir_run_options options = options_for(arguments, cluster);
    weir_pipeline *pipeline;
    weir_run *run = NULL;
    speak_as_helper(rank, false);
    signals_keep_quiet();
    weir_status status = load_pipeline(engine, &arguments->pipeline, &pipeline, error);
    if (status == WEIR_OK)
        status = weir_run_start(pipeline, &options, &run, error);
    if (status == WEIR_OK) {
        speak_as_helper(rank, true);
        signals_direct(run);
        status = weir_run_wait(run, WEIR_FOREVER, error);
        signals_direct(NULL);
    }
    weir_run_free(run);
    weir_pipeline_free(pipeline);
    return weir_cluster_leave(cluster, status == WEIR_OK ? NULL : error) ? WEIR_OK : WEIR_FATAL;
}

int command_run(weir_engine *engine, const arguments *arguments, weir_error *error)
{
    if (arguments->hosts && arguments->alone)
        return weir_fail(error, WEIR_INVALID, "give --hosts or --alone, not both");
    if (arguments->hosts)
        return run_on_hosts(engine, arguments, error);
    if (!arguments->alone)
        launcher_unbind();
    if (!signals_catch(launched_ranks() && !arguments->alone ? GENTLE_STOP : 0))
        return weir_fail(error, WEIR_FATAL, "cannot start a thread");
    weir_cluster *cluster = NULL;
    int result = arguments->alone ? WEIR_OK : (int)launcher_join(engine, &cluster, error);
    if (result == WEIR_OK)
        result = (cluster && weir_cluster_seat(cluster)->rank ? help : lead)(engine, arguments,
                                                                             cluster, error);
    signals_release();
    return result;
}
