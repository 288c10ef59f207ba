/* The weir command: its parsed arguments, and what its files share. */
#ifndef WEIR_COMMAND_H
#define WEIR_COMMAND_H

#include "../common/options.h"
#include "../common/terminal.h"

/* Groups of options; a command takes some of them. */
enum {
    TAKES_PIPELINE = 1,
    TAKES_RUN = 2,
    TAKES_JSON = 4,
    TAKES_DOT = 8,
    TAKES_SOURCES = 16,
    TAKES_TUNE = 32,
    TAKES_RANKS = 64,
};

typedef struct arguments {
    char **given; /* all after the command's name, ending with NULL */
    char **words; /* what is not an option, less the pipeline's name */
    size_t word_count;
    pipeline_choice pipeline;
    weir_plan_options plan;
    weir_run_options run;
    const char *stats, *failures, *metrics, *sources;
    const char *hosts, *hosts_option; /* the second is the word that says --hosts */
    uint32_t ranks;
    double budget;
    bool alone, quiet, verbose, json, dot, help;
} arguments;

/* arguments.c. `argv[0]` is the command's name. Free the assignments whatever the result. */
weir_status parse_arguments(int argc, char **argv, unsigned takes, arguments *parsed,
                            weir_error *error);

/* main.c. What this process says from now on is a helper's: it names the rank, and is left out
 * until the run has `started`, since rank 0 says the same. */
void speak_as_helper(uint32_t rank, bool started);

/* The commands. Each returns an exit status, and fills in `error` if it has something to say. */
typedef int command_function(weir_engine *engine, const arguments *arguments, weir_error *error);
command_function command_run, command_tune; /* in files of their own */
command_function command_check, command_graph, command_devices, command_ops, command_index;

/* delegate.c. Becomes the program behind the command `argv[0]`, and so returns only a failure. */
weir_status delegate(char **argv, weir_error *error);

#endif
