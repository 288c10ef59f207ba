/* Chrome trace JSON, written as the run goes. The host and each device appear as processes. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "host/engine.h"
#include "run/job.h"

weir_status trace_open(weir_run *run, weir_error *error)
{
    if (!run->options.trace || run->rank)
        return WEIR_OK;
    run->trace = fopen(run->options.trace, "we");
    if (!run->trace)
        return weir_fail(error, WEIR_FATAL, "cannot write the trace %s: %m", run->options.trace);
    fputs("{\"traceEvents\": [\n", run->trace);
    return WEIR_OK;
}

/* As a JSON string. NULL when out of memory. */
static char *quote(const char *text)
{
    weir_value *value = text ? weir_text(text) : NULL;
    char *quoted = value ? weir_to_json(value) : NULL;
    weir_value_free(value);
    return quoted;
}

static void add_span(weir_run *run, const char *what, const weir_stage *stage, const char *kernel,
                     size_t process, double start, double end, size_t items)
{
    if (!run->trace)
        return;
    char *words = format_string("%s%s%s%s%s", what, stage ? " " : "",
                                stage ? weir_stage_name(stage) : "", *kernel ? ": " : "", kernel);
    char *name = quote(words);
    /* Microseconds, from whole nanoseconds so that no locale has a say. */
    long long from = (long long)((start - run->totals.started) * 1e9);
    long long length = end > start ? (long long)((end - start) * 1e9) : 0;
    if (name)
        fprintf(run->trace,
                "{\"name\": %s, \"cat\": \"%s\", \"ph\": \"X\", \"pid\": %zu, \"tid\": %d, "
                "\"ts\": %lld.%03lld, \"dur\": %lld.%03lld, \"args\": {\"inputs\": %zu}},\n",
                name, what, process, (int)gettid(), from / 1000, from % 1000, length / 1000,
                length % 1000, items);
    free(name);
    free(words);
}

void trace_span(weir_run *run, const char *what, const weir_stage *stage, double start, double end,
                size_t items)
{
    add_span(run, what, stage, "", 0, start, end, items);
}

void trace_command(weir_run *run, const timing *command, const device *device, double start,
                   double end, size_t items)
{
    add_span(run, command->what, command->step ? step_stage(command->step) : NULL, command->kernel,
             device->index + 1, start, end, items);
}

static void name_process(FILE *trace, size_t number, const char *name, const char *after)
{
    char *quoted = quote(name);
    fprintf(trace,
            "{\"name\": \"process_name\", \"ph\": \"M\", \"pid\": %zu, \"args\": {\"name\": %s}}%s",
            number, quoted ? quoted : "\"\"", after);
    free(quoted);
}

weir_status trace_close(weir_run *run, weir_error *error)
{
    FILE *trace = run->trace;
    if (!trace)
        return WEIR_OK;
    run->trace = NULL;
    for (size_t i = 0; i < MAX_DEVICES; i++)
        if (run->totals.devices >> i & 1)
            name_process(trace, i + 1, run->engine->devices.devices[i].info.name, ",\n");
    name_process(trace, 0, "host", "\n]}\n");
    errno = EIO;
    bool failed = ferror(trace);
    if (fclose(trace) != 0 || failed)
        return weir_fail(error, WEIR_FATAL, "cannot write the trace %s: %m", run->options.trace);
    return WEIR_OK;
}
