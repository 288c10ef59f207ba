/* Building, running and comparing programs: what those files share. */
#ifndef OFFLOAD_MEASURE_H
#define OFFLOAD_MEASURE_H

#include <time.h>

#include "../job.h"

/* Something that a run wrote: a stream or a file. */
typedef struct output {
    const char *name, *bytes;
    size_t size;
} output;

typedef struct outcome {
    int status; /* as wait gives it */
    bool is_late;
    double seconds;
    struct timespec began; /* by the clock of files */
    LIST(output) outputs;  /* stdout, stderr, and then the files */
} outcome;

typedef struct command {
    words words;
    const char *program; /* if it is not the first word */
    const char *input;
    const char *setting; /* NAME=VALUE, for its environment */
    double patience;     /* seconds; 0 for no limit */
} command;

/* process.c. After SIGINT or SIGTERM these fail, so that the folder is removed. */
weir_status open_scratch(job *job, weir_error *error);
int interruption(void);
weir_status run_command(const job *job, command command, outcome *ran, weir_error *error);
/* Frees the bytes of its outputs, which would add up over a search. */
void forget_outputs(outcome *ran);
bool has_succeeded(const outcome *ran);
const char *ending_of(const outcome *ran);

/* build.c. Both give WEIR_INVALID, after the compiler's own messages, for code that is wrong. */
weir_status check_compiles(const job *job, weir_error *error);
/* `folder` lies in the scratch folder. A `profiled` program notes where its time goes. */
weir_status make_program(const job *job, const char *folder, bool profiled, weir_error *error);
bool seeds_by_time(const program *program);
/* With the arguments of --run. Adds the files that it wrote to the outputs. */
weir_status run_program(const job *job, const char *folder, const char *setting, double patience,
                        outcome *ran, weir_error *error);
/* Finds out how many channels the function of --operator reads and writes, unless it is told. */
weir_status find_channels(job *job, weir_error *error);

/* profile.c. Gives each loop its share of the time. */
weir_status profile(const job *job, findings *found, outcome *ran, weir_error *error);

/* compare.c */
typedef struct reference {
    outcome first, second; /* of the original */
    double tolerance;
    bool reads_clock;
} reference;

/* How it differs from the original, or NULL. */
const char *find_difference(const reference *original, const outcome *ran);

#endif
