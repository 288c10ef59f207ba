/* weir selftest: what its files share. */
#ifndef SELFTEST_H
#define SELFTEST_H

#include <weir/direct.h>

#include "../common/terminal.h"

/* The device under test. */
typedef struct subject {
    weir_engine *engine;
    size_t index;
    weir_opened_device device;
} subject;

/* Every check returns WEIR_OK; this, with the reason in its error; or else it has failed. */
#define SKIPPED WEIR_DROPPED

static inline weir_status skip(weir_error *error, const char *reason)
{
    return weir_fail(error, SKIPPED, "%s", reason);
}

#define NO_PROGRAMS "the device has no compiler, and WEIR_PROGRAMS names no binaries for it"

typedef struct bench bench;

typedef struct check {
    char name[96];               /* GROUP/NAME */
    void (*on_bench)(bench *on); /* for a check of the driver; otherwise it is a case */
} check;

typedef struct check_list {
    check *checks;
    size_t count;
    char *folder; /* of the cases */
} check_list;

/* list.c. `folder` is NULL for the installed cases. With no pattern, every check is listed. */
weir_status list_checks(const char *folder, char *const *patterns, size_t pattern_count,
                        check_list *list, weir_error *error);
void free_checks(check_list *list);

/* bench.c */
weir_status check_driver(const subject *subject, const check *check, weir_error *error);

/* case.c. `found` is what the pipeline gave, if it ran, for the caller to free. */
weir_status check_case(const subject *subject, const char *folder, const char *name,
                       weir_value **found, weir_error *error);

/* results.c. Runs the pipeline, and gives a record of its `items`, `files` and `stats`. */
weir_status gather_results(const weir_pipeline *pipeline, const weir_plan_options *plan,
                           weir_value **results, weir_error *error);

/* compare.c. Members of a record that `expected` lacks do not count. */
weir_status compare(const weir_value *found, const weir_value *expected, double tolerance,
                    weir_error *error);

/* report.c */
typedef struct report {
    bool json, quiet;
    weir_value *devices, *checks; /* for JSON: all so far, and those of the present device */
    size_t passed, failed, skipped;
    bool incomplete; /* for want of memory */
} report;

void report_device(report *report, const weir_value *description);
/* Before the check runs, so that one which hangs or crashes is named. */
void report_start(const report *report, const char *name);
/* Takes over `found`. */
void report_verdict(report *report, const char *name, weir_status status, const weir_error *error,
                    weir_value *found);
void report_device_done(report *report, const weir_value *description);
/* Frees the report, and returns the exit status. */
weir_status report_finish(report *report, weir_error *error);

#endif
