/* Programs for a device that has no compiler: sources out, and binaries in. */
#ifndef HOST_PREBUILT_H
#define HOST_PREBUILT_H

#include "host/device.h"

/* Whether it can run OpenCL C: by compiling, or because the user keeps binaries for it. */
bool device_runs_programs(const device *device);
/* A missing binary is WEIR_FATAL, and leaves its source where the binary belongs. */
weir_status prebuilt_load(device *device, const char *source, weir_program **program,
                          weir_error *error);

/* Until it is called with NULL, the programs that this thread asks for are not built: their sources
 * go to that folder. */
void prebuilt_export_to(const char *folder);
bool prebuilt_is_exporting(void);
weir_status prebuilt_export(const device *device, const char *source, weir_error *error);

#endif
