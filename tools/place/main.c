/* weir place: measure, decide, verify and report. */
#include <stdlib.h>

#include "../common/program.h"
#include "../common/signals.h"
#include "../common/terminal.h"
#include "report.h"
#include "request.h"

/* All that the command makes. It starts zeroed. */
typedef struct study {
    weir_engine *engine;
    weir_pipeline *pipeline;
    workload workload;
    sites sites;
    rig rig;
    problem problem;
    verdict verdict;
    verification verification;
} study;

static void log_message(void *user, weir_level level, const char *message)
{
    const request *request = user;
    if (level == WEIR_WARNING ? !request->quiet : request->verbose)
        say("weir", message);
}

/* Every file is checked before any time goes on measuring. */
static weir_status read_files(study *study, request *request, weir_error *error)
{
    weir_engine_options options = {sizeof options, .log = log_message, .user = request};
    TRY(weir_engine_new(&options, &study->engine, error));
    TRY(load_pipeline(study->engine, &request->pipeline, &study->pipeline, error));
    TRY(workload_outline(&study->workload, study->pipeline, error));
    TRY(sites_read(&study->sites, request->sites, &study->workload, error));
    if (request->save_times)
        TRY(times_may_replace(request->save_times, error));
    if (request->save_hosts)
        TRY(hosts_may_replace(request->save_hosts, error));
    return request->times ? times_load(&study->workload, request->times, error) : WEIR_OK;
}

static weir_status take_measurements(study *study, const request *request, weir_error *error)
{
    if (!request->times || request->verify)
        TRY(rig_open(&study->rig, study->engine, study->pipeline, &study->workload, &request->rig,
                     error));
    if (!request->times)
        TRY(measure(&study->rig, &study->workload, error));
    for (size_t i = 0; i < study->sites.count && !study->workload.devices[ON_GPU]; i++) {
        if (study->sites.sites[i].of[ON_GPU].count) {
            note("no GPU was measured, so the plan uses none; --save-times on a machine that has "
                 "one gives a file for --times");
            break;
        }
    }
    return request->save_times ? times_save(&study->workload, request->save_times, error) : WEIR_OK;
}

static weir_status print(const study *study, const request *request, bool verified,
                         weir_error *error)
{
    weir_value *report = report_make(&study->problem, request->goal, &study->verdict,
                                     verified ? &study->verification : NULL);
    weir_status status = request->json ? print_json(report, error) : WEIR_OK;
    if (!request->json)
        report_print(report);
    weir_value_free(report);
    return status == WEIR_OK ? flush_output(error) : status;
}

static weir_status conduct(study *study, request *request, weir_error *error)
{
    TRY(read_files(study, request, error));
    TRY(take_measurements(study, request, error));
    problem_make(&study->problem, &study->workload, &study->sites, request->rate);
    const verdict *verdict = &study->verdict;
    TRY(decide(&study->problem, request->goal, request->limits, &study->verdict, error));
    bool verifies = request->verify && !verdict->unmet;
    weir_status status =
        verifies ? verify(&study->rig, &study->problem, &verdict->plan, &study->verification, error)
                 : WEIR_OK;
    TRY(print(study, request, verifies && status == WEIR_OK, error));
    TRY(status);
    if (verdict->unmet)
        return weir_fail(error, WEIR_FATAL, "%s", verdict->message);
    if (request->save_hosts)
        TRY(hosts_save(&study->problem, &verdict->plan, request->save_hosts, error));
    return study->rig.lost_samples ? weir_fail(error, WEIR_FAILED, "some samples failed") : WEIR_OK;
}

static void study_free(study *study)
{
    free(study->verification.traffic);
    verdict_free(&study->verdict);
    problem_free(&study->problem);
    rig_close(&study->rig);
    sites_free(&study->sites);
    workload_free(&study->workload);
    weir_pipeline_free(study->pipeline);
    weir_engine_free(study->engine);
}

static int execute(request *request, weir_error *error)
{
    if (request->help) {
        fputs(usage, stdout);
        return WEIR_OK;
    }
    if (request->quiet)
        keep_quiet();
    /* With nothing to run there is nothing to clear away, and a signal may simply end it. */
    bool runs = !request->times || request->verify;
    if (runs && !signals_catch(0))
        return weir_fail(error, WEIR_FATAL, "cannot start a thread");
    study study = {0};
    weir_status status = conduct(&study, request, error);
    study_free(&study);
    if (runs)
        signals_release();
    if (status != WEIR_END)
        return status;
    weir_fail(error, status, "interrupted");
    return 128 + signals_first();
}

int main(int argc, char **argv)
{
    tune_allocator();
    setvbuf(stderr, NULL, _IOLBF, 0);
    weir_error error = {0};
    request request;
    int result = request_parse(&request, argc, argv, &error);
    if (result == WEIR_OK)
        result = execute(&request, &error);
    free(request.pipeline.assignments);
    return conclude(result, &error);
}
