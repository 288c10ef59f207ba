/* Reading the command line. */
#include <stdlib.h>
#include <string.h>

#include "command.h"

enum {
    SET = 256,
    DEVICE,
    BATCH,
    NO_FUSE,
    UNTUNED,
    NO_REPLAN,
    EXISTING,
    JOBS,
    MEMORY,
    DRY_RUN,
    FAILURES,
    STATS,
    TRACE,
    METRICS,
    WATCH,
    RESUME,
    HOSTS,
    ALONE,
    RANKS,
    SOURCES,
    BUDGET,
    JSON,
    DOT,
};

static const struct {
    struct option option;
    unsigned group; /* 0 for all commands */
} options[] = {
    {{"expression", required_argument, NULL, 'e'}, TAKES_PIPELINE},
    {{"set", required_argument, NULL, SET}, TAKES_PIPELINE},
    {{"device", required_argument, NULL, DEVICE}, TAKES_PIPELINE},
    {{"batch", required_argument, NULL, BATCH}, TAKES_PIPELINE},
    {{"no-fuse", no_argument, NULL, NO_FUSE}, TAKES_PIPELINE},
    {{"untuned", no_argument, NULL, UNTUNED}, TAKES_PIPELINE},
    {{"no-replan", no_argument, NULL, NO_REPLAN}, TAKES_RUN},
    {{"output", required_argument, NULL, 'o'}, TAKES_RUN | TAKES_TUNE},
    {{"existing", required_argument, NULL, EXISTING}, TAKES_RUN},
    {{"jobs", required_argument, NULL, JOBS}, TAKES_RUN},
    {{"memory", required_argument, NULL, MEMORY}, TAKES_RUN},
    {{"dry-run", no_argument, NULL, DRY_RUN}, TAKES_RUN},
    {{"failures", required_argument, NULL, FAILURES}, TAKES_RUN},
    {{"stats", required_argument, NULL, STATS}, TAKES_RUN},
    {{"trace", required_argument, NULL, TRACE}, TAKES_RUN},
    {{"metrics", required_argument, NULL, METRICS}, TAKES_RUN},
    {{"watch", no_argument, NULL, WATCH}, TAKES_RUN},
    {{"resume", no_argument, NULL, RESUME}, TAKES_RUN},
    {{"hosts", required_argument, NULL, HOSTS}, TAKES_RUN | TAKES_RANKS},
    {{"alone", no_argument, NULL, ALONE}, TAKES_RUN},
    {{"ranks", required_argument, NULL, RANKS}, TAKES_RANKS},
    {{"sources", required_argument, NULL, SOURCES}, TAKES_SOURCES},
    {{"budget", required_argument, NULL, BUDGET}, TAKES_TUNE},
    {{"json", no_argument, NULL, JSON}, TAKES_JSON},
    {{"dot", no_argument, NULL, DOT}, TAKES_DOT},
    {{"quiet", no_argument, NULL, 'q'}, 0},
    {{"verbose", no_argument, NULL, 'v'}, 0},
    {{"help", no_argument, NULL, 'h'}, 0},
};

enum {
    OPTION_COUNT = sizeof options / sizeof *options
};

static weir_status take_count(const char *name, uint32_t *count, weir_error *error)
{
    char *end;
    long long value = strtoll(optarg, &end, 10);
    if (*end || value < 1 || value > INT32_MAX)
        return weir_fail(error, WEIR_INVALID, "--%s needs a whole number from 1, not \"%s\"", name,
                         optarg);
    *count = (uint32_t)value;
    return WEIR_OK;
}

static weir_status take_existing(weir_existing *existing, weir_error *error)
{
    static const char *const names[] = {
        [WEIR_EXISTING_REPLACE] = "replace",
        [WEIR_EXISTING_SKIP] = "skip",
        [WEIR_EXISTING_FAIL] = "fail",
        [WEIR_EXISTING_NUMBER] = "number",
    };
    for (*existing = WEIR_EXISTING_REPLACE; *existing <= WEIR_EXISTING_NUMBER; ++*existing)
        if (strcmp(optarg, names[*existing]) == 0)
            return WEIR_OK;
    return weir_fail(error, WEIR_INVALID,
                     "--existing must be replace, skip, fail or number, not \"%s\"", optarg);
}

