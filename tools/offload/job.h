/* weir offload: what is asked for, and what comes of it. */
#ifndef OFFLOAD_JOB_H
#define OFFLOAD_JOB_H

#include "../common/files.h"
#include "../common/install.h"
#include "../common/terminal.h"
#include "analyse/blocks.h"

/* A function that is to become an operator. */
typedef struct entry {
    const function *function;
    const char *name; /* of the operator */
    const char *sample;
    words arguments; /* as offload_entry passes them */
    words keys;      /* rows of its table */
    words values;    /* of the keys, for the trials */
    bool is_in_place;
    int channels_in, channels_out; /* 0 if it is told how many there are */
} entry;

typedef struct job {
    words paths, flags;
    words arguments;   /* for the trials */
    const char *input; /* their stdin, or NULL */
    const char *output, *device, *function;
    double budget, tolerance;
    bool moves_all;

    install install;
    const char *scratch; /* a folder for the trials */
    program program;
    nests nests;
    entry *entry;
} job;

static const double HOT = 0.02; /* of the time, from which a loop is worth a trial for itself */

/* What became of one loop. */
typedef struct verdict {
    bool is_moved, was_tried;
    bool is_unbuilt; /* a trial with it could not be built */
    bool is_logged;  /* a trial has ended, and told the rest */
    double share;    /* of the original's time */
    long on_device, on_host;
    const char *refusal; /* why it last stayed on the host in a trial */
} verdict;

typedef struct findings {
    verdict *verdicts; /* for each nest */
    nests moved;
    bool is_measured;
    double before, after; /* seconds */
    size_t candidates;
    const char *device;
    unsigned long launches, bytes_up, bytes_down;
    words remarks;
} findings;

/* options.c. WEIR_END after --help. */
weir_status read_options(int argc, char **argv, job *job, weir_error *error);

/* operator.c */
weir_status find_entry(job *job, weir_error *error);
const char *entry_code(const entry *entry);
const char *entry_header(const entry *entry);

/* report.c */
extern const char REPORT_TITLE[];
const char *write_report(const job *job, const findings *found);
const char *summary_of(const job *job, const findings *found);

/* write/folder.c. `embedded` has at least the nests that are `moved`. Leaves alone the files that
 * are already right, for make's sake. */
weir_status write_project(const job *job, const char *folder, nests moved, nests embedded,
                          weir_error *error);
/* Whether a project may have a file of its own at that path. */
bool is_support_file(const char *path);
weir_status write_file(const char *folder, const char *name, const char *bytes, size_t size,
                       weir_error *error);

/* write/holds.c. Leaves out the nests that lie in others, or in their helpers. */
nests outermost_of(nests chosen);
bool lies_within(const nest *inner, const nest *outer);

/* measure/choose.c */
weir_status choose_by_measuring(job *job, findings *found, weir_error *error);

#endif
