/* Messages and the progress bar, which share stderr and its lock. */
#include <inttypes.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "terminal.h"

enum {
    BAR_WIDTH = 24
};

static _Atomic bool bar_shown; /* for ThreadSanitizer, which does not know of flockfile */

void print_escaped(FILE *file, const char *text, bool keep_lines)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at == '\n' && !keep_lines)
            fputs("\\n", file);
        else if ((*at < ' ' && !(keep_lines && strchr("\n\t", *at))) || *at == 0x7f)
            fprintf(file, "\\x%02x", *at);
        else
            fputc(*at, file);
    }
}

void clear_progress(void)
{
    flockfile(stderr);
    if (bar_shown)
        fputs("\r\033[K", stderr);
    bar_shown = false;
    fflush(stderr);
    funlockfile(stderr);
}

void say(const char *subject, const char *message)
{
    flockfile(stderr);
    clear_progress();
    if (subject) {
        print_escaped(stderr, subject, false);
        fputs(": ", stderr);
    }
    print_escaped(stderr, message, !subject);
    fputc('\n', stderr);
    funlockfile(stderr);
}

static int terminal_width(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

static void show_line(const char *line)
{
    flockfile(stderr);
    fprintf(stderr, "\r%.*s\033[K", terminal_width() - 1, line);
    bar_shown = true;
    fflush(stderr);
    funlockfile(stderr);
}

typedef struct gauge {
    char bar[BAR_WIDTH + 1], left[32];
} gauge;

/* `count` is at most `total`, which is not 0. */
static gauge gauge_of(uint64_t count, uint64_t total, double rate)
{
    gauge gauge = {.left = "--:--"};
    memset(gauge.bar, '-', BAR_WIDTH);
    memset(gauge.bar, '#', BAR_WIDTH * count / total);
    if (rate > 0 && (double)(total - count) / rate < INT32_MAX) {
        long seconds = (long)((double)(total - count) / rate + 0.5);
        snprintf(gauge.left, sizeof gauge.left, "%ld:%02ld", seconds / 60, seconds % 60);
    }
    return gauge;
}

void show_progress(const weir_progress *progress)
{
    uint64_t count = progress->done + progress->failed + progress->filtered + progress->skipped;
    double rate = progress->seconds > 0 ? (double)count / progress->seconds : 0;
    char line[160];
    if (progress->endless) {
        snprintf(line, sizeof line, "%" PRIu64 " so far, %" PRIu64 " waiting", count,
                 progress->backlog);
    } else if (progress->expected && progress->expected >= count) {
        gauge gauge = gauge_of(count, progress->expected, rate);
        snprintf(line, sizeof line, "[%s] %" PRIu64 "/%" PRIu64 "  %.0f/s  %s left", gauge.bar,
                 count, progress->expected, rate, gauge.left);
    } else {
        snprintf(line, sizeof line, "%" PRIu64 " so far  %.0f/s", count, rate);
    }
    show_line(line);
}

void show_download(const char *file, uint64_t done, uint64_t total, double rate)
{
    gauge gauge = gauge_of(done, total, rate);
    char line[200];
    snprintf(line, sizeof line, "[%s] %.0f/%.0f MiB  %.1f MiB/s  %s left  %.60s", gauge.bar,
             (double)done / 0x1p20, (double)total / 0x1p20, rate / 0x1p20, gauge.left, file);
    show_line(line);
}
