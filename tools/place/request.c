/* Reading the command line. */
#include <math.h>

#include "quantity.h"
#include "request.h"

const char usage[] =
    "Usage: weir place PIPELINE SITES.ini [SAMPLE...] --rate N\n"
    "       weir place -e 'resize width=400 ! sepia' SITES.ini [SAMPLE...] --rate N\n"
    "\n"
    "Measures the stages on the samples, and finds the site and the device for each, and how many\n"
    "cores and GPUs they need.\n"
    "\n"
    "  --rate N               inputs a second\n"
    "  --max-cost C           for an hour, in the money of SITES.ini\n"
    "  --max-latency T        from an input to its outputs, such as 0.2 or 200ms\n"
    "  --cheapest, --fastest  the least cost (default), or the least latency\n"
    "  --verify               run the plan here, and set measured beside predicted\n"
    "  --save-times FILE      keep the measurements, as JSON\n"
    "  --times FILE           use those, and measure nothing\n"
    "  --save-hosts FILE      write the plan for weir run --hosts\n"
    "  --seconds T            how long each timed run lasts (default: 2)\n"
    "  --device SPEC          the devices to measure (default: a CPU and a GPU)\n"
    "  --no-fuse              measure and place each stage apart\n"
    "  --set STAGE.KEY=VALUE  override a key; repeatable\n"
    "  --json, --quiet, --verbose, --help\n"
    "\n"
    "SITES.ini has a section for each site and each link:\n"
    "  [edge]             cores, core_speed, core_price, gpus, gpu_speed, gpu_price, address\n"
    "  [edge -> cloud]    bandwidth (100 Mbit/s), latency (20 ms), price (of a GB); or with <->\n"
    "  [place]            inputs = SITE, outputs = SITE\n"
    "  [pin]              STAGE = SITE, cpu, gpu, or SITE gpu\n"
    "\n"
    "Exit: 0 a plan, 1 a plan but some samples failed, 2 wrong usage or file, 3 no plan.\n";

enum {
    RATE = 256,
    MAX_COST,
    MAX_LATENCY,
    CHEAPEST,
    FASTEST,
    VERIFY,
    SAVE_TIMES,
    SAVE_HOSTS,
    TIMES,
    SECONDS,
    DEVICE,
    NO_FUSE,
    SET,
    JSON,
};

static const struct option options[] = {
    {"rate", required_argument, NULL, RATE},
    {"max-cost", required_argument, NULL, MAX_COST},
    {"max-latency", required_argument, NULL, MAX_LATENCY},
    {"cheapest", no_argument, NULL, CHEAPEST},
    {"fastest", no_argument, NULL, FASTEST},
    {"verify", no_argument, NULL, VERIFY},
    {"save-times", required_argument, NULL, SAVE_TIMES},
    {"save-hosts", required_argument, NULL, SAVE_HOSTS},
    {"times", required_argument, NULL, TIMES},
    {"seconds", required_argument, NULL, SECONDS},
    {"device", required_argument, NULL, DEVICE},
    {"no-fuse", no_argument, NULL, NO_FUSE},
    {"set", required_argument, NULL, SET},
    {"expression", required_argument, NULL, 'e'},
    {"json", no_argument, NULL, JSON},
    {"quiet", no_argument, NULL, 'q'},
    {"verbose", no_argument, NULL, 'v'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static weir_status take_number(const char *name, double least, double most, double *number,
                               weir_error *error)
{
    if (weir_parse_real(optarg, number) && *number >= least && *number <= most)
        return WEIR_OK;
    return weir_fail(error, WEIR_INVALID, "--%s needs a number from %g to %g, not \"%s\"", name,
                     least, most, optarg);
}

static weir_status take_time(const char *name, double *seconds, weir_error *error)
{
    if ((weir_parse_real(optarg, seconds) || parse_duration(optarg, seconds)) && *seconds > 0)
        return WEIR_OK;
    return weir_fail(error, WEIR_INVALID, "--%s needs a time such as 0.2 or 200ms, not \"%s\"",
                     name, optarg);
}

static weir_status take_option(request *request, int code, weir_error *error)
{
    pipeline_choice *pipeline = &request->pipeline;
    /* clang-format off */
    switch (code) {
    case RATE:        return take_number("rate", 1e-6, 1e9, &request->rate, error);
    case MAX_COST:    return take_number("max-cost", 0, 1e15, &request->limits.cost, error);
    case MAX_LATENCY: return take_time("max-latency", &request->limits.latency, error);
    case SECONDS:     return take_time("seconds", &request->rig.seconds, error);
    case CHEAPEST:    request->goal = LEAST_COST; break;
    case FASTEST:     request->goal = LEAST_LATENCY; break;
    case VERIFY:      request->verify = true; break;
    case SAVE_TIMES:  request->save_times = optarg; break;
    case SAVE_HOSTS:  request->save_hosts = optarg; break;
    case TIMES:       request->times = optarg; break;
    case DEVICE:      request->rig.plan.device = optarg; break;
    case NO_FUSE:     request->rig.plan.no_fuse = true; break;
    case SET:         pipeline->assignments[pipeline->assignment_count++] = optarg; break;
    case 'e':         pipeline->expression = optarg; break;
    case JSON:        request->json = true; break;
    case 'q':         request->quiet = true; break;
    case 'v':         request->verbose = true; break;
    case 'h':         request->help = true; break;
    default:          return WEIR_INVALID;
    }
    /* clang-format on */
    return WEIR_OK;
}

static weir_status take_words(request *request, char **words, size_t count, weir_error *error)
{
    size_t before_samples = request->pipeline.expression ? 1 : 2;
    if (count < before_samples)
        return weir_fail(error, WEIR_INVALID,
                         "place needs a pipeline and a file of sites; see weir place --help");
    request->pipeline.name = request->pipeline.expression ? NULL : words[0];
    request->sites = words[before_samples - 1];
    request->rig.samples = (const char *const *)words + before_samples;
    request->rig.sample_count = count - before_samples;
    if (request->rate == 0)
        return weir_fail(error, WEIR_INVALID, "place needs --rate, the inputs to take each second");
    const rig_options *rig = &request->rig;
    if (request->times && !request->verify &&
        (rig->sample_count || rig->plan.device || rig->plan.no_fuse))
        return weir_fail(error, WEIR_INVALID,
                         "with --times nothing is measured, so %s has a use only with --verify",
                         rig->sample_count  ? "a sample"
                         : rig->plan.device ? "--device"
                                            : "--no-fuse");
    return WEIR_OK;
}

weir_status request_parse(request *request, int argc, char **argv, weir_error *error)
{
    *request = (struct request){
        .pipeline.assignments = allocate((size_t)argc, sizeof(char *)),
        .limits = {INFINITY, INFINITY},
        .rig = {.plan.size = sizeof(weir_plan_options), .seconds = 2},
    };
    static const syntax syntax = {"place", "weir place", ":e:qvh", options, NULL};
    for (int code; (code = next_option(argc, argv, &syntax, error)) != END_OF_OPTIONS;)
        TRY(take_option(request, code, error));
    return request->help ? WEIR_OK
                         : take_words(request, argv + optind, (size_t)(argc - optind), error);
}
