/* weir model: choosing a subcommand, and saying why it failed. */
#include <string.h>

#include "../common/options.h"
#include "../common/program.h"
#include "model.h"

static const char usage[] =
    "Usage: weir model COMMAND ...\n"
    "\n"
    "  pull OWNER/NAME  fetch a model from the Hugging Face hub, and print its folder\n"
    "  list [--json]    list the pulled models\n"
#ifdef HAVE_ONNX
    "  info MODEL       show a model's inputs, outputs and unsupported operators\n"
#endif
    "\n"
    "For all: --quiet, --help\n"
    "Models are kept in $XDG_CACHE_HOME/weir/models. HF_ENDPOINT and HF_TOKEN are honoured.\n";

typedef struct subcommand {
    const char *name;
    model_subcommand *function;
    bool takes_model, takes_json;
} subcommand;

static const subcommand subcommands[] = {
    {"pull", subcommand_pull, .takes_model = true},
    {"list", subcommand_list, .takes_json = true},
#ifdef HAVE_ONNX
    {"info", subcommand_info, .takes_model = true},
#endif
};

static weir_status parse(const subcommand *subcommand, int argc, char **argv,
                         model_arguments *parsed, weir_error *error)
{
    const struct option options[] = {
        {"quiet", no_argument, NULL, 'q'},
        {"verbose", no_argument, NULL, 'v'}, /* every weir command takes it */
        {"help", no_argument, NULL, 'h'},
        {subcommand->takes_json ? "json" : NULL, no_argument, NULL, 'j'},
        {0},
    };
    char command[32];
    snprintf(command, sizeof command, "model %s", subcommand->name);
    syntax syntax = {command, "weir model", ":qvh", options, NULL};
    for (int code; (code = next_option(argc, argv, &syntax, error)) != END_OF_OPTIONS;) {
        if (code == WRONG_OPTION)
            return WEIR_INVALID;
        parsed->quiet |= code == 'q';
        parsed->help |= code == 'h';
        parsed->json |= code == 'j';
    }
    if (subcommand->takes_model && optind < argc)
        parsed->model = argv[optind++];
    if (subcommand->takes_model && !parsed->model && !parsed->help)
        return weir_fail(error, WEIR_INVALID, "model %s needs a model; see weir model --help",
                         argv[0]);
    if (optind < argc)
        return weir_fail(error, WEIR_INVALID,
                         "model %s does not take \"%s\"; see weir model --help", argv[0],
                         argv[optind]);
    return WEIR_OK;
}

static int dispatch(int argc, char **argv, weir_error *error)
{
    const char *name = argc > 1 ? argv[1] : "";
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0)
        return fputs(usage, stdout) == EOF;
    for (size_t i = 0; i < sizeof subcommands / sizeof *subcommands; i++) {
        if (strcmp(name, subcommands[i].name) != 0)
            continue;
        model_arguments arguments = {0};
        if (parse(&subcommands[i], argc - 1, argv + 1, &arguments, error) != WEIR_OK)
            return WEIR_INVALID;
        if (arguments.help)
            return fputs(usage, stdout) == EOF;
        return subcommands[i].function(&arguments, error);
    }
    if (*name)
        return weir_fail(error, WEIR_INVALID,
                         "there is no command \"model %s\"; see weir model --help", name);
    fputs(usage, stderr);
    return WEIR_INVALID;
}

int main(int argc, char **argv)
{
    setvbuf(stderr, NULL, _IOLBF, 0);
    weir_error error = {0};
    return conclude(dispatch(argc, argv, &error), &error);
}
