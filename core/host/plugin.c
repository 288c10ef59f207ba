/* Loading one plugin and checking what it offers. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include <weir/weir.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "host/plugin.h"

const char *role_name(role role)
{
    static const char *const names[] = {"source", "pointwise", "map", "reduce", "sink"};
    return names[role];
}

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

/* Copies a table that ends with {0}. */
static weir_status adopt_table(void *array_address, size_t *count, size_t size, const void *table,
                               size_t element_size, weir_error *error)
{
    for (const char *from = table; from && !all_zero(from, element_size); from += element_size) {
        void *to = array_append(array_address, count, size);
        if (!to)
            return weir_no_memory(error);
        if (!copy_versioned(to, size, from, element_size))
            return fail_too_new(error, "a key or a form");
    }
    return WEIR_OK;
}

#define IS_UNUSED(part) all_zero((part).reserved, sizeof(part).reserved)

static bool leaves_reserves(const weir_operator *op)
{
    return IS_UNUSED(op->ports) && IS_UNUSED(op->source) && IS_UNUSED(op->pointwise) &&
           IS_UNUSED(op->map) && IS_UNUSED(op->reduce) && IS_UNUSED(op->sink);
}

static weir_status find_role(operator_info *info, weir_error *error)
{
    const weir_operator *op = &info->descriptor;
    const bool filled[] = {
        [ROLE_SOURCE] = op->source.produce || op->source.load || op->source.decoding,
        [ROLE_POINTWISE] = op->pointwise.source,
        [ROLE_MAP] = info->form_count || op->map.process,
        [ROLE_REDUCE] = op->reduce.take,
        [ROLE_SINK] = op->sink.commit,
    };
    int roles = 0;
    for (size_t i = 0; i < LENGTH(filled); i++) {
        roles += filled[i];
        if (filled[i])
            info->role = (role)i;
    }
    if (roles != 1)
        return weir_fail(error, WEIR_INVALID, "operator \"%s\" must have one role, and has %d",
                         op->name, roles);
    return WEIR_OK;
}

static weir_status check_ports(operator_info *info, weir_error *error)
{
    weir_ports *ports = &info->descriptor.ports;
    if (info->role == ROLE_SOURCE) {
        ports->gives = ports->gives ? ports->gives : WEIR_IMAGE;
        return WEIR_OK;
    }
    if (!ports->takes[0])
        ports->takes[0] = WEIR_IMAGE;
    while (info->port_count < WEIR_MAX_PORTS && ports->takes[info->port_count])
        info->port_count++;
    if (info->port_count > 1 && info->role != ROLE_MAP)
        return weir_fail(error, WEIR_INVALID, "operator \"%s\" has several inputs but is no map",
                         info->descriptor.name);
    return WEIR_OK;
}

static weir_status adopt_operator(plugin *plugin, const weir_operator *given, weir_error *error)
{
    operator_info *info = APPEND(plugin->operators, plugin->operator_count);
    if (!info)
        return weir_no_memory(error);
    const weir_operator *op = &info->descriptor;
    if (!ADOPT(&info->descriptor, given) || !leaves_reserves(op))
        return fail_too_new(error, "an operator");
    if (!made_of(op->name, NAME_CHARACTERS))
        return weir_fail(error, WEIR_INVALID, "an operator lacks its size or a lower-case name");
    TRY(adopt_table(&info->params, &info->param_count, sizeof(weir_param), op->params.table,
                    op->params.element_size, error));
    TRY(adopt_table(&info->forms, &info->form_count, sizeof(weir_form), op->map.forms.table,
                    op->map.forms.element_size, error));
    for (size_t i = 0; i < info->form_count; i++)
        info->forms[i].source = info->forms[i].source ? info->forms[i].source : "";
    for (size_t i = 0; i < info->param_count; i++) {
        const weir_param *param = &info->params[i];
        if (!made_of(param->name, NAME_CHARACTERS ".") || (unsigned)param->type > WEIR_NUMBERS ||
            (param->type == WEIR_CHOICE && !param->choices))
            return weir_fail(error, WEIR_INVALID, "operator \"%s\" has a malformed key \"%s\"",
                             op->name, param->name ? param->name : "");
    }
    TRY(find_role(info, error));
    if (op->kernels && (info->form_count || !(op->map.process || op->reduce.take)))
        return weir_fail(error, WEIR_INVALID,
                         "operator \"%s\" has kernels, but no host code that could launch them",
                         op->name);
    return check_ports(info, error);
}

static weir_status adopt_codec(plugin *plugin, const weir_codec *given, weir_error *error)
{
    weir_codec *codec = APPEND(plugin->codecs, plugin->codec_count);
    if (!codec)
        return weir_no_memory(error);
    if (!ADOPT(codec, given))
        return fail_too_new(error, "a codec");
    bool named = made_of(codec->name, NAME_CHARACTERS) &&
                 made_of(codec->extensions, NAME_CHARACTERS ",") &&
                 made_of(codec->signatures, "0123456789abcdef?,");
    bool lacks_kernels = (codec->device_decode && !codec->decode_kernels) ||
                         (codec->device_encode && !codec->encode_kernels);
    if (!named || !codec->probe || !codec->decode || lacks_kernels)
        return weir_fail(error, WEIR_INVALID, "a codec lacks a member that codec.h requires");
    return WEIR_OK;
}

