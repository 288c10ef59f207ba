/* Finding plugins, and loading each when something of it is first asked for. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "host/catalog.h"

static const char *const kind_names[] = {"operator", "codec", "driver", "transport"};

const offer *catalog_find(const catalog *catalog, offer_kind kind, const char *name)
{
    for (size_t i = 0; i < catalog->offer_count; i++)
        if (catalog->offers[i].kind == kind && same_name(catalog->offers[i].name, name))
            return &catalog->offers[i];
    return NULL;
}

/* Lines of a kind that a later version may add are passed over. */
static bool add_offer(catalog *catalog, const char *line)
{
    /* The line twice, so that the second copy can be cut down to the usual extension. */
    size_t length = strlen(line) + 1;
    char *words = format_string("%s %s", line, line);
    if (!words)
        return false;
    words[length - 1] = '\0';
    char *rest = words;
    const char *kind_name = strsep(&rest, " ");
    offer found = {.plugin = catalog->plugin_count - 1, .words = words};
    found.name = strsep(&rest, " ");
    found.extensions = strsep(&rest, " ");
    found.signatures = strsep(&rest, " ");
    if (found.extensions) {
        char *usual = words + length + (found.extensions - words);
        found.usual_extension = strsep(&usual, ", ");
    }
    while (found.kind < LENGTH(kind_names) && strcmp(kind_names[found.kind], kind_name) != 0)
        found.kind++;

    bool wanted = found.kind < LENGTH(kind_names) && found.name &&
                  (found.kind != OFFER_CODEC || found.signatures) &&
                  !catalog_find(catalog, found.kind, found.name);
    offer *added = wanted ? APPEND(catalog->offers, catalog->offer_count) : NULL;
    if (added)
        *added = found;
    else
        free(words);
    return added || !wanted;
}

/* Takes over the index of the last plugin, which is NULL when out of memory. */
static weir_status add_offers(catalog *catalog, char *index, weir_error *error)
{
    bool listed = index;
    for (char *rest = index; listed && rest;)
        listed = add_offer(catalog, strsep(&rest, "\n"));
    free(index);
    return listed ? WEIR_OK : weir_no_memory(error);
}

weir_status catalog_link(catalog *catalog, const weir_plugin *linked, weir_error *error)
{
    plugin *added = APPEND(catalog->plugins, catalog->plugin_count);
    if (!added || !(added->path = strdup("the program's own plugin")))
        return weir_no_memory(error);
    added->linked = linked;
    TRY(plugin_load(added, error));
    return add_offers(catalog, plugin_index(added), error);
}

static weir_status add_plugin(catalog *catalog, const char *folder, const char *name,
                              weir_error *error)
{
    plugin *added = APPEND(catalog->plugins, catalog->plugin_count);
    if (!added || !(added->path = format_string("%s/%s", folder, name)))
        return weir_no_memory(error);
    int stem = (int)(strlen(name) - strlen(".so"));
    char *index_path = format_string("%s/%.*s.index", folder, stem, name);
    size_t size;
    char *index = index_path ? read_file(index_path, MEBIBYTE, &size) : NULL;
    free(index_path);
    if (!index) {
        TRY(plugin_load(added, error));
        index = plugin_index(added);
    }
    return add_offers(catalog, index, error);
}

static int is_plugin(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && ends_with(entry->d_name, ".so");
}

static int by_bytes(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

weir_status catalog_scan(catalog *catalog, const char *folder, weir_error *error)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_plugin, by_bytes);
    if (count < 0 && errno == ENOENT)
        return WEIR_OK;
    if (count < 0)
        return weir_fail(error, WEIR_INVALID, "cannot look for plugins in %s: %m", folder);
    weir_status status = WEIR_OK;
    for (int i = 0; i < count; i++) {
        if (status == WEIR_OK)
            status = add_plugin(catalog, folder, entries[i]->d_name, error);
        free(entries[i]);
    }
    free(entries);
    return status;
}

