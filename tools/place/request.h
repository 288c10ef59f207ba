/* What the command line of weir place asks for. */
#ifndef PLACE_REQUEST_H
#define PLACE_REQUEST_H

#include "../common/options.h"
#include "rig.h"

typedef struct request {
    pipeline_choice pipeline;
    const char *sites;
    double rate;
    goal goal;
    limits limits;
    rig_options rig;
    const char *times, *save_times, *save_hosts;
    bool verify, json, quiet, verbose, help;
} request;

extern const char usage[];

/* Free the assignments whatever the result. */
weir_status request_parse(request *request, int argc, char **argv, weir_error *error);

#endif
