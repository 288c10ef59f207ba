/* Passing a child's output on to stdout, to learn whether it could be written. */
#ifndef WEIR_RELAY_H
#define WEIR_RELAY_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct relay {
    int inlet, outlet; /* the child writes to the first; both close on exec */
    pthread_t thread;
    atomic_int failure; /* an errno. From then on the output is discarded */
} relay;

/* A failure to write raises SIGPIPE in the process, once. False, with errno, if it cannot start. */
bool relay_start(relay *self);
/* Waits until all that the child has written is passed on. */
void relay_finish(relay *self);

#endif
