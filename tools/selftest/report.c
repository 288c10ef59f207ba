/* Telling the verdicts: a line for each as it comes, or JSON at the end. */
#include <inttypes.h>
#include <stdlib.h>

#include "selftest.h"

static const char *const described[] = {"index", "name", "type", "plugin"};

void report_device(report *report, const weir_value *description)
{
    if (report->json) {
        report->checks = weir_list();
        return;
    }
    printf("Device %" PRId64 ": ", weir_as_int(weir_record_get(description, "index")));
    print_escaped(stdout, weir_as_text(weir_record_get(description, "name")), false);
    printf(" (%s, %s)\n", weir_as_text(weir_record_get(description, "type")),
           weir_as_text(weir_record_get(description, "plugin")));
}

static void print_name(const char *name)
{
    printf("  %-26s ", name);
    fflush(stdout);
}

void report_start(const report *report, const char *name)
{
    if (!report->json && !report->quiet)
        print_name(name);
}

void report_verdict(report *report, const char *name, weir_status status, const weir_error *error,
                    weir_value *found)
{
    bool passed = status == WEIR_OK, failed = !passed && status != SKIPPED;
    ++*(passed ? &report->passed : failed ? &report->failed : &report->skipped);
    if (report->json) {
        weir_value *record = weir_record();
        const char *result = passed ? "passed" : failed ? "failed" : "skipped";
        report->incomplete |=
            !(weir_record_set(record, "name", weir_text(name)) &&
              weir_record_set(record, "result", weir_text(result)) &&
              (passed || weir_record_set(record, "message", weir_text(error->message))) &&
              (!found || weir_record_set(record, "found", weir_value_share(found))));
        report->incomplete |= !weir_list_add(report->checks, record);
    } else if (failed || !report->quiet) {
        if (report->quiet)
            print_name(name);
        fputs(passed ? "passed" : failed ? "FAILED: " : "skipped: ", stdout);
        print_escaped(stdout, passed ? "" : error->message, true);
        putchar('\n');
    }
    weir_value_free(found);
}

void report_device_done(report *report, const weir_value *description)
{
    if (!report->json)
        return;
    weir_value *record = weir_record();
    for (size_t i = 0; i < sizeof described / sizeof *described; i++)
        report->incomplete |= !weir_record_set(
            record, described[i], weir_value_share(weir_record_get(description, described[i])));
    report->incomplete |= !weir_record_set(record, "checks", report->checks);
    report->devices = report->devices ? report->devices : weir_list();
    report->incomplete |= !weir_list_add(report->devices, record);
}

weir_status report_finish(report *report, weir_error *error)
{
    char *json = report->json && !report->incomplete ? weir_to_json(report->devices) : NULL;
    weir_value_free(report->devices);
    if (report->json && !json)
        return weir_no_memory(error);
    if (json)
        puts(json);
    else if (report->failed || !report->quiet)
        printf("%zu passed, %zu failed, %zu skipped\n", report->passed, report->failed,
               report->skipped);
    free(json);
    return report->failed ? WEIR_FAILED : WEIR_OK;
}
