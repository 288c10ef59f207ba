/* What a pipeline is run on: the devices, the cores and a scratch folder. */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "../common/files.h"
#include "../common/signals.h"
#include "rig.h"

weir_status rig_await(weir_run *run, bool (*enough)(void *user, const weir_progress *progress),
                      void *user, weir_error *error)
{
    weir_status status;
    signals_direct(run);
    while ((status = weir_run_wait(run, enough ? 0.05 : WEIR_FOREVER, error)) == WEIR_TIMEOUT) {
        weir_progress progress = {.size = sizeof progress};
        weir_run_progress(run, &progress);
        if (enough && enough(user, &progress))
            weir_run_stop(run);
    }
    signals_direct(NULL);
    return signals_first() ? WEIR_END : status == WEIR_FAILED ? WEIR_OK : status;
}

/* Only the engine knows what a SPEC means, so this asks it for a run that does nothing. */
static weir_status devices_meant(weir_engine *engine, const char *spec, weir_value **stats,
                                 weir_error *error)
{
    weir_pipeline *pipeline;
    TRY(weir_pipeline_expression(engine, "push ! negative ! pull", &pipeline, error));
    weir_plan_options plan = {sizeof plan, .device = spec};
    weir_run_options options = {sizeof options, .plan = &plan, .dry_run = true};
    weir_run *run;
    weir_status status = weir_run_start(pipeline, &options, &run, error);
    if (status == WEIR_OK)
        *stats = certain(weir_run_stats(run));
    weir_run_free(run);
    weir_pipeline_free(pipeline);
    return status;
}

/* Takes the first of each kind. An accelerator counts as a GPU. */
static weir_status choose_devices(rig *rig, const char *spec, weir_error *error)
{
    weir_value *stats = NULL, *known = NULL;
    weir_status status = devices_meant(rig->engine, spec, &stats, error);
    if (status == WEIR_OK)
        status = weir_engine_devices(rig->engine, &known, error);
    const weir_value *meant = weir_record_get(stats, "devices");
    for (size_t i = 0; i < weir_count_of(meant) && status == WEIR_OK; i++) {
        size_t index = (size_t)number_at(weir_list_get(meant, i), "index");
        const weir_value *found = weir_list_get(known, index);
        rig_device *device =
            &rig->devices[is_word(text_at(found, "type"), "cpu") ? ON_CPU : ON_GPU];
        if (!device->name) {
            device->name = new_text("%s", text_at(found, "name"));
            snprintf(device->spec, sizeof device->spec, "%zu", index);
        }
    }
    weir_value_free(stats);
    weir_value_free(known);
    return status;
}

static weir_status find_devices(rig *rig, weir_error *error)
{
    const char *spec = rig->options.plan.device;
    if (spec && !is_word(spec, "auto") && !is_word(spec, "all"))
        return choose_devices(rig, spec, error);
    weir_error no_gpu;
    bool has_gpu = choose_devices(rig, "gpu", &no_gpu) == WEIR_OK;
    return choose_devices(rig, "cpu", error) == WEIR_OK || has_gpu ? WEIR_OK : error->status;
}

static weir_status open_scratch(rig *rig, weir_error *error)
{
    char folder[PATH_MAX];
    TRY(make_scratch(NULL, "weir-place", folder, error));
    rig->scratch = new_text("%s", folder);
    rig->output = new_text("%s/out", folder);
    rig->list = new_text("@%s/list", folder);
    return WEIR_OK;
}

weir_status rig_open(rig *rig, weir_engine *engine, weir_pipeline *pipeline,
                     const workload *workload, const rig_options *options, weir_error *error)
{
    *rig = (struct rig){engine, pipeline, workload, *options, .most_copies = 1};
    if (sched_getaffinity(0, sizeof rig->cores, &rig->cores) != 0)
        return weir_fail(error, WEIR_FATAL, "cannot count the cores: %m");
    TRY(rehearse(pipeline, workload, error));
    TRY(find_devices(rig, error));
    TRY(open_scratch(rig, error));
    return samples_gather(rig, error);
}

double rig_clear_output(const rig *rig)
{
    return remove_folder(rig->output);
}

void rig_close(rig *rig)
{
    if (rig->scratch)
        remove_folder(rig->scratch);
    for (kind kind = 0; kind < KINDS; kind++)
        free(rig->devices[kind].name);
    for (size_t i = 0; i < rig->file_count; i++)
        free(rig->files[i]);
    free(rig->files);
    free(rig->scratch);
    free(rig->output);
    free(rig->list);
}

size_t rig_core_count(const rig *rig)
{
    return (size_t)CPU_COUNT(&rig->cores);
}

weir_status rig_hold_to(const rig *rig, size_t cores, weir_error *error)
{
    cpu_set_t held;
    CPU_ZERO(&held);
    for (size_t core = 0; core < CPU_SETSIZE && (size_t)CPU_COUNT(&held) < cores; core++)
        if (CPU_ISSET(core, &rig->cores))
            CPU_SET(core, &held);
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        return weir_fail(error, WEIR_FATAL, "cannot list the threads in /proc: %m");
    weir_status status = WEIR_OK;
    for (const struct dirent *entry; status == WEIR_OK && (entry = readdir(threads));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread && sched_setaffinity(thread, sizeof held, &held) != 0 && errno != ESRCH)
            status = weir_fail(error, WEIR_FATAL, "cannot hold a run to %zu cores: %m", cores);
    }
    closedir(threads);
    return status;
}
