/* weir selftest: choosing the devices, and taking each through the checks. */
#include <stdlib.h>
#include <string.h>

#include "../common/options.h"
#include "../common/program.h"
#include "selftest.h"

static const char usage[] =
    "Usage: weir selftest [CHECK...]\n"
    "\n"
    "Checks each device's driver, and then every kernel against known answers.\n"
    "CHECK is driver, kernel, a check's name, or a pattern such as 'jpeg-*'.\n"
    "\n"
    "  --device SPEC  as for weir run (default: every device)\n"
    "  --cases DIR    pipelines and answers of your own, in place of the installed ones\n"
    "  --list         print the checks' names, and run none\n"
    "  --json         print the verdicts, and what each pipeline gave, as JSON\n"
    "  --quiet        print only the devices and the failures\n"
    "  --verbose      tell of each compile\n"
    "\n"
    "Exit: 0 none failed, 1 some failed, 2 wrong usage, 3 no such device.\n";

typedef struct arguments {
    const char *device, *cases;
    bool list, json, quiet, verbose, help;
} arguments;

static weir_status parse(int argc, char **argv, arguments *parsed, weir_error *error)
{
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'}, {"cases", required_argument, NULL, 'c'},
        {"list", no_argument, NULL, 'l'},         {"json", no_argument, NULL, 'j'},
        {"quiet", no_argument, NULL, 'q'},        {"verbose", no_argument, NULL, 'v'},
        {"help", no_argument, NULL, 'h'},         {0},
    };
    static const syntax syntax = {"selftest", "weir selftest", ":qvh", options, NULL};
    for (int code; (code = next_option(argc, argv, &syntax, error)) != END_OF_OPTIONS;) {
        if (code == WRONG_OPTION)
            return WEIR_INVALID;
        parsed->device = code == 'd' ? optarg : parsed->device;
        parsed->cases = code == 'c' ? optarg : parsed->cases;
        parsed->list |= code == 'l';
        parsed->json |= code == 'j';
        parsed->quiet |= code == 'q';
        parsed->verbose |= code == 'v';
        parsed->help |= code == 'h';
    }
    return WEIR_OK;
}

static void log_message(void *user, weir_level level, const char *message)
{
    const arguments *arguments = user;
    if (level == WEIR_WARNING ? !arguments->quiet : arguments->verbose)
        say("weir", message);
}

/* Word by word, since a run would leave out the second of two drivers for one card. */
static weir_status choose_devices(weir_engine *engine, const char *spec, uint64_t *set,
                                  weir_error *error)
{
    char *words = strdup(spec);
    weir_status status = words ? WEIR_OK : weir_no_memory(error);
    for (char *rest = words; rest && status == WEIR_OK;) {
        const char *word = strsep(&rest, ",");
        size_t index;
        if (strcasecmp(word, "all") == 0)
            *set = UINT64_MAX;
        else if ((status = weir_engine_choose_device(engine, word, &index, error)) == WEIR_OK)
            *set |= UINT64_C(1) << index;
    }
    free(words);
    return status;
}

static void test_device(subject *subject, const check_list *list, report *report)
{
    weir_error error = {0};
    if (weir_engine_open_device(subject->engine, subject->index, &subject->device, &error)) {
        report_start(report, "driver/open");
        report_verdict(report, "driver/open", WEIR_FAILED, &error, NULL);
        return;
    }
    for (const check *check = list->checks; check < list->checks + list->count; check++) {
        weir_value *found = NULL;
        report_start(report, check->name);
        weir_status status =
            check->on_bench
                ? check_driver(subject, check, &error)
                : check_case(subject, list->folder, strchr(check->name, '/') + 1, &found, &error);
        report_verdict(report, check->name, status, &error, found);
    }
}

static weir_status test_devices(arguments *arguments, const check_list *list, weir_error *error)
{
    weir_engine *engine;
    weir_engine_options options = {sizeof options, .log = log_message, .user = arguments};
    weir_status status = weir_engine_new(&options, &engine, error);
    weir_value *devices = NULL;
    uint64_t chosen = 0;
    if (status == WEIR_OK)
        status = choose_devices(engine, arguments->device, &chosen, error);
    if (status == WEIR_OK)
        status = weir_engine_devices(engine, &devices, error);
    report report = {.json = arguments->json, .quiet = arguments->quiet};
    for (size_t i = 0; i < weir_count_of(devices); i++) {
        if (!(chosen >> i & 1))
            continue;
        report_device(&report, weir_list_get(devices, i));
        test_device(&(subject){engine, i, {.size = sizeof(weir_opened_device)}}, list, &report);
        report_device_done(&report, weir_list_get(devices, i));
    }
    if (status == WEIR_OK)
        status = report_finish(&report, error);
    weir_value_free(devices);
    weir_engine_free(engine);
    return status;
}

static weir_status execute(int argc, char **argv, weir_error *error)
{
    arguments arguments = {.device = "all"};
    if (parse(argc, argv, &arguments, error) != WEIR_OK)
        return WEIR_INVALID;
    if (arguments.help) {
        fputs(usage, stdout);
        return WEIR_OK;
    }
    check_list list;
    weir_status status =
        list_checks(arguments.cases, argv + optind, (size_t)(argc - optind), &list, error);
    for (size_t i = 0; status == WEIR_OK && arguments.list && i < list.count; i++)
        puts(list.checks[i].name);
    if (status == WEIR_OK && !arguments.list)
        status = test_devices(&arguments, &list, error);
    free_checks(&list);
    return status;
}

int main(int argc, char **argv)
{
    setvbuf(stderr, NULL, _IOLBF, 0);
    weir_error error = {0};
    return conclude(execute(argc, argv, &error), &error);
}
