/* Choosing the device and the implementation of a stage. */
#include "base/error.h"
#include "base/text.h"
#include "host/engine.h"
#include "host/prebuilt.h"
#include "plan/plan.h"

bool stage_has_kernels(const weir_stage *stage)
{
    return stage->op->role == ROLE_POINTWISE || stage->op->form_count ||
           operator_of(stage)->kernels;
}

bool stage_wants_device(const weir_stage *stage)
{
    weir_side side = stage_codec_side(stage);
    return stage_has_kernels(stage) || side == WEIR_SIDE_DEVICE ||
           (side == WEIR_SIDE_AUTO && weir_key_text(stage, "device"));
}

static bool needs_no_device(const weir_stage *stage)
{
    return operator_of(stage)->map.process && !operator_of(stage)->kernels;
}

static const weir_form *suitable_form(const operator_info *op, const weir_device_info *device)
{
    for (const weir_form *form = op->forms; form < op->forms + op->form_count; form++)
        if ((!form->devices || (form->devices & device->type)) &&
            (!form->extension || list_find(device->extensions, ' ', form->extension) >= 0))
            return form;
    return NULL;
}

static bool can_run(device *device, const weir_stage *stage, placement *place)
{
    *place = (placement){.device = device};
    if (operator_of(stage)->kernels)
        return device_runs_programs(device);
    if (device->driver->implements && stage_has_kernels(stage))
        place->native = device->driver->implements(device->platform, device->index_in_platform,
                                                   operator_of(stage)->name);
    if (place->native || !device_runs_programs(device))
        return place->native;
    place->form = suitable_form(stage->op, &device->info);
    return place->form || stage->op->role != ROLE_MAP;
}

static weir_status wanted_device(const plan *plan, const weir_stage *stage, device **wanted,
                                 weir_error *error)
{
    weir_engine *engine = plan->graph->engine;
    const setting *given = plan_setting(plan, stage, "device");
    const char *spec = given->text;
    *wanted = plan->device;
    if (plan->forced || !spec)
        return WEIR_OK;
    if (same_name(spec, "host")) {
        *wanted = NULL;
        if (!stage_has_kernels(stage))
            return weir_key_error(stage, "device", error,
                                  "is on the host, but its codec is to be on a device");
        return !needs_no_device(stage)
                   ? weir_key_error(stage, "device", error, "has no host code; say device = cpu")
                   : WEIR_OK;
    }
    uint32_t set;
    if (devices_select(engine, spec, &set, error) != WEIR_OK)
        return given->entry ? document_blame(&plan->graph->document, given->entry->line, error)
                            : error->status;
    if (!plan->device || !(set & device_bit(plan->device)))
        *wanted = devices_best(&engine->devices, set);
    return WEIR_OK;
}

static weir_status fits_no_device(const weir_stage *stage, weir_error *error)
{
    weir_fail(error, WEIR_FATAL,
              "no device here can run [%s]; it needs one that compiles OpenCL C and suits its "
              "kernels, and weir devices lists what there is",
              weir_stage_name(stage));
    return document_blame(&stage->graph->document, stage->section->line, error);
}

weir_status place_stage(const plan *plan, const weir_stage *stage, placement *place,
                        weir_error *error)
{
    *place = (placement){0};
    device *wanted = NULL;
    if (!team_is_here(plan->graph, team_of(stage)))
        return WEIR_OK;
    if (stage_wants_device(stage) || plan_codec_side(plan, stage) == WEIR_SIDE_DEVICE)
        TRY(wanted_device(plan, stage, &wanted, error));
    if (!wanted || can_run(wanted, stage, place))
        return WEIR_OK;

    device_list *list = &plan->graph->engine->devices;
    uint32_t able = 0;
    for (size_t i = 0; i < list->count; i++)
        if (can_run(&list->devices[i], stage, place))
            able |= device_bit(&list->devices[i]);
    *place = (placement){0};
    if (able)
        can_run(devices_best(list, able), stage, place);
    else if (!needs_no_device(stage))
        return fits_no_device(stage, error);
    engine_log(plan->graph->engine, WEIR_DETAIL, "%s cannot run [%s], so %s does",
               wanted->info.name, weir_stage_name(stage),
               place->device ? place->device->info.name : "the host");
    return WEIR_OK;
}
