/* What the user named as input, and walking it to find the files. */
#ifndef FILES_INPUTS_H
#define FILES_INPUTS_H

#include <stdio.h>

#include <weir/types.h>

#include "paths.h"

/* Several threads may walk the same inputs at once. */
typedef struct inputs {
    const char *const *names;
    size_t count;
    const char *own_name;
    const char *avoided[3]; /* OUT and the like: passed over in an input folder; may be NULL */
    path working_folder;
    path root;   /* the common folder, below which keys are counted */
    FILE *spool; /* the @lists, read once since they may be pipes: "path\0key\0retry\0" for each */
    bool any_exists;
} inputs;

/* The run's inputs, or else the stage's key `path`. WEIR_INVALID if none of them exists. */
weir_status inputs_open(inputs *inputs, const weir_stage *stage, weir_error *error);
weir_status no_input(const inputs *inputs, const char *why, weir_error *error);
void inputs_close(inputs *inputs);

/* What is known of an input besides its path. */
typedef struct label {
    const char *key;   /* the path below the root, unless a list gave another */
    const char *retry; /* see retry.h; empty unless it comes from a list of failures */
} label;

/* Each of the names, with the lists opened up. Stops at, and returns, the first status that is not
 * WEIR_OK. */
typedef weir_status (*name_visitor)(void *user, const char *name, label label);
weir_status inputs_each(const inputs *inputs, name_visitor visit, void *user, weir_error *error);

typedef enum finding {
    FOUND_NAMED,    /* by the user, whatever it is; or a folder that cannot be listed */
    FOUND_FILE,     /* regular, in a folder; or something there that cannot be looked at */
    FOUND_OTHER,    /* hidden, special, a loop, or the output folder */
    FOUND_STANDARD, /* "-" */
    FOUND_FOLDER,   /* about to be listed */
} finding;

/* The same, with the folders opened up too. In walk.c. */
typedef weir_status (*file_visitor)(void *user, finding finding, const char *path, label label);
weir_status inputs_walk(const inputs *inputs, file_visitor visit, void *user, weir_error *error);
/* As that would find one entry of an input folder. */
weir_status inputs_walk_entry(const inputs *inputs, const char *name, const char *key,
                              file_visitor visit, void *user);

#endif
