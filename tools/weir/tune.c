/* weir tune: a folder for the drafts, word of each trial, and the report. */
#include <string.h>
#include <unistd.h>

#include "../common/files.h"
#include "../common/program.h"
#include "../common/signals.h"
#include "command.h"

static double number_of(const weir_value *record, const char *name)
{
    return weir_as_real(weir_record_get(record, name));
}

static void print_choices(FILE *file, const weir_value *record, const char *separator)
{
    const weir_value *choices = weir_record_get(record, "choices");
    for (size_t i = 0; i < weir_count_of(choices); i++) {
        fputs(separator, file);
        print_escaped(file, weir_as_text(weir_list_get(choices, i)), false);
    }
    fputs(weir_count_of(choices) ? "\n" : " the default plan\n", file);
}

static bool on_trial(void *user, const weir_value *trial)
{
    const arguments *arguments = user;
    const char *rejected = weir_as_text(weir_record_get(trial, "rejected"));
    if (rejected && !arguments->quiet) {
        fputs("rejected, since ", stderr);
        print_escaped(stderr, rejected, false);
        fputc(':', stderr);
        print_choices(stderr, trial, " ");
    } else if (arguments->verbose || (isatty(STDERR_FILENO) && !arguments->quiet)) {
        fprintf(stderr, "%9.1f a second:", number_of(trial, "rate"));
        print_choices(stderr, trial, " ");
    }
    return !signals_first();
}

static void print_report(const weir_value *report)
{
    double before = number_of(report, "before"), after = number_of(report, "after");
    printf("Measured %.0f plans on %.0f samples in %.0f s, and rejected %zu.\n\n",
           number_of(report, "plans"), number_of(report, "samples"), number_of(report, "seconds"),
           weir_count_of(weir_record_get(report, "rejected")));
    printf("before %9.1f items a second\nafter  %9.1f items a second, %.2f times as many, with",
           before, after, before ? after / before : 1);
    print_choices(stdout, report, "\n  ");
    fputs("\nRuns of this pipeline here, with the same options, now follow ", stdout);
    print_escaped(stdout, weir_as_text(weir_record_get(report, "file")), false);
    putchar('\n');
}

static weir_status tune(const weir_pipeline *pipeline, const arguments *arguments,
                        const char *drafts, weir_error *error)
{
    weir_run_options run = arguments->run;
    run.plan = &arguments->plan;
    run.inputs = (const char *const *)arguments->words;
    run.input_count = arguments->word_count;
    run.output = drafts;
    weir_tune_options options = {sizeof options, &run, arguments->budget ? arguments->budget : 60,
                                 (void *)arguments, on_trial};
    weir_value *report;
    weir_status status = weir_pipeline_tune(pipeline, &options, &report, error);
    if (status == WEIR_OK && arguments->json)
        status = print_json(report, error);
    else if (status == WEIR_OK)
        print_report(report);
    weir_value_free(report);
    return status;
}

static weir_status tune_with_drafts(const weir_pipeline *pipeline, const arguments *arguments,
                                    weir_error *error)
{
    char drafts[PATH_MAX];
    if (make_scratch(arguments->run.output, ".weir-tune", drafts, error) != WEIR_OK)
        return error->status;
    weir_status status = tune(pipeline, arguments, drafts, error);
    remove_folder(drafts);
    return status;
}

int command_tune(weir_engine *engine, const arguments *arguments, weir_error *error)
{
    for (size_t i = 0; i < arguments->word_count; i++)
        if (!strcmp(arguments->words[i], "-") || !strcmp(arguments->words[i], "@-"))
            return weir_fail(error, WEIR_INVALID,
                             "tune reads its samples many times, so they cannot come from stdin");
    if (!signals_catch(0))
        return weir_fail(error, WEIR_FATAL, "cannot start a thread");
    weir_pipeline *pipeline;
    weir_status status = load_pipeline(engine, &arguments->pipeline, &pipeline, error);
    if (status == WEIR_OK)
        status = tune_with_drafts(pipeline, arguments, error);
    weir_pipeline_free(pipeline);
    signals_release();
    if (status != WEIR_END)
        return status;
    weir_fail(error, WEIR_END, "interrupted; no plan was stored");
    return 128 + signals_first();
}
