/* The subcommands of weir model. */
#ifndef WEIR_MODEL_COMMAND_H
#define WEIR_MODEL_COMMAND_H

#include "../../plugins/operators/neural/hub/hub.h"
#include "../common/terminal.h"

typedef struct model_arguments {
    const char *model; /* for the subcommands that take one */
    bool quiet, json, help;
} model_arguments;

/* Each returns an exit status, and fills in `error` if it has something to say. */
typedef int model_subcommand(const model_arguments *arguments, weir_error *error);
model_subcommand subcommand_pull, subcommand_list, subcommand_info;

#endif
