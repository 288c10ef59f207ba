/* From a plugin's C source to a library, through the cache.
 *
 * The cache has two entries for it. A manifest, keyed by the source's path and the compiler, lists
 * the files that it included last time. The library is keyed by their contents too. */
#ifndef HOST_COMPILE_H
#define HOST_COMPILE_H

#include "host/snapshot.h"

typedef struct compilation {
    const weir_engine *engine;
    char *source;
    compiler compiler;
    hash manifest_key;
    snapshot snapshot;

    /* Set by a `recall` or a `compile` that succeeds. */
    hash key, contents; /* as in named_plugin */
    char *library;      /* after `compile`: in the snapshot, so that it needs no cache */
} compilation;

/* Free it whatever the result. */
weir_status compilation_begin(const weir_engine *engine, const char *path, compilation *self,
                              weir_error *error);
void compilation_free(compilation *self);

/* Finds the key of the files as they are now, with no compiler. False if there is no manifest. */
bool compilation_recall(compilation *self);
weir_status compilation_compile(compilation *self, weir_error *error);

#endif
