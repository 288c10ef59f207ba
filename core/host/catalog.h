/* What the plugins on the search path offer, known without loading those that have an index. */
#ifndef HOST_CATALOG_H
#define HOST_CATALOG_H

#include <pthread.h>

#include "host/plugin.h"

typedef enum offer_kind {
    OFFER_OPERATOR,
    OFFER_CODEC,
    OFFER_DRIVER,
    OFFER_TRANSPORT,
} offer_kind;

typedef struct offer {
    offer_kind kind;
    size_t plugin;
    char *words; /* holds the strings below */
    const char *name;
    const char *extensions, *signatures, *usual_extension; /* of a codec */
} offer;

/* The lists are fixed once the engine is made. Of two offers with one name, the first stands. */
typedef struct catalog {
    pthread_mutex_t lock; /* for loading */
    plugin *plugins;
    offer *offers;
    size_t plugin_count, offer_count;
} catalog;

weir_status catalog_link(catalog *catalog, const weir_plugin *linked, weir_error *error);
weir_status catalog_scan(catalog *catalog, const char *folder, weir_error *error);
/* Folders separated by colons, or NULL. */
weir_status catalog_scan_path(catalog *catalog, const char *path, weir_error *error);
void catalog_free(catalog *catalog);

const offer *catalog_find(const catalog *catalog, offer_kind kind, const char *name);

/* These load the plugin if need be. An unknown name is WEIR_INVALID. */
weir_status catalog_operator(catalog *catalog, const char *name, const operator_info **found,
                             weir_error *error);
weir_status catalog_codec(catalog *catalog, const char *name, const weir_codec **found,
                          weir_error *error);
weir_status catalog_driver(catalog *catalog, const char *name, const weir_driver **found,
                           weir_error *error);
weir_status catalog_transport(catalog *catalog, const char *name, const weir_transport **found,
                              weir_error *error);

#endif
