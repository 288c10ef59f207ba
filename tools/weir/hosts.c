/* Reading a file of hosts. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <weir/ini.h>

#include "hosts.h"

#define BLANKS " \t"

static const weir_param params[] = {
    {"address", WEIR_TEXT, "A name or an IPv4 address; else the section's name", .fallback = NULL},
    {"devices", WEIR_INT, "It gets a rank for each, and at least one", .fallback = "1", .min = 0,
     .max = 1024},
    {0},
};

/* It goes into the commands of mpirun and ssh, where anything else has a meaning. */
static bool is_address(const char *text)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
    return *text && *text != '-' && !text[strspn(text, allowed)];
}

static weir_status check_host(const hosts *hosts, const host *added, weir_error *error)
{
    if (strchr(added->address, '@'))
        return weir_fail(error, WEIR_INVALID,
                         "mpirun takes no user in an address; give [%s] its User in ~/.ssh/config",
                         added->name);
    if (!is_address(added->address))
        return weir_fail(error, WEIR_INVALID,
                         "\"%s\" is no host name or IPv4 address; give [%s] one as its address",
                         added->address, added->name);
    for (const host *other = hosts->list; other < added; other++)
        if (strcasecmp(other->address, added->address) == 0)
            return weir_fail(error, WEIR_INVALID, "[%s] has the address of [%s]", added->name,
                             other->name);
    return WEIR_OK;
}

static weir_status add_host(hosts *hosts, const weir_ini *ini, size_t section, weir_error *error)
{
    weir_value *keys;
    if (weir_ini_keys(ini, section, (weir_params)WEIR_PARAMS(params), &keys, error) != WEIR_OK)
        return error->status;
    const char *name = weir_ini_section(ini, section);
    const char *address = weir_as_text(weir_record_get(keys, "address"));
    uint32_t devices = (uint32_t)weir_as_int(weir_record_get(keys, "devices"));
    host *added = &hosts->list[hosts->count++];
    *added =
        (host){strdup(name), strdup(address ? address : name), hosts->ranks, devices ? devices : 1};
    hosts->ranks += added->ranks;
    weir_value_free(keys);
    if (!added->name || !added->address)
        return weir_no_memory(error);
    if (check_host(hosts, added, error) == WEIR_OK)
        return WEIR_OK;
    weir_ini_blame(ini, section, weir_ini_has(ini, section, "address") ? "address" : NULL, error);
    return WEIR_INVALID;
}

static weir_status assign(hosts *hosts, weir_pipeline *pipeline, const char *stage, const char *key,
                          const char *value, weir_error *error)
{
    char **added = &hosts->assignments[hosts->assignment_count];
    if (asprintf(added, "%s.%s=%s", stage, key, value) < 0)
        return weir_no_memory(error);
    hosts->assignment_count++;
    return weir_pipeline_set(pipeline, *added, error);
}

/* "HOST", "HOST cpu" or "HOST gpu". */
static const host *find_pinned(const hosts *hosts, const char *words, const char **kind)
{
    for (size_t i = 0; i < hosts->count; i++) {
        const host *at = &hosts->list[i];
        size_t length = strlen(at->name);
        if (strncasecmp(words, at->name, length) != 0 || !strchr(BLANKS, words[length]))
            continue;
        *kind = words + length + strspn(words + length, BLANKS);
        if (!**kind || strcasecmp(*kind, "cpu") == 0 || strcasecmp(*kind, "gpu") == 0)
            return at;
    }
    return NULL;
}

/* Setting an operator's own key `rank` would change its results. */
static weir_status check_pinnable(const weir_value *stages, const char *name, weir_error *error)
{
    for (size_t i = 0; i < weir_count_of(stages); i++) {
        const weir_value *stage = weir_list_get(stages, i);
        if (strcasecmp(weir_as_text(weir_record_get(stage, "name")), name) == 0 &&
            weir_as_bool(weir_record_get(stage, "owns_rank")))
            return weir_fail(
                error, WEIR_INVALID,
                "[%s] has a key rank of its own, and runs where its input does; pin that", name);
    }
    return WEIR_OK;
}

static weir_status pin(hosts *hosts, weir_pipeline *pipeline, const char *stage, const char *words,
                       weir_error *error)
{
    const char *kind;
    const host *found = find_pinned(hosts, words, &kind);
    if (!found)
        return weir_fail(error, WEIR_INVALID,
                         "\"%s\" is not a host of this file, alone or before cpu or gpu", words);
    char ranks[32];
    snprintf(ranks, sizeof ranks, "%u-%u", found->first_rank, found->first_rank + found->ranks - 1);
    weir_status status = assign(hosts, pipeline, stage, "rank", ranks, error);
    return status == WEIR_OK && *kind ? assign(hosts, pipeline, stage, "device", kind, error)
                                      : status;
}

static weir_status add_pins(hosts *hosts, const weir_ini *ini, size_t section,
                            weir_pipeline *pipeline, weir_error *error)
{
    const char *stage, *words;
    size_t count = 0;
    while (weir_ini_entry(ini, section, count, &words))
        count++;
    if (!(hosts->assignments = calloc(2 * count + 1, sizeof *hosts->assignments)))
        return weir_no_memory(error);
    weir_value *stages;
    weir_error ignored; /* it is for the ranks to judge, which may have files that are not here */
    weir_pipeline_stages(pipeline, &stages, &ignored);
    weir_status status = WEIR_OK;
    for (size_t i = 0; status == WEIR_OK && (stage = weir_ini_entry(ini, section, i, &words)); i++)
        if (check_pinnable(stages, stage, error) != WEIR_OK ||
            pin(hosts, pipeline, stage, words, error) != WEIR_OK)
            status = weir_ini_blame(ini, section, stage, error);
    weir_value_free(stages);
    return status;
}

static weir_status read_sections(hosts *hosts, const char *path, const weir_ini *ini,
                                 weir_pipeline *pipeline, weir_error *error)
{
    size_t count = 0, pins = SIZE_MAX;
    weir_status status;
    while (weir_ini_section(ini, count))
        count++;
    *hosts = (struct hosts){0};
    if (!(hosts->list = calloc(count + 1, sizeof *hosts->list)))
        return weir_no_memory(error);
    for (size_t section = 0; section < count; section++) {
        if (strcasecmp(weir_ini_section(ini, section), "pin") == 0)
            pins = section;
        else if ((status = add_host(hosts, ini, section, error)) != WEIR_OK)
            return status;
    }
    if (!hosts->list->name)
        return weir_fail(error, WEIR_INVALID,
                         "%s:1: there are no hosts; start with [localhost] and \"devices = 2\"",
                         path);
    return pins == SIZE_MAX ? WEIR_OK : add_pins(hosts, ini, pins, pipeline, error);
}

weir_status hosts_read(hosts *hosts, const arguments *arguments, weir_pipeline *pipeline,
                       weir_error *error)
{
    weir_ini *ini;
    if (weir_ini_open(arguments->hosts, &ini, error) != WEIR_OK)
        return error->status;
    weir_status status = read_sections(hosts, arguments->hosts, ini, pipeline, error);
    weir_ini_free(ini);
    return status == WEIR_OK ? make_assignments(&arguments->pipeline, pipeline, error) : status;
}

void hosts_free(hosts *hosts)
{
    for (size_t i = 0; i < hosts->count; i++) {
        free(hosts->list[i].name);
        free(hosts->list[i].address);
    }
    for (size_t i = 0; i < hosts->assignment_count; i++)
        free(hosts->assignments[i]);
    free(hosts->assignments);
    free(hosts->list);
}
