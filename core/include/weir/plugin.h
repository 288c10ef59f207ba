/* The one symbol that a plugin exports.
 *
 * Every descriptor begins with its size and grows only at its end, or into its reserved members,
 * so a plugin built against older headers keeps working: what it lacks reads as zero. One
 * built against newer headers works as long as it leaves the new members zero. */
#ifndef WEIR_PLUGIN_H
#define WEIR_PLUGIN_H

#include <weir/types.h>

/* Changes only when existing plugins would break. */
#define WEIR_ABI_VERSION 1

typedef struct weir_plugin {
    size_t size;
    uint32_t abi_version;
    /* Each list ends with NULL, and may be missing. */
    const struct weir_operator *const *operators;
    const struct weir_codec *const *codecs;
    const struct weir_driver *const *drivers;
    const struct weir_transport *const *transports;
} weir_plugin;

/* WEIR_PLUGIN(.operators = WEIR_OPERATORS(&weir_sepia, &weir_negative)); */
#define WEIR_PLUGIN(...) \
    WEIR_API const weir_plugin weir_plugin_entry = { \
        .size = sizeof(weir_plugin), .abi_version = WEIR_ABI_VERSION, __VA_ARGS__}
#define WEIR_OPERATORS(...) ((const struct weir_operator *const[]){__VA_ARGS__, NULL})
#define WEIR_CODECS(...) ((const struct weir_codec *const[]){__VA_ARGS__, NULL})
#define WEIR_DRIVERS(...) ((const struct weir_driver *const[]){__VA_ARGS__, NULL})
#define WEIR_TRANSPORTS(...) ((const struct weir_transport *const[]){__VA_ARGS__, NULL})

#endif