weir_status catalog_scan_path(catalog *catalog, const char *path, weir_error *error)
{
    char *folders = strdup(path ? path : "");
    weir_status status = folders ? WEIR_OK : weir_no_memory(error);
    for (char *rest = folders; rest && status == WEIR_OK;) {
        const char *folder = strsep(&rest, ":");
        if (*folder) /* unlike in PATH, an empty entry is not the current folder */
            status = catalog_scan(catalog, folder, error);
    }
    free(folders);
    return status;
}

void catalog_free(catalog *catalog)
{
    for (size_t i = 0; i < catalog->offer_count; i++)
        free(catalog->offers[i].words);
    for (size_t i = 0; i < catalog->plugin_count; i++) {
        plugin_unload(&catalog->plugins[i]);
        free(catalog->plugins[i].path);
    }
    free(catalog->offers);
    free(catalog->plugins);
}

static const void *find_in_plugin(const plugin *plugin, const offer *offer)
{
    for (size_t i = 0; offer->kind == OFFER_OPERATOR && i < plugin->operator_count; i++)
        if (strcmp(plugin->operators[i].descriptor.name, offer->name) == 0)
            return &plugin->operators[i];
    for (size_t i = 0; offer->kind == OFFER_CODEC && i < plugin->codec_count; i++)
        if (strcmp(plugin->codecs[i].name, offer->name) == 0)
            return &plugin->codecs[i];
    for (size_t i = 0; offer->kind == OFFER_DRIVER && i < plugin->driver_count; i++)
        if (strcmp(plugin->drivers[i].name, offer->name) == 0)
            return &plugin->drivers[i];
    for (size_t i = 0; offer->kind == OFFER_TRANSPORT && i < plugin->transport_count; i++)
        if (strcmp(plugin->transports[i].name, offer->name) == 0)
            return &plugin->transports[i];
    return NULL;
}

static const void *load(catalog *catalog, offer_kind kind, const char *name, weir_error *error)
{
    const offer *offer = catalog_find(catalog, kind, name);
    if (!offer) {
        suggestion near = {.typo = name};
        for (size_t i = 0; i < catalog->offer_count; i++)
            if (catalog->offers[i].kind == kind)
                suggest(&near, catalog->offers[i].name, strlen(catalog->offers[i].name));
        weir_fail(error, WEIR_INVALID, "there is no %s \"%s\"%s", kind_names[kind], name,
                  suggestion_hint(&near));
        return NULL;
    }
    plugin *plugin = &catalog->plugins[offer->plugin];
    pthread_mutex_lock(&catalog->lock);
    weir_status status = plugin_load(plugin, error);
    pthread_mutex_unlock(&catalog->lock);
    const void *found = status == WEIR_OK ? find_in_plugin(plugin, offer) : NULL;
    if (status == WEIR_OK && !found)
        weir_fail(error, WEIR_INVALID, "%s has no %s \"%s\"; its .index file is out of date",
                  plugin->path, kind_names[kind], name);
    return found;
}

weir_status catalog_operator(catalog *catalog, const char *name, const operator_info **found,
                             weir_error *error)
{
    *found = load(catalog, OFFER_OPERATOR, name, error);
    return *found ? WEIR_OK : WEIR_INVALID;
}

weir_status catalog_codec(catalog *catalog, const char *name, const weir_codec **found,
                          weir_error *error)
{
    *found = load(catalog, OFFER_CODEC, name, error);
    return *found ? WEIR_OK : WEIR_INVALID;
}

weir_status catalog_driver(catalog *catalog, const char *name, const weir_driver **found,
                           weir_error *error)
{
    *found = load(catalog, OFFER_DRIVER, name, error);
    return *found ? WEIR_OK : WEIR_INVALID;
}

weir_status catalog_transport(catalog *catalog, const char *name, const weir_transport **found,
                              weir_error *error)
{
    *found = load(catalog, OFFER_TRANSPORT, name, error);
    return *found ? WEIR_OK : WEIR_INVALID;
}
