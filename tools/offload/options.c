/* The command line. */
#include "../common/options.h"
#include "job.h"

static const char usage[] =
    "Usage: weir offload PROGRAM.c [MORE.c...] -o DIR [OPTION...] [-- COMPILER FLAGS]\n"
    "\n"
    "Finds the loops of a C program that are safe on a device, and moves those that make it "
    "faster.\n"
    "DIR gets the changed sources, the kernels, a Makefile that builds DIR/program, and "
    "report.txt.\n"
    "The program is run many times, in the current folder. Your sources are never changed.\n"
    "\n"
    "  --run 'ARGS'         its arguments for those runs; '< FILE' among them is its input\n"
    "  --budget SECONDS     for the search (60)\n"
    "  --device SPEC        auto, gpu, cpu, an index or part of a name\n"
    "  --tolerance NUMBER   the relative difference allowed in numbers that it writes (1e-4)\n"
    "  --all                move every safe loop, at any size, with no timing or comparing\n"
    "  --operator FUNCTION  package an image function as a plugin; --run 'KEY=VALUE...'\n"
    "  --quiet\n"
    "\n"
    "Exit: 0 written, even if no loop was moved; 2 wrong usage, or the program does not compile "
    "or\n"
    "run; 3 DIR could not be written.\n";

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},
    {"run", required_argument, NULL, 'r'},
    {"budget", required_argument, NULL, 'b'},
    {"device", required_argument, NULL, 'd'},
    {"tolerance", required_argument, NULL, 't'},
    {"operator", required_argument, NULL, 'f'},
    {"all", no_argument, NULL, 'a'},
    {"quiet", no_argument, NULL, 'q'},
    {"verbose", no_argument, NULL, 'v'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

/* Up to a blank or a `<` outside quotes. NULL if a quote is not closed. */
static const char *take_word(const char **rest)
{
    char *word = copy_of(*rest, strlen(*rest)), *end = word, quote = 0;
    const char *at = *rest;
    for (; *at && (quote || !strchr(" \t\n<>|", *at)); at++) {
        if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = (char)(quote ? 0 : *at);
        else
            *end++ = *(*at == '\\' && at[1] && quote != '\'' ? ++at : at);
    }
    *end = '\0';
    *rest = at;
    return quote ? NULL : word;
}

/* As a shell splits them, but with nothing expanded. */
static weir_status split_arguments(const char *rest, job *job, weir_error *error)
{
    while (*(rest += strspn(rest, " \t\n"))) {
        bool is_input = *rest == '<';
        rest += is_input ? 1 + strspn(rest + 1, " \t") : 0;
        if (*rest == '>' || *rest == '|')
            return weir_fail(error, WEIR_INVALID,
                             "--run takes no %c; the output is caught, to compare it", *rest);
        const char *word = take_word(&rest);
        if (!word)
            return weir_fail(error, WEIR_INVALID, "--run has a quote that is not closed");
        if (is_input)
            job->input = word;
        else
            PUSH(job->arguments, word);
    }
    return WEIR_OK;
}

static weir_status read_number(const char *name, double *number, weir_error *error)
{
    char *end;
    *number = strtod(optarg, &end);
    if (end == optarg || *end || !(*number >= 0 && *number < 1e9))
        return weir_fail(error, WEIR_INVALID,
                         "--%s needs a number that is not negative, not \"%s\"", name, optarg);
    return WEIR_OK;
}

static weir_status take_option(int code, job *job, weir_error *error)
{
    job->output = code == 'o' ? optarg : job->output;
    job->device = code == 'd' ? optarg : job->device;
    job->function = code == 'f' ? optarg : job->function;
    job->moves_all |= code == 'a';
    if (code == 1)
        PUSH(job->paths, optarg);
    if (code == 'q')
        keep_quiet();
    if (code == 'h')
        return fputs(usage, stdout) == EOF ? weir_fail(error, WEIR_FATAL, "cannot write: %m")
                                           : WEIR_END;
    return code == 'r'   ? split_arguments(optarg, job, error)
           : code == 'b' ? read_number("budget", &job->budget, error)
           : code == 't' ? read_number("tolerance", &job->tolerance, error)
                         : WEIR_OK;
}

weir_status read_options(int argc, char **argv, job *job, weir_error *error)
{
    static const syntax syntax = {"offload", "weir offload", "-:o:qvh", options,
                                  "the compiler's flags go after --"};
    const char *named = getenv("WEIR_DEVICE");
    job->device = named && *named ? named : "auto";
    job->budget = 60;
    job->tolerance = 1e-4;
    for (int code; (code = next_option(argc, argv, &syntax, error)) != END_OF_OPTIONS;) {
        if (code == WRONG_OPTION)
            return WEIR_INVALID;
        TRY(take_option(code, job, error));
    }
    for (int i = optind; i < argc; i++) {
        if (strchr(argv[i], '\n'))
            return weir_fail(error, WEIR_INVALID,
                             "a Makefile cannot hold a flag with a line break");
        PUSH(job->flags, argv[i]);
    }
    if (!job->paths.count || !job->output || !*job->output)
        return weir_fail(error, WEIR_INVALID,
                         "say weir offload PROGRAM.c -o DIR; see weir offload --help");
    return WEIR_OK;
}
