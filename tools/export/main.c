/* weir export: reading what is asked for, and saying what to do next. */
#include <stdlib.h>
#include <string.h>

#include "../common/program.h"
#include "job.h"
#include "worker/worker.h"

static const char usage[] =
    "Usage: weir export flink PIPELINE -o DIR\n"
    "       weir export flink -e 'resize width=400 ! sepia' -o DIR\n"
    "\n"
    "Writes the folder DIR, with a job for Apache Flink and the files that the pipeline names.\n"
    "DIR/submit INPUT OUT then builds the job, and starts it on the folder INPUT.\n"
    "\n"
    "  --set STAGE.KEY=VALUE  override a key; repeatable\n"
    "  --quiet, --verbose, --help\n"
    "\n"
    "Exit: 0 written, 2 wrong usage or a stage that cannot be exported, 3 it could not be "
    "written.\n";

typedef struct arguments {
    pipeline_choice pipeline;
    char *folder;
    bool help, verbose;
    bool repeating; /* the engine is going over what it has already warned of */
} arguments;

static weir_status take_words(arguments *parsed, char **words, int count, weir_error *error)
{
    if (count && strcmp(words[0], "flink") != 0)
        return weir_fail(error, WEIR_INVALID, "cannot export to \"%s\", only to flink", words[0]);
    if (count != (parsed->pipeline.expression ? 1 : 2) || !parsed->folder || !*parsed->folder)
        return weir_fail(error, WEIR_INVALID,
                         "say weir export flink PIPELINE -o DIR; see weir export --help");
    parsed->pipeline.name = parsed->pipeline.expression ? NULL : words[1];
    for (char *end = strchr(parsed->folder, 0); end > parsed->folder + 1 && end[-1] == '/';)
        *--end = '\0';
    return WEIR_OK;
}

static weir_status parse(int argc, char **argv, arguments *parsed, weir_error *error)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"expression", required_argument, NULL, 'e'},
        {"set", required_argument, NULL, 's'},
        {"quiet", no_argument, NULL, 'q'},
        {"verbose", no_argument, NULL, 'v'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    static const syntax syntax = {"export", "weir export", ":o:e:qvh", options, NULL};
    pipeline_choice *pipeline = &parsed->pipeline;
    for (int code; (code = next_option(argc, argv, &syntax, error)) != END_OF_OPTIONS;) {
        /* clang-format off */
        switch (code) {
        case 'o': parsed->folder = optarg; break;
        case 'e': pipeline->expression = optarg; break;
        case 's': pipeline->assignments[pipeline->assignment_count++] = optarg; break;
        case 'q': keep_quiet(); break;
        case 'v': parsed->verbose = true; break;
        case 'h': parsed->help = true; break;
        default:  return WEIR_INVALID;
        }
        /* clang-format on */
    }
    return parsed->help ? WEIR_OK : take_words(parsed, argv + optind, argc - optind, error);
}

static void log_message(void *user, weir_level level, const char *message)
{
    const arguments *arguments = user;
    if (arguments->verbose || (level == WEIR_WARNING && !arguments->repeating))
        note("%s", message);
}

static void say_what_is_next(const outline *outline, const char *folder)
{
    const stage *source = outline->stages;
    if (is_word(source->op, "socket"))
        remark(outline, source, "op",
               "cannot stay a socket, which could not give again what a failure has lost; the job "
               "opens no port and monitors the folder INPUT, so put the data there as files");
    if (key_of(source, "path"))
        remark(outline, source, "path", "reads the job's INPUT, and not %s",
               key_of(source, "path"));
    note("wrote %s; build and start it with %s/submit INPUT OUT", folder, folder);
}

static weir_status export_job(weir_engine *engine, arguments *arguments, weir_error *error)
{
    install install;
    TRY(find_install(&install, error));
    outline outline;
    job job = {.outline = &outline};
    weir_status status = outline_open(&outline, engine, &arguments->pipeline, &install, error);
    arguments->repeating = true;
    if (status == WEIR_OK)
        status = check_exportable(&outline, error);
    if (status == WEIR_OK)
        status = divide(&job, error);
    if (status == WEIR_OK)
        status = write_job(&job, &install, arguments->folder, error);
    if (status == WEIR_OK)
        say_what_is_next(&outline, arguments->folder);
    free(job.segments);
    outline_free(&outline);
    return status;
}

static weir_status execute(int argc, char **argv, arguments *arguments, weir_error *error)
{
    bool is_worker = argc > 1 && strcmp(argv[1], "flink-worker") == 0;
    if (!is_worker)
        TRY(parse(argc, argv, arguments, error));
    if (arguments->help) {
        fputs(usage, stdout);
        return WEIR_OK;
    }
    weir_engine_options options = {sizeof options, .log = log_message, .user = arguments,
                                   .plugin = worker_plugin()};
    weir_engine *engine;
    TRY(weir_engine_new(&options, &engine, error));
    weir_status status = is_worker ? serve(engine, argv + 2, (size_t)argc - 2, error)
                                   : export_job(engine, arguments, error);
    weir_engine_free(engine);
    return status;
}

int main(int argc, char **argv)
{
    weir_error error = {0};
    arguments arguments = {.pipeline.assignments = allocate((size_t)argc, sizeof(char *))};
    weir_status status = execute(argc, argv, &arguments, &error);
    free(arguments.pipeline.assignments);
    return conclude(status, &error);
}
