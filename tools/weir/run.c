/* weir run: starting a run, watching it, and summing it up. */
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "records.h"

typedef struct watcher {
    const arguments *arguments;
    record_file failures, stats;
    atomic_uint_fast64_t outputs;
    atomic_int signal; /* the first to arrive */
    atomic_bool over;
    pthread_t signal_thread;
    sigset_t signals;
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

/* The first signal lets the batches in flight finish. The second does not wait. */
static void *await_signals(void *user)
{
    watcher *watcher = user;
    for (int number; sigwait(&watcher->signals, &number) == 0 && !watcher->over;)
        if (atomic_exchange(&watcher->signal, number))
            _exit(128 + number);
    return NULL;
}

/* Before any OpenCL call, since drivers replace handlers and their threads inherit this mask. */
static bool catch_signals(watcher *watcher)
{
    sigemptyset(&watcher->signals);
    sigaddset(&watcher->signals, SIGINT);
    sigaddset(&watcher->signals, SIGTERM);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* not under nohup */
        sigaddset(&watcher->signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &watcher->signals, NULL);
    return pthread_create(&watcher->signal_thread, NULL, await_signals, watcher) == 0;
}

static weir_status watch(const watcher *watcher, weir_run *run, bool with_bar, weir_error *error)
{
    weir_status status;
    bool stopped = false;
    while ((status = weir_run_wait(run, 0.05, error)) == WEIR_TIMEOUT) {
        weir_progress progress = {.size = sizeof progress};
        weir_run_progress(run, &progress);
        if (watcher->signal && !stopped) {
            weir_run_stop(run);
            say("weir", "stopping after the items in flight; a second signal stops at once");
            stopped = true;
        }
        if (with_bar)
            show_progress(&progress);
    }
    clear_progress();
    return status;
}

static void summarize(const watcher *watcher, weir_run *run)
{
    weir_progress counts = {.size = sizeof counts};
    weir_run_progress(run, &counts);
    if (watcher->arguments->run.dry_run) {
        fprintf(stderr,
                "dry run: %" PRIu64 " to write, %" PRIu64 " failed, %" PRIu64 " passed over\n",
                (uint64_t)watcher->outputs, counts.failed, counts.passed_over);
        return;
    }
    fprintf(stderr,
            "%s%" PRIu64 " done, %" PRIu64 " failed, %" PRIu64 " filtered, %" PRIu64
            " skipped, %" PRIu64 " passed over, %" PRIu64 " replaced in %.2f s (%.0f a second)\n",
            watcher->signal ? "interrupted: " : "", counts.done, counts.failed, counts.filtered,
            counts.skipped, counts.passed_over, counts.replaced, counts.seconds,
            (double)counts.done / counts.seconds);
}

/* Says what went wrong itself, so that the summary comes last. */
static weir_status follow(watcher *watcher, weir_run *run, bool with_bar)
{
    weir_error error;
    weir_status status = watch(watcher, run, with_bar, &error);
    if (status == WEIR_INVALID || status == WEIR_FATAL)
        say(NULL, error.message);
    record_write(&watcher->stats, weir_run_stats(run));
    if (!watcher->arguments->quiet && status != WEIR_INVALID)
        summarize(watcher, run);
    return status;
}

static weir_status run_pipeline(watcher *watcher, const weir_pipeline *pipeline, weir_error *error)
{
    const arguments *arguments = watcher->arguments;
    bool with_bar = isatty(STDERR_FILENO) && !arguments->quiet && !arguments->run.dry_run;
    weir_run_options options = arguments->run;
    options.plan = &arguments->plan;
    options.inputs = (const char *const *)arguments->words;
    options.input_count = arguments->word_count;
    options.standalone = true;
    options.count_inputs = with_bar;
    options.time_devices = arguments->stats != NULL;
    options.user = watcher;
    options.on_failure = on_failure;
    options.on_output = on_output;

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
    weir_run_free(run);
    if (record_close(&watcher->failures, ran, error) != WEIR_OK)
        status = WEIR_FATAL;
    return record_close(&watcher->stats, ran, error) != WEIR_OK ? WEIR_FATAL : status;
}

int command_run(weir_engine *engine, const arguments *arguments, weir_error *error)
{
    watcher watcher = {.arguments = arguments};
    if (!catch_signals(&watcher))
        return weir_fail(error, WEIR_FATAL, "cannot start a thread");
    weir_pipeline *pipeline;
    weir_status status = load_pipeline(engine, arguments, &pipeline, error);
    const char *const records[][2] = {{"stats", arguments->stats},
                                      {"failures", arguments->failures},
                                      {"trace", arguments->run.trace}};
    for (size_t i = 0; i < sizeof records / sizeof *records && status == WEIR_OK; i++)
        status = record_prepare(engine, records[i][0], records[i][1], error);
    if (status == WEIR_OK)
        status = run_pipeline(&watcher, pipeline, error);
    weir_pipeline_free(pipeline);
    watcher.over = true;
    pthread_kill(watcher.signal_thread, SIGINT); /* wakes it to see that */
    pthread_join(watcher.signal_thread, NULL);
    return watcher.signal && status <= WEIR_FAILED ? 128 + watcher.signal : (int)status;
}
