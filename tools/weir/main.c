/* The weir command: choosing what to do, and saying why it failed. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "../common/program.h"
#include "command.h"
#include "launcher.h"

static const char usage[] =
    "Usage: weir COMMAND ...\n"
    "\n"
    "  run PIPELINE [INPUT...] [-o OUT]  run a pipeline file, or an installed one such as sepia\n"
    "  run -e 'sepia ! negative' INPUT... -o OUT        read and write are implied\n"
    "  check PIPELINE                    validate and compile it; no input is read\n"
    "  graph PIPELINE [--dot]            show its plan: fused stages, devices, transfers\n"
    "  tune PIPELINE SAMPLE...           find the fastest plan, for later runs to follow\n"
    "  place PIPELINE SITES.ini --rate N choose each stage's site, and the cores and GPUs needed\n"
    "  devices [--json]                  list the devices\n"
    "  selftest [--device SPEC]          check the drivers, and every kernel by known answers\n"
    "  ops [NAME] [--json]               list the operators, or the keys of one\n"
    "  model pull OWNER/NAME             fetch a model from the Hugging Face hub\n"
    "  model list [--json]               list the pulled models\n"
    "  model info MODEL                  show its inputs, outputs and unsupported operators\n"
    "  new operator|device NAME          write a plugin's folder, ready for make\n"
    "  schema MODEL.ini [-o DIR]         generate types, accessors and packing for records\n"
    "  export flink PIPELINE -o DIR      write a job for Apache Flink\n"
    "  offload PROGRAM.c... -o DIR       move a C program's loops to a device, by measurement\n"
    "  index PLUGIN.so                   print the .index file that lets a plugin load lazily\n"
    "\n"
    "INPUT is a file, a folder, @LIST or -. OUT is a folder, a file or -.\n"
    "\n"
    "For run, tune, check and graph:\n"
    "  --set STAGE.KEY=VALUE  override a key; repeatable\n"
    "  --device SPEC          auto, gpu, cpu, all, an index or part of a name; or a comma list\n"
    "  --batch N              items in a batch (default: as many as make 4 MiB)\n"
    "  --no-fuse              give each stage a kernel of its own\n"
    "  --untuned              pass over the plan that tune has stored\n"
    "For check:\n"
    "  --sources DIR          write its OpenCL C there, for a device that has no compiler\n"
    "For run:\n"
    "  --no-replan            keep the first plan, whatever its speed\n"
    "  --resume               keep a journal in OUT, and do only what it lacks\n"
    "  --watch                resume, and then take each new file until stopped\n"
    "  --existing WHAT        an earlier output: replace, skip, fail, or number as in a watch\n"
    "  --jobs N               host threads at work (default: enough for every core)\n"
    "  --memory SIZE          for the batches in flight, such as 512M\n"
    "  --dry-run              print each input and its output, and do nothing\n"
    "  --failures FILE        write the failed inputs as JSON Lines, usable again as @FILE\n"
    "  --stats FILE           write counts and times as JSON\n"
    "  --trace FILE           write a Chrome trace, which Perfetto opens\n"
    "  --metrics FILE         keep Prometheus metrics up to date\n"
    "  --hosts FILE           run on these machines, through mpirun; also for graph\n"
    "  --alone                under mpirun or srun, do a run of this process's own\n"
    "For graph:\n"
    "  --ranks N              as run by mpirun -n N (default: as many as the stages name)\n"
    "For tune, besides --json:\n"
    "  --budget SECONDS       for the search (60)\n"
    "  -o FOLDER              write the trial files there, and remove them (default: TMPDIR)\n"
    "For all: --quiet, --verbose, --help, --version\n"
    "\n"
    "Exit: 0 done, 1 some items failed, 2 wrong usage or pipeline, 3 the run could not go on.\n";

typedef struct command {
    const char *name;
    command_function *function;
    unsigned takes;
    size_t least_words, most_words;
} command;

static const command commands[] = {
    {"run", command_run, TAKES_PIPELINE | TAKES_RUN, 0, SIZE_MAX},
    {"tune", command_tune, TAKES_PIPELINE | TAKES_TUNE | TAKES_JSON, 0, SIZE_MAX},
    {"check", command_check, TAKES_PIPELINE | TAKES_SOURCES, 0, 0},
    {"graph", command_graph, TAKES_PIPELINE | TAKES_DOT | TAKES_RANKS, 0, 0},
    {"devices", command_devices, TAKES_JSON, 0, 0},
    {"ops", command_ops, TAKES_JSON, 0, 1},
    {"index", command_index, 0, 1, 1},
};

/* These are programs of their own. */
static const char *const delegated[] = {"complete", "export", "model",  "new",
                                        "offload",  "place",  "schema", "selftest"};

static char speaker[32] = "weir";
static atomic_bool is_muted;

void speak_as_helper(uint32_t rank, bool started)
{
    if (!started)
        snprintf(speaker, sizeof speaker, "weir: rank %u", rank);
    is_muted = !started;
}

static void log_message(void *user, weir_level level, const char *message)
{
    const arguments *arguments = user;
    if (level == WEIR_WARNING ? !arguments->quiet && !is_muted : arguments->verbose)
        say(speaker, message);
}

static int execute(const command *command, arguments *arguments, weir_error *error)
{
    if (arguments->help)
        return fputs(usage, stdout) == EOF;
    if (arguments->word_count > command->most_words)
        return weir_fail(error, WEIR_INVALID, "%s does not take \"%s\"; see weir --help",
                         command->name, arguments->words[command->most_words]);
    if (arguments->word_count < command->least_words)
        return weir_fail(error, WEIR_INVALID, "%s needs a file; see weir --help", command->name);
    if (command->function == command_index) /* runs during a build, beside half-made plugins */
        return command_index(NULL, arguments, error);
    weir_engine *engine;
    weir_engine_options options = {sizeof options, .log = log_message, .user = arguments};
    weir_status status = weir_engine_new(&options, &engine, error);
    if (status != WEIR_OK)
        return status;
    int result = command->function(engine, arguments, error);
    weir_engine_free(engine);
    return result;
}

static int dispatch(int argc, char **argv, weir_error *error)
{
    const char *name = argc > 1 ? argv[1] : "";
    if (strcmp(name, "--version") == 0)
        return printf("weir %s\n", weir_version()) < 0;
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0)
        return fputs(usage, stdout) == EOF;
    for (size_t i = 0; i < sizeof delegated / sizeof *delegated; i++)
        if (strcmp(name, delegated[i]) == 0)
            return delegate(argv + 1, error);
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        if (strcmp(name, commands[i].name) != 0)
            continue;
        arguments arguments;
        int result = parse_arguments(argc - 1, argv + 1, commands[i].takes, &arguments, error);
        if (result == WEIR_OK)
            result = execute(&commands[i], &arguments, error);
        else if (commands[i].function == command_run && !arguments.alone)
            result = launcher_refuse(error);
        free(arguments.pipeline.assignments);
        return result;
    }
    if (*name)
        return weir_fail(error, WEIR_INVALID, "there is no command \"%s\"; see weir --help", name);
    fputs(usage, stderr);
    return WEIR_INVALID;
}

int main(int argc, char **argv)
{
    /* These become errors of the write that caused them. They are blocked rather than ignored,
     * since OpenCL drivers install handlers of their own. */
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);

    tune_allocator();
    setvbuf(stderr, NULL, _IOLBF, 0);
    weir_error error = {0};
    return conclude(dispatch(argc, argv, &error), &error);
}
