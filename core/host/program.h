/* Compiled programs: built once for each device and source, and kept in memory and on disk. */
#ifndef HOST_PROGRAM_H
#define HOST_PROGRAM_H

#include "host/device.h"

/* The program lasts as long as the engine. A thread that asks for one being built waits for it. */
weir_status device_program(device *device, const char *source, weir_program **program,
                           weir_error *error);
void programs_free(device *device);

#endif
