/* --hosts: a file of machines, and starting a run on them. */
#ifndef WEIR_HOSTS_H
#define WEIR_HOSTS_H

#include "command.h"

typedef struct host {
    char *name, *address;
    uint32_t first_rank, ranks;
} host;

/* Starts zeroed. */
typedef struct hosts {
    host *list;
    size_t count;
    uint32_t ranks;
    char **assignments; /* that [pin] comes to, and then NULL */
    size_t assignment_count;
} hosts;

/* hosts.c. Also makes the assignments, and then the user's own again, in the pipeline. */
weir_status hosts_read(hosts *hosts, const arguments *arguments, weir_pipeline *pipeline,
                       weir_error *error);
void hosts_free(hosts *hosts);

/* mpirun.c */
command_function run_on_hosts;

/* oversee.c. Runs a command of mpirun's, and gives the exit status. */
int oversee(const char *const *command, bool verbose, weir_error *error);

#endif
