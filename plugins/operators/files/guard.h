/* Telling whether an existing file is one of the inputs, under whatever name. */
#ifndef FILES_GUARD_H
#define FILES_GUARD_H

#include <pthread.h>

#include "inputs.h"

/* False for what is passed over, such as an earlier report among the pictures. */
typedef bool (*input_test)(const weir_engine *engine, finding finding, const char *path);

/* The first question about a file costs a walk of all the inputs, since one not yet listed may be
 * a link to it. A run into an empty folder never asks. */
typedef struct guard {
    const weir_engine *engine;
    input_test is_input;
    pthread_mutex_t lock;
    bool built, incomplete;
    uint64_t *identities; /* sorted */
    size_t count, capacity;
} guard;

void guard_init(guard *guard, const weir_engine *engine, input_test is_input);
void guard_free(guard *guard);
/* A folder counts only if the user named it. In doubt, the answer is yes. */
bool guard_covers(guard *guard, const inputs *inputs, const char *path);
/* For a watch, whose inputs come and go: whether a file of that name would be one. */
bool guard_watches(const guard *guard, const inputs *inputs, const char *name);

#endif
