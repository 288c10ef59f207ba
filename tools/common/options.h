/* What the command lines have in common: options, and a pipeline with its --set. */
#ifndef COMMON_OPTIONS_H
#define COMMON_OPTIONS_H

#include <getopt.h>

#include <weir/weir.h>

typedef struct syntax {
    const char *command; /* such as "model list" */
    const char *help;    /* the command line whose --help lists the options */
    const char *letters; /* as for getopt, with a colon first */
    const struct option *options;
    const char *advice; /* for an option that it does not have; may be NULL */
} syntax;

enum {
    END_OF_OPTIONS = -1,
    WRONG_OPTION = '?',
};

/* As getopt_long. WRONG_OPTION comes with an error. */
int next_option(int argc, char **argv, const syntax *syntax, weir_error *error);

typedef struct pipeline_choice {
    const char *name, *expression; /* one of the two */
    const char **assignments;
    size_t assignment_count;
} pipeline_choice;

/* Free the pipeline whatever the result. */
weir_status load_pipeline(weir_engine *engine, const pipeline_choice *choice,
                          weir_pipeline **pipeline, weir_error *error);
/* Those of --set, which load_pipeline has made already. */
weir_status make_assignments(const pipeline_choice *choice, weir_pipeline *pipeline,
                             weir_error *error);

#endif
