/* Plugins that are named by a file, and so are outside the catalog: C sources, and libraries. */
#ifndef HOST_NAMED_H
#define HOST_NAMED_H

#include <pthread.h>

#include "base/hash.h"
#include "host/plugin.h"

typedef struct named_plugin {
    struct named_plugin *next;
    plugin plugin;
    hash key;      /* of all that went into its code */
    hash contents; /* of its own files alone, and so the same anywhere and under any compiler */
} named_plugin;

/* Each version of a source stays loaded until the engine is freed, since a run may be using it. */
typedef struct named_plugins {
    pthread_mutex_t lock;
    named_plugin *first;
} named_plugins;

/* Whether it ends in .c or .so. */
bool is_plugin_file(const char *path);
/* As the file is now. A source is compiled, unless the cache has it. */
weir_status named_plugin_open(weir_engine *engine, const char *path, const named_plugin **opened,
                              weir_error *error);
void named_plugins_free(named_plugins *plugins);

#endif
