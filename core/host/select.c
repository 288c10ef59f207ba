/* Choosing devices by what the user wrote. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "host/engine.h"

/* A compiler first; then a discrete GPU, any GPU, a CPU; then the larger; then the earlier. */
static uint64_t merit(const weir_device_info *info)
{
    uint64_t kind = info->type == WEIR_GPU ? 3U - info->zero_copy : info->type == WEIR_CPU;
    return (uint64_t)info->compiles << 40 | kind << 32 | info->compute_units;
}

device *devices_best(device_list *list, uint32_t set)
{
    device *best = NULL;
    for (device *device = list->devices; device < list->devices + list->count; device++)
        if ((set & device_bit(device)) && (!best || merit(&device->info) > merit(&best->info)))
            best = device;
    return best;
}

static bool answers_to(const device *device, const char *word)
{
    int64_t index;
    if (same_name(word, "auto") || same_name(word, "all"))
        return true;
    if (list_find("cpu,gpu,accelerator", ',', word) >= 0)
        return same_name(word, device_type_name(device->info.type));
    /* Larger numbers are parts of names, such as 4090. */
    if (parse_int(word, &index) && index >= 0 && index < MAX_DEVICES)
        return (size_t)index == device->index;
    return *word && (contains(device->info.name, word) || same_name(word, device->driver->name));
}

/* A driver in reserve is usually missing for good reason, which matters only to who names it. */
static weir_status no_such_device(weir_engine *engine, const char *word, weir_error *error)
{
    const device_list *list = &engine->devices;
    text known = {0};
    for (const device *device = list->devices; device < list->devices + list->count; device++)
        text_format(&known, "%s%zu (%s, %s)", known.length ? ", " : "", device->index,
                    device_type_name(device->info.type), device->info.name);
    for (size_t i = 0; i < (catalog_find(&engine->catalog, OFFER_DRIVER, word) ? 2 : 1); i++)
        if (list->complaints[i] && *list->complaints[i])
            text_format(&known, "\n%s", list->complaints[i]);
    char *names = text_finish(&known);
    weir_fail(error, WEIR_FATAL, "no device matches \"%s\"; this machine has %s", word,
              names ? names : "others");
    free(names);
    return WEIR_FATAL;
}

static uint32_t answering(const device_list *list, const char *word)
{
    uint32_t matches = 0;
    for (size_t i = 0; i < list->count; i++)
        if (answers_to(&list->devices[i], word))
            matches |= device_bit(&list->devices[i]);
    return matches;
}

static bool is_same_card(const weir_device_info *a, const weir_device_info *b)
{
    return !all_zero(a->uuid, sizeof a->uuid) && memcmp(a->uuid, b->uuid, sizeof a->uuid) == 0;
}

uint32_t devices_each_once(const device_list *list, uint32_t set)
{
    for (size_t i = 0; i < list->count; i++)
        for (size_t later = i + 1; later < list->count && (set >> i & 1); later++)
            if (is_same_card(&list->devices[i].info, &list->devices[later].info))
                set &= ~device_bit(&list->devices[later]);
    return set;
}

/* The ranks of a host deal its GPUs out among them, best first, and go round again if there are too
 * few. A lesser kind of GPU is left alone unless all are wanted. Gives the set less the others'. */
static uint32_t own_share(weir_engine *engine, uint32_t set, bool all)
{
    device_list *list = &engine->devices;
    const weir_seat *seat = &engine->seat;
    uint64_t best_kind = merit(&devices_best(list, set)->info) >> 32;
    uint32_t gpus = 0;
    for (const device *at = list->devices; at < list->devices + list->count; at++)
        if (at->info.type == WEIR_GPU && (all || merit(&at->info) >> 32 == best_kind))
            gpus |= set & device_bit(at);
    uint32_t left = devices_each_once(list, gpus), own = 0;
    uint32_t hands = MIN(seat->ranks_on_host, (uint32_t)__builtin_popcount(left));
    if (hands < 2)
        return set;
    for (uint32_t turn = 0; left; turn++) {
        uint32_t next = device_bit(devices_best(list, left));
        left &= ~next;
        own |= turn % hands == seat->rank_on_host % hands ? next : 0;
    }
    return (set & ~gpus) | own;
}

static weir_status add_named(weir_engine *engine, const char *word, uint32_t *set,
                             weir_error *error)
{
    device_list *list = &engine->devices;
    bool all = same_name(word, "all");
    TRY(devices_find(engine, false, error));
    if (!answering(list, word))
        TRY(devices_find(engine, true, error));
    uint32_t matches = answering(list, word);
    if (!matches)
        return no_such_device(engine, word, error);
    matches = own_share(engine, matches, all);
    *set |= all ? matches : device_bit(devices_best(list, matches));
    return WEIR_OK;
}

weir_status devices_select(weir_engine *engine, const char *spec, uint32_t *set, weir_error *error)
{
    char *words = strdup(spec);
    weir_status status = words ? WEIR_OK : weir_no_memory(error);
    *set = 0;
    for (char *rest = words; rest && status == WEIR_OK;)
        status = add_named(engine, trim(strsep(&rest, ",")), set, error);
    free(words);
    *set = devices_each_once(&engine->devices, *set);
    return status;
}