static weir_status adopt_driver(plugin *plugin, const weir_driver *given, weir_error *error)
{
    weir_driver *driver = APPEND(plugin->drivers, plugin->driver_count);
    if (!driver)
        return weir_no_memory(error);
    ADOPT(driver, given); /* whatever a driver adds is optional */
    bool complete = made_of(driver->name, NAME_CHARACTERS) && driver->start && driver->stop &&
                    driver->describe && driver->open && driver->close && driver->allocate &&
                    driver->release_memory && driver->create_queue && driver->release_queue &&
                    driver->upload && driver->download && driver->finish && driver->time_event &&
                    driver->release_event;
    if (!complete || (driver->compile && !(driver->launch && driver->release_program)))
        return weir_fail(error, WEIR_INVALID, "a driver lacks a member that device.h requires");
    return WEIR_OK;
}

static weir_status adopt_transport(plugin *plugin, const weir_transport *given, weir_error *error)
{
    weir_transport *added = APPEND(plugin->transports, plugin->transport_count);
    if (!added)
        return weir_no_memory(error);
    ADOPT(added, given); /* as for a driver */
    if (!made_of(added->name, NAME_CHARACTERS) || !added->join || !added->leave || !added->send ||
        !added->receive || !added->test || !added->listen || !added->wait || !added->wake)
        return weir_fail(error, WEIR_INVALID,
                         "a transport lacks a member that transport.h requires");
    return WEIR_OK;
}

static weir_status open_plugin(plugin *plugin, weir_error *error)
{
    /* Drivers leave threads and exit handlers behind, so code is never unmapped. */
    plugin->handle =
        dlopen(plugin->linked ? NULL : plugin->path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!plugin->handle)
        return weir_fail(error, WEIR_INVALID, "cannot be loaded: %s", dlerror());
    const weir_plugin *given =
        plugin->linked ? plugin->linked : dlsym(plugin->handle, "weir_plugin_entry");
    if (!given)
        return weir_fail(error, WEIR_INVALID,
                         "not a Weir plugin: it lacks the symbol weir_plugin_entry, which "
                         "WEIR_PLUGIN() defines");
    weir_plugin entry;
    bool understood = ADOPT(&entry, given);
    if (entry.abi_version != WEIR_ABI_VERSION)
        return weir_fail(
            error, WEIR_INVALID,
            "built for plugin ABI version %u, but this Weir has version %u; rebuild it",
            entry.abi_version, WEIR_ABI_VERSION);
    if (!understood)
        return fail_too_new(error, "it");
    for (size_t i = 0; entry.operators && entry.operators[i]; i++)
        TRY(adopt_operator(plugin, entry.operators[i], error));
    for (size_t i = 0; entry.codecs && entry.codecs[i]; i++)
        TRY(adopt_codec(plugin, entry.codecs[i], error));
    for (size_t i = 0; entry.drivers && entry.drivers[i]; i++)
        TRY(adopt_driver(plugin, entry.drivers[i], error));
    for (size_t i = 0; entry.transports && entry.transports[i]; i++)
        TRY(adopt_transport(plugin, entry.transports[i], error));
    return WEIR_OK;
}

weir_status plugin_load(plugin *plugin, weir_error *error)
{
    if (plugin->handle || open_plugin(plugin, error) == WEIR_OK)
        return WEIR_OK;
    plugin_unload(plugin);
    return weir_error_prefix(error, "%s: ", plugin->path);
}

void plugin_unload(plugin *loaded)
{
    for (size_t i = 0; i < loaded->operator_count; i++) {
        free(loaded->operators[i].params);
        free(loaded->operators[i].forms);
    }
    free(loaded->operators);
    free(loaded->codecs);
    free(loaded->drivers);
    free(loaded->transports);
    if (loaded->handle)
        dlclose(loaded->handle);
    *loaded = (plugin){.path = loaded->path};
}

char *plugin_index(const plugin *plugin)
{
    text index = {0};
    for (size_t i = 0; i < plugin->operator_count; i++)
        text_format(&index, "operator %s\n", plugin->operators[i].descriptor.name);
    for (size_t i = 0; i < plugin->codec_count; i++) {
        const weir_codec *codec = &plugin->codecs[i];
        text_format(&index, "codec %s %s %s\n", codec->name, codec->extensions, codec->signatures);
    }
    for (size_t i = 0; i < plugin->driver_count; i++)
        text_format(&index, "driver %s\n", plugin->drivers[i].name);
    for (size_t i = 0; i < plugin->transport_count; i++)
        text_format(&index, "transport %s\n", plugin->transports[i].name);
    return text_finish(&index);
}

weir_status weir_plugin_index(const char *path, char **index, weir_error *error)
{
    /* Without a slash, dlopen would search the system's folders. */
    plugin loaded = {.path = format_string("%s%s", strchr(path, '/') ? "" : "./", path)};
    weir_status status = loaded.path ? plugin_load(&loaded, error) : weir_no_memory(error);
    *index = status == WEIR_OK ? plugin_index(&loaded) : NULL;
    if (status == WEIR_OK && !*index)
        status = weir_no_memory(error);
    plugin_unload(&loaded);
    free(loaded.path);
    return status;
}
