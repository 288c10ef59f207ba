/* How much of the machine this process may use. */
#ifndef BASE_MACHINE_H
#define BASE_MACHINE_H

#include <weir/types.h>

size_t usable_cores(void);
/* Bytes: what is installed, or a container's limit if that is less. */
uint64_t usable_memory(void);

#endif
