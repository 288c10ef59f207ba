/* weir model pull: showing its progress, and stopping it on a signal. */
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "model.h"

#define REDRAW_SECONDS 0.1

typedef struct meter {
    bool visible;
    char file[NAME_MAX + 1];
    uint64_t resumed_at;   /* bytes that were there before, which are no part of the rate */
    double started, drawn; /* seconds */
} meter;

static volatile sig_atomic_t caught;

static void on_signal(int number)
{
    caught = number;
}

/* A second signal of a kind stops at once. One that is ignored, as under nohup, stays so. */
static void catch_signal(int number)
{
    struct sigaction before, action = {.sa_handler = on_signal, .sa_flags = SA_RESETHAND};
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void draw(meter *meter, const char *file, uint64_t done, uint64_t total)
{
    double now = seconds_now();
    if (strcmp(file, meter->file) != 0 || done < meter->resumed_at) {
        snprintf(meter->file, sizeof meter->file, "%s", file);
        meter->resumed_at = done;
        meter->started = now;
    } else if (now - meter->drawn < REDRAW_SECONDS) {
        return;
    }
    meter->drawn = now;
    double seconds = now - meter->started;
    show_download(file, done, total,
                  seconds > 0 ? (double)(done - meter->resumed_at) / seconds : 0);
}

static bool on_progress(void *user, const char *file, uint64_t done, uint64_t total)
{
    meter *meter = user;
    if (meter->visible && total)
        draw(meter, file, done, total);
    return !caught;
}

int subcommand_pull(const model_arguments *arguments, weir_error *error)
{
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
    catch_signal(SIGHUP);
    char *folder = hub_find(arguments->model);
    const char *outcome = folder ? "already pulled" : "pulled";
    meter meter = {.visible = !arguments->quiet && isatty(STDERR_FILENO)};
    hub_watcher watcher = {on_progress, &meter};
    weir_status status = folder ? WEIR_OK : hub_pull(arguments->model, &watcher, &folder, error);
    clear_progress();
    if (status != WEIR_OK)
        return caught ? 128 + caught : (int)status;
    if (!arguments->quiet)
        say(arguments->model, outcome);
    puts(folder);
    free(folder);
    return WEIR_OK;
}
