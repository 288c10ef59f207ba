/* Starting and stopping a run of an example's own operator. */
#ifndef EXAMPLES_START_H
#define EXAMPLES_START_H

#include <weir/plugin.h>
#include <weir/weir.h>

#include "trial.h"

extern const weir_plugin weir_plugin_entry;

static weir_engine *engine;
static weir_error error;

static inline void check(weir_status status)
{
    if (status != WEIR_OK)
        die(error.message);
}

static inline weir_run *start(const char *expression, const char *device)
{
    /* An item here is a batch's worth, so it need not wait for others. */
    static weir_plan_options plan = {sizeof plan, .batch = 1};
    plan.device = device;
    weir_engine_options own = {sizeof own, .plugin = &weir_plugin_entry};
    weir_pipeline *pipeline;
    weir_run *run;
    check(weir_engine_new(&own, &engine, &error));
    check(weir_pipeline_expression(engine, expression, &pipeline, &error));
    check(weir_run_start(pipeline, &(weir_run_options){sizeof(weir_run_options), .plan = &plan},
                         &run, &error));
    weir_pipeline_free(pipeline);
    return run;
}

static inline weir_item *new_item(weir_run *run)
{
    weir_item *item = weir_run_new_item(run, "example");
    check(item ? WEIR_OK : weir_no_memory(&error));
    return item;
}

static inline void stop(weir_run *run)
{
    weir_run_free(run);
    weir_engine_free(engine);
}

#endif
