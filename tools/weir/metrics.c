/* --metrics: a run's figures in Prometheus's text format. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "metrics.h"

static void introduce(FILE *file, const char *name, const char *type, const char *help)
{
    fprintf(file, "# HELP weir_%s %s\n# TYPE weir_%s %s\n", name, help, name, type);
}

static void print_value(FILE *file, const char *name, double value)
{
    fprintf(file, "weir_%s %.15g\n", name, value);
}

static void print_one(FILE *file, const char *name, const char *help, double value)
{
    introduce(file, name, strstr(name, "_total") ? "counter" : "gauge", help);
    print_value(file, name, value);
}

static void print_all(const metrics_file *self, const weir_progress *now, FILE *file)
{
    introduce(file, "inputs_total", "counter", "Inputs, by what became of them.");
    print_value(file, "inputs_total{outcome=\"done\"}", (double)now->done);
    print_value(file, "inputs_total{outcome=\"failed\"}", (double)now->failed);
    print_value(file, "inputs_total{outcome=\"filtered\"}", (double)now->filtered);
    print_value(file, "inputs_total{outcome=\"skipped\"}", (double)now->skipped);
    double elapsed = now->seconds - self->last.seconds;
    print_one(file, "inputs_per_second", "Inputs done, since the last update.",
              elapsed > 0 ? (double)(now->done - self->last.done) / elapsed : 0);
    print_one(file, "dropped_frames_total", "Frames that a live source dropped.",
              (double)now->dropped);
    print_one(file, "late_items_total", "Items that came after their window had closed.",
              (double)now->late);
    print_one(file, "backlog", "Inputs that have been found and are not finished.",
              (double)now->backlog);
    introduce(file, "latency_seconds", "summary", "From taking an input to its outputs.");
    print_value(file, "latency_seconds_sum", now->latency);
    print_value(file, "latency_seconds_count", (double)now->done);
    print_one(file, "last_success_timestamp_seconds", "When an input was last done, or 0.",
              now->last_success);
    print_one(file, "start_timestamp_seconds", "When the run began.", self->started);
}

/* The hidden name is the same each time, so that a killed run's is used again. Something such as
 * /dev/null is written to, and not replaced. */
static bool replace_file(const char *name, const char *text)
{
    struct stat status;
    bool special = stat(name, &status) == 0 && !S_ISREG(status.st_mode);
    const char *slash = strrchr(name, '/'), *base = slash ? slash + 1 : name;
    char *hidden;
    if (asprintf(&hidden, "%.*s.%s.tmp", (int)(base - name), name, base) < 0)
        return false;
    int flags = O_WRONLY | O_CLOEXEC | O_NONBLOCK;
    int file =
        special ? open(name, flags) : open(hidden, flags | O_CREAT | O_TRUNC | O_NOFOLLOW, 0666);
    bool written = file >= 0 && dprintf(file, "%s", text) >= 0;
    written = file >= 0 && close(file) == 0 && written && (special || rename(hidden, name) == 0);
    int cause = errno;
    if (!written)
        unlink(hidden);
    free(hidden);
    errno = cause;
    return written;
}

weir_status metrics_update(metrics_file *self, const weir_progress *progress, weir_error *error)
{
    if (!self->name)
        return WEIR_OK;
    if (self->started == 0)
        self->started = (double)time(NULL);
    char *text = NULL;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    if (file)
        print_all(self, progress, file);
    bool current = file && fclose(file) == 0 &&
                   ((self->text && !self->failing && strcmp(text, self->text) == 0) ||
                    replace_file(self->name, text));
    weir_status status = current || self->failing
                             ? WEIR_OK
                             : weir_fail(error, WEIR_FATAL, "cannot write %s: %m", self->name);
    free(self->text);
    self->text = text;
    self->last = *progress;
    self->failing = !current;
    return status;
}

void metrics_free(metrics_file *self)
{
    free(self->text);
}
