/* Lending a device's driver to the embedding program. */
#include <weir/direct.h>

#include "base/error.h"
#include "base/memory.h"
#include "host/engine.h"
#include "host/prebuilt.h"
#include "host/program.h"

weir_status weir_engine_choose_device(weir_engine *engine, const char *spec, size_t *index,
                                      weir_error *error)
{
    uint32_t set;
    TRY(devices_select(engine, spec, &set, error));
    *index = devices_best(&engine->devices, set)->index;
    return WEIR_OK;
}

static device *device_at(weir_engine *engine, size_t index, weir_error *error)
{
    if (index >= engine->devices.count && devices_find(engine, true, error) != WEIR_OK)
        return NULL;
    if (index < engine->devices.count)
        return &engine->devices.devices[index];
    weir_fail(error, WEIR_FATAL, "there is no device %zu", index);
    return NULL;
}

weir_status weir_engine_open_device(weir_engine *engine, size_t index, weir_opened_device *opened,
                                    weir_error *error)
{
    device *device = device_at(engine, index, error);
    if (!device)
        return WEIR_FATAL;
    TRY(device_open(device, error));
    weir_opened_device whole = {
        .size = opened->size,
        .driver = device->driver,
        .platform = device->platform,
        .index_in_platform = device->index_in_platform,
        .info = &device->info,
        .context = device->context,
        .runs_programs = device_runs_programs(device),
    };
    copy_versioned(opened, opened->size, &whole, sizeof whole);
    return WEIR_OK;
}

weir_status weir_engine_program(weir_engine *engine, size_t index, const char *source,
                                weir_program **program, weir_error *error)
{
    device *device = device_at(engine, index, error);
    return device ? device_program(device, source, program, error) : WEIR_FATAL;
}