static weir_status take_hosts(char **argv, arguments *parsed, weir_error *error)
{
    if (parsed->hosts)
        return weir_fail(error, WEIR_INVALID, "--hosts is given twice; list all in one file");
    parsed->hosts = optarg;
    parsed->hosts_option = argv[optind - 1 - (optarg == argv[optind - 1])];
    return WEIR_OK;
}

static weir_status take_option(int code, char **argv, arguments *parsed, weir_error *error)
{
    pipeline_choice *pipeline = &parsed->pipeline;
    /* clang-format off */
    switch (code) {
    case 'e':      pipeline->expression = optarg; break;
    case SET:      pipeline->assignments[pipeline->assignment_count++] = optarg; break;
    case DEVICE:   parsed->plan.device = optarg; break;
    case NO_FUSE:  parsed->plan.no_fuse = true; break;
    case UNTUNED:  parsed->plan.untuned = true; break;
    case NO_REPLAN: parsed->plan.no_replan = true; break;
    case 'o':      parsed->run.output = optarg; break;
    case DRY_RUN:  parsed->run.dry_run = true; break;
    case TRACE:    parsed->run.trace = optarg; break;
    case WATCH:    parsed->run.watch = true; break;
    case RESUME:   parsed->run.resume = true; break;
    case METRICS:  parsed->metrics = optarg; break;
    case FAILURES: parsed->failures = optarg; break;
    case STATS:    parsed->stats = optarg; break;
    case SOURCES:  parsed->sources = optarg; break;
    case ALONE:    parsed->alone = true; break;
    case JSON:     parsed->json = true; break;
    case DOT:      parsed->dot = true; break;
    case 'q':      parsed->quiet = true; break;
    case 'v':      parsed->verbose = true; break;
    case 'h':      parsed->help = true; break;
    case BATCH:    return take_count("batch", &parsed->plan.batch, error);
    case RANKS:    return take_count("ranks", &parsed->ranks, error);
    case JOBS:     return take_count("jobs", &parsed->run.jobs, error);
    case EXISTING: return take_existing(&parsed->run.existing, error);
    case HOSTS:    return take_hosts(argv, parsed, error);
    case WRONG_OPTION: return WEIR_INVALID;
    default:       break;
    }
    /* clang-format on */
    if (code == BUDGET && !(weir_parse_real(optarg, &parsed->budget) && parsed->budget > 0))
        return weir_fail(error, WEIR_INVALID, "--budget needs a number of seconds, not \"%s\"",
                         optarg);
    if (code == MEMORY && !(weir_parse_size(optarg, &parsed->run.memory) && parsed->run.memory))
        return weir_fail(error, WEIR_INVALID, "--memory needs a size such as 512M, not \"%s\"",
                         optarg);
    return WEIR_OK;
}

weir_status parse_arguments(int argc, char **argv, unsigned takes, arguments *parsed,
                            weir_error *error)
{
    *parsed =
        (arguments){argv + 1, .plan.size = sizeof parsed->plan, .run.size = sizeof parsed->run};
    if (!(parsed->pipeline.assignments = calloc((size_t)argc, sizeof(char *))))
        return weir_no_memory(error);
    struct option known[OPTION_COUNT + 1] = {0};
    for (size_t i = 0, count = 0; i < OPTION_COUNT; i++)
        if (!options[i].group || (options[i].group & takes))
            known[count++] = options[i].option;
    const char *letters = takes & (TAKES_RUN | TAKES_TUNE) ? ":e:o:qvh"
                          : takes & TAKES_PIPELINE         ? ":e:qvh"
                                                           : ":qvh";
    syntax syntax = {argv[0], "weir", letters, known, NULL};

    /* It goes on after a mistake, since --alone decides who tells of that. */
    weir_status status = WEIR_OK;
    weir_error later, *said = error;
    for (int code; (code = next_option(argc, argv, &syntax, said)) != END_OF_OPTIONS;) {
        if (take_option(code, argv, parsed, said) != WEIR_OK) {
            status = WEIR_INVALID;
            said = &later;
        }
    }
    if (status != WEIR_OK)
        return status;
    if ((takes & TAKES_PIPELINE) && !parsed->pipeline.expression && !parsed->help) {
        if (optind == argc)
            return weir_fail(error, WEIR_INVALID, "%s needs a pipeline; see weir --help", argv[0]);
        parsed->pipeline.name = argv[optind++];
    }
    parsed->words = argv + optind;
    parsed->word_count = (size_t)(argc - optind);
    return WEIR_OK;
}
