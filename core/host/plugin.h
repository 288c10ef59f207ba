/* A loaded plugin, with its descriptors checked and widened to this version's structs. */
#ifndef HOST_PLUGIN_H
#define HOST_PLUGIN_H

#include <weir/operator.h>
#include <weir/transport.h>

typedef enum role {
    ROLE_SOURCE,
    ROLE_POINTWISE,
    ROLE_MAP,
    ROLE_REDUCE,
    ROLE_SINK,
} role;

typedef struct operator_info {
    weir_operator descriptor; /* with the defaults of its ports filled in */
    role role;
    size_t port_count;
    weir_param *params;
    size_t param_count;
    weir_form *forms;
    size_t form_count;
} operator_info;

typedef struct plugin {
    char *path;
    void *handle;              /* NULL until loaded */
    const weir_plugin *linked; /* in place of a file: part of the program */
    operator_info *operators;
    weir_codec *codecs;
    weir_driver *drivers;
    weir_transport *transports;
    size_t operator_count, codec_count, driver_count, transport_count;
} plugin;

weir_status plugin_load(plugin *plugin, weir_error *error);
void plugin_unload(plugin *plugin);
/* A line for each thing that a loaded plugin offers, or NULL when out of memory:
 * "operator NAME", "codec NAME EXTENSIONS SIGNATURES", "driver NAME" or "transport NAME". */
char *plugin_index(const plugin *plugin);

const char *role_name(role role);

#endif
