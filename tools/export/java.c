/* Job.java: the job's graph, in terms of the classes in job/src. The user's text is only ever put
 * into a string literal, and never into a name or a comment. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../../plugins/operators/files/paths.h"
#include "job.h"

enum {
    MOST_NAMED = 4 /* stages, in an operator's name */
};

/* A string of JSON is one of Java too. The escapes that javac would undo too early, those of a line
 * break, a quote and a backslash by their codes, are never used. */
static void add_literal(char **java, const char *text)
{
    weir_value *value = certain(weir_text(text));
    char *json = certain(weir_to_json(value));
    append_text(java, "%s", json);
    free(json);
    weir_value_free(value);
}

/* Takes over `text`. */
static void add_made_literal(char **java, char *text)
{
    add_literal(java, text);
    free(text);
}

static long long millis_in(const weir_value *keys, const char *key, double otherwise)
{
    return llround(1000 * number_in(keys, key, otherwise));
}

static void add_millis(char **java, const char *method, const weir_value *keys, const char *key)
{
    if (weir_record_get(keys, key))
        append_text(java, ".%s(%lldL)", method, millis_in(keys, key, 0));
}

static void end_call(char **java, int parallelism)
{
    if (parallelism)
        append_text(java, ", %d);\n", parallelism);
    else
        append_text(java, ", Flow.DEFAULT);\n");
}

/* Names of files are so small that thousands would queue before an operator and hold up its
 * checkpoints. So that source has the operator's parallelism, which lets Flink chain the two. */
static void add_source(char **java, const stage *source)
{
    append_text(java, "        var input = flow.read(new Folder(");
    add_literal(java, source->name);
    append_text(java, ")");
    if (source->kind == LINE_SOURCE) {
        uint64_t longest = 1 << 20;
        if (key_of(source, "max_size"))
            weir_parse_size(key_of(source, "max_size"), &longest);
        append_text(java, ".lines(%d)", (int)longest);
    }
    add_millis(java, "settleMillis", source->keys, "settle");
    add_millis(java, "pollMillis", source->keys, "poll");
    end_call(java, source->kind == LINE_SOURCE ? (int)number_in(source->keys, "parallelism", 1)
                                               : source->segment->parallelism);
}

static void add_window(char **java, const segment *below)
{
    const stage *window = below->head;
    const weir_value *keys = window->keys;
    append_text(java, "        var window%zu = flow.window(operator%zu.outlet(%d), new Window(",
                below->number, below->above->number, below->outlet);
    add_literal(java, window->name);
    double count = number_in(keys, "count", 0), seconds = number_in(keys, "seconds", 0);
    long long size = llround(1000 * seconds), slide = millis_in(keys, "slide", seconds);
    if (count > 0)
        append_text(java, ").byCount(%.0fL, %.0fL)", count, number_in(keys, "slide", count));
    else if (key_of(window, "time"))
        append_text(java, ").byEventTime(%lldL, %lldL, %lldL)", size, slide,
                    millis_in(keys, "lateness", 0));
    else
        append_text(java, ").byArrival(%lldL, %lldL)", size, slide);
    append_text(java, "%s", key_of(window, "value") ? ".summing()" : "");
    end_call(java, parallelism_of(window));
}

/* Of the segment's stages, or only of those that write files; NULL if there is none. */
static char *names_in(const job *job, const segment *segment, bool only_file_sinks)
{
    char *names = NULL;
    size_t count = 0;
    for (size_t i = 0; i < job->outline->stage_count && count <= MOST_NAMED; i++) {
        const stage *at = &job->outline->stages[i];
        if (at->segment == segment && at != segment->head &&
            (!only_file_sinks || at->kind == FILE_SINK))
            append_text(&names, "%s%s", names ? ", " : "", count++ < MOST_NAMED ? at->name : "...");
    }
    return names;
}

static void add_operator(char **java, const job *job, const segment *segment)
{
    append_text(java, "        var operator%zu = flow.weir(", segment->number);
    if (!segment->above)
        append_text(java, "input");
    else if (segment->receiver)
        append_text(java, "operator%zu.outlet(%d)", segment->above->number, segment->outlet);
    else
        append_text(java, "window%zu", segment->number);
    char *names = names_in(job, segment, false);
    append_text(java, ", new Stages(");
    add_made_literal(java, new_text("Weir: %s", names ? names : segment->head->name));
    append_text(java, ", \"%zu\")", segment->number);
    free(names);
    const weir_value *settings = job->outline->settings;
    if (weir_record_get(settings, "batch"))
        append_text(java, ".batchSize(%.0f)", number_in(settings, "batch", 0));
    add_millis(java, "lingerMillis", settings, "linger");
    end_call(java, segment->parallelism);
}

static void add_sinks(char **java, const job *job, const segment *segment)
{
    char *writers = names_in(job, segment, true);
    if (writers) {
        append_text(java, "        operator%zu.pictures(", segment->number);
        add_made_literal(java, writers);
        append_text(java, ");\n");
    }
    for (size_t i = 0; i < job->outline->stage_count; i++) {
        const stage *report = &job->outline->stages[i];
        if (report->segment != segment || report->kind != REPORT)
            continue;
        append_text(java, "        operator%zu.report(%d, ", segment->number, report->outlet);
        add_literal(java, report->name);
        append_text(java, ", ");
        add_made_literal(java, report_folder(report));
        append_text(java, ", \"%s\");\n", report_format(report));
    }
}

static void add_flow(char **java, const outline *outline, const char *weir)
{
    const char *name = outline->file ? base_name(outline->file) : "weir";
    size_t length = strlen(name) - (is_word(extension_of(name), "ini") ? strlen(".ini") : 0);
    append_text(java, "        String weir = ");
    add_literal(java, weir);
    append_text(java, ";\n        long checkpointMillis = %lldL;\n        Flow flow = new Flow(",
                millis_in(outline->settings, "checkpoint", 10));
    add_made_literal(java, new_text("%.*s", (int)length, name));
    append_text(java, ", weir, checkpointMillis, arguments);\n");
}

weir_status write_java(const job *job, const char *weir, const char *file, weir_error *error)
{
    char *java =
        new_text("// Written by weir export flink. Each Weir operator runs the pipeline in "
                 "operators/NUMBER.\n"
                 "import weir.flink.*;\n\n"
                 "public final class Job {\n"
                 "    public static void main(String[] arguments) throws Exception\n"
                 "    {\n");
    add_flow(&java, job->outline, weir);
    add_source(&java, job->outline->stages);
    for (const segment *at = job->segments; at < job->segments + job->segment_count; at++) {
        append_text(&java, "\n");
        if (at->above && !at->receiver)
            add_window(&java, at);
        add_operator(&java, job, at);
        add_sinks(&java, job, at);
    }
    append_text(&java, "\n        flow.submit();\n    }\n}\n");
    weir_status status = write_text(file, java, error);
    free(java);
    return status;
}
