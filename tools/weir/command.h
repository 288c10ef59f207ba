/* The weir command: its parsed arguments, and what its files share. */
#ifndef WEIR_COMMAND_H
#define WEIR_COMMAND_H

#include "terminal.h"

/* Groups of options; a command takes some of them. */
enum {
    TAKES_PIPELINE = 1,
    TAKES_RUN = 2,
    TAKES_JSON = 4,
    TAKES_DOT = 8,
    TAKES_TUNE = 32,
    TAKES_SOURCES = 16,
};

typedef struct arguments {
    char **words; /* what is not an option, less the pipeline's name */
    size_t word_count;
    const char *pipeline, *expression;
    const char **assignments;
    size_t assignment_count;
    weir_plan_options plan;
    weir_run_options run;
    const char *stats, *failures, *metrics, *sources;
    double budget;
    bool quiet, verbose, json, dot, help;
} arguments;

/* arguments.c. `argv[0]` is the command's name. Free `assignments` whatever the result. */
weir_status parse_arguments(int argc, char **argv, unsigned takes, arguments *parsed,
                            weir_error *error);
weir_status load_pipeline(weir_engine *engine, const arguments *arguments, weir_pipeline **pipeline,
                          weir_error *error);

/* The commands. Each returns an exit status, and fills in `error` if it has something to say. */
typedef int command_function(weir_engine *engine, const arguments *arguments, weir_error *error);
command_function command_run, command_tune; /* in files of their own */
command_function command_check, command_graph, command_devices, command_ops, command_index;

/* delegate.c. Becomes the program behind the command `argv[0]`, and so returns only a failure. */
weir_status delegate(char **argv, weir_error *error);

#endif
