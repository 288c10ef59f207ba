/* Saying what is wrong with an option, and loading the pipeline that a command line names. */
#include <string.h>

#include "options.h"

int next_option(int argc, char **argv, const syntax *syntax, weir_error *error)
{
    int first = optind, code = getopt_long(argc, argv, syntax->letters, syntax->options, NULL);
    if (code != ':' && code != '?')
        return code;
    /* Amid a word of several letters, getopt has not yet passed it. */
    const char *word = argv[optind - 1];
    bool is_long = optind > first && strncmp(word, "--", 2) == 0;
    if (code == ':')
        weir_fail(error, WEIR_INVALID, "%s needs a value", word);
    else if (is_long && optopt)
        weir_fail(error, WEIR_INVALID, "%.*s takes no value", (int)strcspn(word, "="), word);
    else
        weir_fail(error, WEIR_INVALID, "%s has no option %s; %s%ssee %s --help", syntax->command,
                  is_long ? word : (char[]){'-', (char)optopt, 0},
                  syntax->advice ? syntax->advice : "", syntax->advice ? "; " : "", syntax->help);
    return WRONG_OPTION;
}

weir_status make_assignments(const pipeline_choice *choice, weir_pipeline *pipeline,
                             weir_error *error)
{
    weir_status status = WEIR_OK;
    for (size_t i = 0; i < choice->assignment_count && status == WEIR_OK; i++)
        status = weir_pipeline_set(pipeline, choice->assignments[i], error);
    return status;
}

weir_status load_pipeline(weir_engine *engine, const pipeline_choice *choice,
                          weir_pipeline **pipeline, weir_error *error)
{
    weir_status status = choice->expression
                             ? weir_pipeline_expression(engine, choice->expression, pipeline, error)
                             : weir_pipeline_open(engine, choice->name, pipeline, error);
    return status == WEIR_OK ? make_assignments(choice, *pipeline, error) : status;
}
