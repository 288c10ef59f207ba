/* Calling a device's driver directly, as `weir selftest` does. A device's index is the one that
 * weir_engine_devices gives it. */
#ifndef WEIR_DIRECT_H
#define WEIR_DIRECT_H

#include <weir/device.h>

/* All of it stays the engine's, and lasts as long. */
typedef struct weir_opened_device {
    size_t size;
    const weir_driver *driver;
    weir_platform *platform;
    size_t index_in_platform;
    const weir_device_info *info;
    weir_context *context;
    bool runs_programs; /* by compiling, or from prebuilt binaries */
} weir_opened_device;

/* The best of the devices that `spec` names, as in --device. */
WEIR_API weir_status weir_engine_choose_device(weir_engine *engine, const char *spec, size_t *index,
                                               weir_error *error);
/* `opened` is passed zeroed, with its size set. */
WEIR_API weir_status weir_engine_open_device(weir_engine *engine, size_t index,
                                             weir_opened_device *opened, weir_error *error);
/* As a run would get it: compiled, cached or prebuilt. It stays the engine's. */
WEIR_API weir_status weir_engine_program(weir_engine *engine, size_t index, const char *source,
                                         weir_program **program, weir_error *error);

#endif
