/* Messages, which go to stderr, clear of the progress bar, from any thread. */
#ifndef COMMON_TERMINAL_H
#define COMMON_TERMINAL_H

#include <stdio.h>

#include <weir/weir.h>

/* Control characters are shown as escapes, so a file's name cannot forge a line or drive the
 * terminal. `keep_lines` lets newlines through. */
void print_escaped(FILE *file, const char *text, bool keep_lines);
/* "SUBJECT: MESSAGE". The subject may be NULL. */
void say(const char *subject, const char *message);
void show_progress(const weir_progress *progress);
/* `done` of `total` bytes, which is not 0, at `rate` bytes a second. */
void show_download(const char *file, uint64_t done, uint64_t total, double rate);
void clear_progress(void);

#endif
