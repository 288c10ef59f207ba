/* A case: the pipeline NAME.ini, and in NAME.json what it needs and what it must give. */
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "selftest.h"

static const char lacks_a_stage[] = "the device cannot run one of its stages";

static weir_status read_sheet(const char *path, weir_value **sheet, weir_error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return weir_fail(error, WEIR_INVALID, "cannot read %s: %m", path);
    char *text = NULL;
    size_t room = 0;
    ssize_t length = getdelim(&text, &room, '\0', file);
    fclose(file);
    *sheet = length > 0 ? weir_from_json(text, (size_t)length) : NULL;
    free(text);
    if (weir_type_of(*sheet) != WEIR_VALUE_RECORD)
        return weir_fail(error, WEIR_INVALID, "%s is no JSON object", path);
    return WEIR_OK;
}

static weir_status meet_needs(const subject *subject, const weir_value *needs, weir_error *error)
{
    const weir_value *operators = weir_record_get(needs, "operators");
    for (size_t i = 0; i < weir_count_of(operators); i++) {
        const char *name = weir_as_text(weir_list_get(operators, i));
        weir_value *description = NULL;
        weir_status status = weir_engine_operators(subject->engine, name, &description, error);
        weir_value_free(description);
        if (name && status != WEIR_OK)
            return weir_fail(error, SKIPPED, "the plugin with the operator %s is missing", name);
    }
    const weir_device_info *info = subject->device.info;
    uint64_t local_memory = (uint64_t)weir_as_int(weir_record_get(needs, "local_memory"));
    uint64_t group_size = (uint64_t)weir_as_int(weir_record_get(needs, "group_size"));
    if (info->local_memory < local_memory)
        return weir_fail(error, SKIPPED, "it needs %" PRIu64 " bytes of local memory",
                         local_memory);
    if (info->max_group_size < group_size)
        return weir_fail(error, SKIPPED, "it needs work-groups of %" PRIu64, group_size);
    const char *extension = weir_as_text(weir_record_get(needs, "extension"));
    if (extension && !strstr(info->extensions, extension))
        return weir_fail(error, SKIPPED, "it needs the extension %s", extension);
    return WEIR_OK;
}

/* A device that runs no programs may still have its own implementation of each stage. Asking first
 * spares the compiles of a case that would only run on another device. A map may be host code, so
 * for one that is not implemented only the run can tell. */
static bool implements_enough(const weir_opened_device *device, const weir_pipeline *pipeline)
{
    weir_error ignored;
    weir_value *stages = NULL;
    weir_pipeline_stages(pipeline, &stages, &ignored);
    bool any = false, lacks_one = false;
    for (size_t i = 0; i < weir_count_of(stages); i++) {
        const weir_value *stage = weir_list_get(stages, i);
        const char *op = weir_as_text(weir_record_get(stage, "op"));
        bool has = device->driver->implements(device->platform, device->index_in_platform, op);
        any |= has;
        lacks_one |= !has && strcmp(weir_as_text(weir_record_get(stage, "role")), "pointwise") == 0;
    }
    weir_value_free(stages);
    return any && !lacks_one;
}

static weir_status may_run(const subject *subject, const weir_pipeline *pipeline,
                           const weir_plan_options *plan, weir_error *error)
{
    if (subject->device.runs_programs)
        return WEIR_OK;
    weir_error ignored;
    char *description = NULL;
    bool planned = subject->device.driver->implements &&
                   weir_pipeline_describe(pipeline, plan, false, &description, &ignored) == WEIR_OK;
    free(description);
    if (!planned)
        return skip(error, NO_PROGRAMS);
    return implements_enough(&subject->device, pipeline) ? WEIR_OK : skip(error, lacks_a_stage);
}

static bool ran_elsewhere(const subject *subject, const weir_value *found)
{
    const weir_value *devices = weir_value_at(found, "stats.devices");
    for (size_t i = 0; i < weir_count_of(devices); i++) {
        const weir_value *device = weir_list_get(devices, i);
        if (weir_as_int(weir_record_get(device, "items")) &&
            weir_as_int(weir_record_get(device, "index")) != (int64_t)subject->index)
            return true;
    }
    return false;
}

static weir_status run_case(const subject *subject, const char *path, weir_value **found,
                            weir_error *error)
{
    char device[24];
    snprintf(device, sizeof device, "%zu", subject->index);
    /* One batch and one plan, so that the same launches are made every time. */
    weir_plan_options plan = {
        .size = sizeof plan, .device = device, .batch = 64, .untuned = true, .no_replan = true};
    weir_pipeline *pipeline;
    weir_status status = weir_pipeline_open(subject->engine, path, &pipeline, error);
    if (status != WEIR_OK)
        return status;
    status = may_run(subject, pipeline, &plan, error);
    if (status == WEIR_OK)
        status = gather_results(pipeline, &plan, found, error);
    weir_pipeline_free(pipeline);
    if (status == WEIR_OK && weir_as_int(weir_value_at(*found, "stats.items.redone")))
        return weir_fail(error, WEIR_FAILED, "the device failed, and its work was done again");
    if (status == WEIR_OK && ran_elsewhere(subject, *found))
        return skip(error, lacks_a_stage);
    return status;
}

/* Every run has a thread of its own, so a device that takes only one is opened anew by each. */
static weir_status run_apart(const subject *original, const char *path, weir_value **found,
                             weir_error *error)
{
    subject apart = *original;
    weir_status status = weir_engine_new(NULL, &apart.engine, error);
    if (status == WEIR_OK)
        status = run_case(&apart, path, found, error);
    weir_engine_free(apart.engine);
    return status;
}

weir_status check_case(const subject *subject, const char *folder, const char *name,
                       weir_value **found, weir_error *error)
{
    char path[PATH_MAX];
    weir_value *sheet = NULL;
    snprintf(path, sizeof path, "%s/%s.json", folder, name);
    weir_status status = read_sheet(path, &sheet, error);
    if (status == WEIR_OK)
        status = meet_needs(subject, weir_record_get(sheet, "needs"), error);
    snprintf(path, sizeof path, "%s/%s.ini", folder, name);
    if (status == WEIR_OK)
        status =
            (subject->device.info->one_thread ? run_apart : run_case)(subject, path, found, error);
    const weir_value *answer = weir_record_get(sheet, "answer");
    if (status == WEIR_OK && !weir_count_of(answer))
        status = weir_fail(error, WEIR_INVALID,
                           "%s.json has no answer; --json shows what was found", name);
    if (status == WEIR_OK)
        status = compare(*found, answer, weir_as_real(weir_record_get(sheet, "tolerance")), error);
    weir_value_free(sheet);
    return status;
}
