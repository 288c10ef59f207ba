/* Messages and the progress bar, which share stderr and its lock. */
#include <inttypes.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "command.h"

enum {
    BAR_WIDTH = 24
};

static bool bar_shown;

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

void show_progress(const weir_progress *progress)
{
    uint64_t count = progress->done + progress->failed + progress->filtered + progress->skipped;
    double rate = progress->seconds > 0 ? (double)count / progress->seconds : 0;
    char line[160];
    if (progress->expected && progress->expected >= count) {
        char bar[BAR_WIDTH + 1] = "", left[32] = "--:--";
        memset(bar, '-', BAR_WIDTH);
        memset(bar, '#', BAR_WIDTH * count / progress->expected);
        if (count) {
            long seconds = (long)((double)(progress->expected - count) / rate + 0.5);
            snprintf(left, sizeof left, "%ld:%02ld", seconds / 60, seconds % 60);
        }
        snprintf(line, sizeof line, "[%s] %" PRIu64 "/%" PRIu64 "  %.0f/s  %s left", bar, count,
                 progress->expected, rate, left);
    } else {
        snprintf(line, sizeof line, "%" PRIu64 " so far  %.0f/s", count, rate);
    }
    flockfile(stderr);
    fprintf(stderr, "\r%.*s\033[K", terminal_width() - 1, line);
    bar_shown = true;
    fflush(stderr);
    funlockfile(stderr);
}
