/* How much of the machine this process may use. */
#ifndef BASE_MACHINE_H
#define BASE_MACHINE_H

#include <pthread.h>
#include <weir/types.h>

size_t usable_cores(void);
/* Bytes: what is installed, or a container's limit if that is less. */
uint64_t usable_memory(void);
/* As pthread_create, but the thread leaves the program's signals to the program's own threads. */
int start_quiet_thread(pthread_t *thread, void *(*function)(void *), void *argument);

#endif
