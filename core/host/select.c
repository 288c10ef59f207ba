/* Choosing devices by what the user wrote. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "host/engine.h"

/* A compiler first; then a discrete GPU, any GPU, a CPU; then the larger. */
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

static weir_status no_such_device(const device_list *list, const char *word, weir_error *error)
{
    text known = {0};
    for (const device *device = list->devices; device < list->devices + list->count; device++)
        text_format(&known, "%s%zu (%s, %s)", known.length ? ", " : "", device->index,
                    device_type_name(device->info.type), device->info.name);
    char *names = text_finish(&known);
    weir_fail(error, WEIR_FATAL, "no device matches \"%s\"; this machine has %s%s%s", word,
              names ? names : "others", *list->complaints ? "\n" : "", list->complaints);
    free(names);
    return WEIR_FATAL;
}

weir_status devices_select(weir_engine *engine, const char *spec, uint32_t *set, weir_error *error)
{
    TRY(devices_find(engine, error));
    device_list *list = &engine->devices;
    char *words = strdup(spec);
    weir_status status = words ? WEIR_OK : weir_no_memory(error);
    *set = 0;
    for (char *rest = words; rest && status == WEIR_OK;) {
        const char *word = trim(strsep(&rest, ","));
        uint32_t matches = 0;
        for (size_t i = 0; i < list->count; i++)
            if (answers_to(&list->devices[i], word))
                matches |= device_bit(&list->devices[i]);
        if (!matches)
            status = no_such_device(list, word, error);
        else
            *set |= same_name(word, "all") ? matches : device_bit(devices_best(list, matches));
    }
    free(words);
    return status;
}
