/* Setting a search up, and storing what it found. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/value.h"
#include "plan/profile.h"
#include "tune/tune.h"

static weir_status take_options(tuner *self, const weir_tune_options *options, weir_error *error)
{
    weir_run_options given;
    if (!ADOPT(&self->options, options) || !ADOPT(&given, self->options.run) ||
        !ADOPT(&self->plan, given.plan))
        return fail_too_new(error, "an option of the search");
    if (!(self->options.budget > 0) || !given.output)
        return weir_fail(error, WEIR_INVALID, "a search needs a budget and a folder for drafts");
    self->plan.size = sizeof self->plan;
    self->plan.untuned = self->plan.no_replan = true;
    self->run = (weir_run_options){
        .size = sizeof self->run,
        .plan = &self->plan,
        .inputs = given.inputs,
        .input_count = given.input_count,
        .output = given.output,
        .standalone = true,
    };
    return WEIR_OK;
}

static bool set_rounded(weir_value *record, const char *name, double value)
{
    return weir_record_set(record, name, weir_real((double)(int64_t)(value * 100 + 0.5) / 100));
}

static weir_value *write_report(const tuner *self, const weir_search_result *winner, double seconds)
{
    weir_value *report = weir_record();
    return value_unless_failed(
        report, weir_record_set(report, "choices", list_choices(&self->genes, winner->alleles)) &&
                    set_rounded(report, "before", winner->default_rate) &&
                    set_rounded(report, "after", winner->rate) &&
                    weir_record_set(report, "plans", weir_int((int64_t)winner->candidates)) &&
                    weir_record_set(report, "samples", weir_int((int64_t)self->rehearsal.count)) &&
                    set_rounded(report, "seconds", seconds) &&
                    weir_record_set(report, "rejected", weir_value_share(self->rejections)));
}

static weir_status tune(tuner *self, const graph *graph, weir_value **report, weir_error *error)
{
    double start = now();
    selection selected;
    weir_search_result winner = {.size = sizeof winner};
    TRY(select_devices(graph, self->plan.device, &selected, error));
    TRY(genes_find(graph, &selected, &self->plan, &self->genes, error));
    if (!(self->rejections = weir_list()))
        return weir_no_memory(error);
    TRY(search_plans(self, &winner, error));
    if (!(*report = write_report(self, &winner, now() - start)))
        return weir_no_memory(error);
    return profile_store(graph, &selected, &self->plan, *report, error);
}

weir_status weir_pipeline_tune(const weir_pipeline *pipeline, const weir_tune_options *options,
                               weir_value **report, weir_error *error)
{
    tuner self = {.pipeline = pipeline};
    graph *graph;
    *report = NULL;
    TRY(take_options(&self, options, error));
    TRY(graph_build(pipeline, &graph, error));
    weir_status status = tune(&self, graph, report, error);
    *report = value_unless_failed(*report, status == WEIR_OK);
    weir_search_free(self.search);
    weir_value_free(self.rejections);
    rehearsal_free(&self.rehearsal);
    genes_free(&self.genes);
    graph_free(graph);
    return status;
}
