/* Tuning profiles on disk. Later releases must find them, so what goes into a name stays the same.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/machine.h"
#include "base/memory.h"
#include "host/cache.h"
#include "host/engine.h"
#include "plan/profile.h"

enum {
    FORMAT = 1
};

static hash hash_name(const char *name, hash seed)
{
    do {
        char lower = ascii_lower(*name);
        seed = hash_bytes(&lower, 1, seed);
    } while (*name++);
    return seed;
}

/* Such as where finished inputs go. The keys that every stage has are no operator's own. */
static bool is_unimportant(const weir_stage *stage, const setting *setting)
{
    const weir_param *param = setting->param;
    if (!stage)
        return list_find("description,replan,linger,checkpoint,expire", ',', param->name) >= 0;
    return param->incidental && !param->tunable &&
           list_find("op,from,parallelism", ',', param->name) < 0;
}

/* As written, in any order. */
static uint64_t hash_keys(const weir_stage *stage, const keys *keys)
{
    uint64_t sum = 0;
    for (const setting *at = keys->settings; at < keys->settings + keys->count; at++)
        if (at->entry && !is_unimportant(stage, at))
            sum += hash_text(at->entry->value, hash_name(at->entry->key, (hash){0})).low;
    return sum;
}

static hash hash_pipeline(const graph *graph, const weir_plan_options *options)
{
    uint64_t numbers[] = {hash_keys(NULL, &graph->settings), options->batch, options->no_fuse};
    hash all = hash_bytes(numbers, sizeof numbers, (hash){0});
    for (size_t i = 0; i < graph->stage_count; i++) {
        const weir_stage *stage = graph->stages[i];
        uint64_t keys = hash_keys(stage, &stage->keys);
        if (!stage->contract)
            all = hash_bytes(&keys, sizeof keys, hash_name(weir_stage_name(stage), all));
    }
    return all;
}

static hash hash_hardware(const graph *graph, const selection *selected)
{
    uint64_t numbers[] = {usable_cores(), selected->devices, selected->candidates};
    hash all = hash_bytes(numbers, sizeof numbers, (hash){0});
    for (size_t i = 0; i < MAX_DEVICES; i++) {
        const device *device = &graph->engine->devices.devices[i];
        if (selected->candidates >> i & 1) {
            all = hash_text(device->info.name, hash_text(device->driver->name, all));
            all = hash_text(device->info.identity ? device->info.identity : "", all);
        }
    }
    return all;
}

static char *profile_path(const graph *graph, const selection *selected,
                          const weir_plan_options *options)
{
    char *folder = cache_folder("tuning");
    char *path = folder ? format_string("%s/%016" PRIx64 "-%016" PRIx64 ".json", folder,
                                        hash_pipeline(graph, options).low,
                                        hash_hardware(graph, selected).low)
                        : NULL;
    free(folder);
    return path;
}

static bool is_sound(const weir_value *profile)
{
    const weir_value *choices = weir_record_get(profile, "choices");
    for (size_t i = 0; i < weir_count_of(choices); i++)
        if (!weir_as_text(weir_list_get(choices, i)))
            return false;
    return weir_as_int(weir_record_get(profile, "format")) == FORMAT &&
           weir_type_of(choices) == WEIR_VALUE_LIST;
}

weir_value *profile_load(const graph *graph, const selection *selected,
                         const weir_plan_options *options)
{
    size_t size;
    char *path = profile_path(graph, selected, options);
    char *json = path ? read_file(path, 16 * MEBIBYTE, &size) : NULL;
    weir_value *profile = json ? weir_from_json(json, size) : NULL;
    if (!is_sound(profile) || !weir_record_set(profile, "file", weir_text(path))) {
        if (json)
            engine_log(graph->engine, WEIR_WARNING,
                       "the tuning profile %s is damaged or from a later Weir; tune again", path);
        weir_value_free(profile);
        profile = NULL;
    }
    free(json);
    free(path);
    return profile;
}

weir_status profile_store(const graph *graph, const selection *selected,
                          const weir_plan_options *options, weir_value *profile, weir_error *error)
{
    char *path = profile_path(graph, selected, options), *folder = path ? folder_of(path) : NULL;
    char *json =
        weir_record_set(profile, "format", weir_int(FORMAT)) ? weir_to_json(profile) : NULL;
    weir_status status = WEIR_OK;
    if (!path)
        status = weir_fail(error, WEIR_FATAL, "set HOME or XDG_CACHE_HOME, to keep a tuned plan");
    else if (!folder || !json || !weir_record_set(profile, "file", weir_text(path)))
        status = weir_no_memory(error);
    else if (!make_folders(folder, 0700) || !replace_file(path, json, strlen(json), "\n", 1))
        status = weir_fail(error, WEIR_FATAL, "cannot write %s: %m", path);
    free(json);
    free(folder);
    free(path);
    return status;
}

const char **profile_choices(const weir_value *profile)
{
    const weir_value *list = weir_record_get(profile, "choices");
    const char **choices = calloc(weir_count_of(list) + 1, sizeof *choices);
    for (size_t i = 0; choices && i < weir_count_of(list); i++)
        choices[i] = weir_as_text(weir_list_get(list, i));
    return choices;
}

static long long rounded(const weir_value *profile, const char *name, double times)
{
    double value = times * weir_as_real(weir_record_get(profile, name));
    return value > 0 && value < 1e15 ? (long long)(value + 0.5) : 0;
}

void profile_explain(text *out, const weir_value *profile)
{
    const weir_value *choices = weir_record_get(profile, "choices");
    long long before = rounded(profile, "before", 10), after = rounded(profile, "after", 10);
    text_format(out, "Tuned, as the best of %lld plans: ", rounded(profile, "plans", 1));
    if (weir_count_of(choices))
        text_format(out, "%lld.%lld items a second against the default's %lld.%lld, with\n",
                    after / 10, after % 10, before / 10, before % 10);
    else
        text_format(out, "the default, at %lld.%lld items a second\n", before / 10, before % 10);
    for (size_t i = 0; i < weir_count_of(choices); i++)
        text_format(out, "  %s\n", weir_as_text(weir_list_get(choices, i)));
    text_format(out, "That is kept in %s\n", weir_as_text(weir_record_get(profile, "file")));
}
