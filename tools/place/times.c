/* Measurements as a JSON file, so that a plan can be made on another machine, or another day. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <weir/ini.h>

#include "../common/files.h"
#include "workload.h"

enum {
    FORMAT_VERSION = 1,
    LARGEST_FILE = 16 << 20,
};

static const double largest_amount = 1e15;

static weir_status read_json(const char *path, weir_value **times, weir_error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return weir_fail(error, WEIR_INVALID, "cannot read %s: %m", path);
    char *bytes = allocate(LARGEST_FILE, 1);
    size_t size = fread(bytes, 1, LARGEST_FILE, file);
    size_t mark = memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    weir_status status = WEIR_OK;
    if (ferror(file))
        status = weir_fail(error, WEIR_INVALID, "cannot read %s: %m", path);
    else if (!weir_record_get(*times = weir_from_json(bytes + mark, size - mark), "weir_times"))
        status =
            weir_fail(error, WEIR_INVALID, "%s is not the JSON that --save-times writes", path);
    free(bytes);
    fclose(file);
    return status;
}

static bool is_listed(const char *name, const char *names)
{
    for (size_t length; *names; names += length + (names[length] == ',')) {
        length = strcspn(names, ",");
        if (length == strlen(name) && memcmp(name, names, length) == 0)
            return true;
    }
    return false;
}

/* A misspelt member would pass for one that is left out. `known` has commas between names. */
static weir_status check_members(const weir_value *record, const char *whose, const char *known,
                                 weir_error *error)
{
    for (const char *name = NULL; (name = weir_record_next(record, name));) {
        if (!is_listed(name, known)) {
            weir_fail(error, WEIR_INVALID, "%s has no member \"%s\"", whose, name);
            return weir_error_suggest(error, name, known);
        }
    }
    return WEIR_OK;
}

/* One that is not `required` may be left out, and then stays as it is. */
static weir_status take_amount(const weir_value *record, const char *path, bool required,
                               double *amount, weir_error *error)
{
    const weir_value *value = weir_value_at(record, path);
    weir_value_type type = weir_type_of(value);
    if (type == WEIR_VALUE_NULL && !required)
        return WEIR_OK;
    *amount = weir_as_real(value);
    if ((type != WEIR_VALUE_INT && type != WEIR_VALUE_REAL) || *amount < 0 ||
        *amount > largest_amount)
        return weir_fail(error, WEIR_INVALID, "%s must be a number from 0 to %g", path,
                         largest_amount);
    return WEIR_OK;
}

static weir_status take_amounts(stage *stage, const weir_value *record, weir_error *error)
{
    TRY(check_members(record, "a stage",
                      "name,op,keys,fused,cpu,gpu,loaded_bytes,items,bytes,field_bytes", error));
    TRY(check_members(weir_record_get(record, "cpu"), "cpu", "core_seconds", error));
    TRY(check_members(weir_record_get(record, "gpu"), "gpu", "core_seconds,gpu_seconds", error));
    effort *cpu = &stage->on[ON_CPU], *gpu = &stage->on[ON_GPU];
    cpu->possible = weir_type_of(weir_record_get(record, "cpu")) != WEIR_VALUE_NULL;
    gpu->possible = weir_type_of(weir_record_get(record, "gpu")) != WEIR_VALUE_NULL;
    stage->fused = weir_as_bool(weir_record_get(record, "fused"));
    TRY(take_amount(record, "cpu.core_seconds", cpu->possible, &cpu->core_seconds, error));
    TRY(take_amount(record, "gpu.core_seconds", gpu->possible, &gpu->core_seconds, error));
    TRY(take_amount(record, "gpu.gpu_seconds", gpu->possible, &gpu->gpu_seconds, error));
    TRY(take_amount(record, "items", true, &stage->gives.items, error));
    TRY(take_amount(record, "bytes", true, &stage->gives.bytes, error));
    TRY(take_amount(record, "field_bytes", false, &stage->gives.field_bytes, error));
    return take_amount(record, "loaded_bytes", is_source(stage), &stage->loaded_bytes, error);
}

static bool keys_within(const weir_value *some, const weir_value *all)
{
    for (const char *key = NULL; (key = weir_record_next(some, key));) {
        const char *other = weir_as_text(weir_record_get(all, key));
        if (!other || !is_word(weir_as_text(weir_record_get(some, key)), other))
            return false;
    }
    return true;
}

static bool could_fuse(const workload *workload, const stage *stage)
{
    const struct stage *giver = &workload->stages[stage->from[0]];
    return stage->from_count == 1 && !stage->sink && giver->consumer_count == 1 &&
           !is_source(giver);
}

static weir_status take_stage(const workload *workload, stage *stage, const weir_value *records,
                              weir_error *error)
{
    const weir_value *record;
    for (size_t i = 0; (record = weir_list_get(records, i)); i++)
        if (is_word(text_at(record, "name"), stage->name))
            break;
    if (!is_word(text_at(record, "op"), stage->op))
        return weir_fail(error, WEIR_INVALID, "there are no times for [%s]; measure again",
                         stage->name);
    if (take_amounts(stage, record, error) != WEIR_OK)
        return weir_error_prefix(error, "in [%s], ", stage->name);
    if (stage->fused && !could_fuse(workload, stage))
        return weir_fail(error, WEIR_INVALID,
                         "[%s] was fused, which this pipeline does not allow; measure again",
                         stage->name);
    const weir_value *then = weir_record_get(record, "keys");
    const weir_value *now = weir_record_get(stage->outline, "keys");
    if (then && !(keys_within(then, now) && keys_within(now, then)))
        note("[%s] was measured with other keys, so its times may be wrong", stage->name);
    return WEIR_OK;
}

static weir_status take_all(workload *workload, const weir_value *times, weir_error *error)
{
    if (number_at(times, "weir_times") != FORMAT_VERSION)
        return weir_fail(error, WEIR_INVALID, "another version of Weir wrote it; measure again");
    TRY(check_members(times, "a file of times", "weir_times,cpu,gpu,bus_bytes_a_second,stages",
                      error));
    const weir_value *records = weir_record_get(times, "stages");
    for (size_t i = 0; i < workload->count; i++)
        TRY(take_stage(workload, &workload->stages[i], records, error));
    if (weir_count_of(records) != workload->count)
        return weir_fail(error, WEIR_INVALID,
                         "it has %zu stages and the pipeline %zu; measure again",
                         weir_count_of(records), workload->count);
    for (kind kind = 0; kind < KINDS; kind++)
        if (text_at(times, kind_name(kind)))
            workload->devices[kind] = new_text("%s", text_at(times, kind_name(kind)));
    TRY(take_amount(times, "bus_bytes_a_second", false, &workload->bus_bandwidth, error));
    return workload->bus_bandwidth >= 1
               ? WEIR_OK
               : weir_fail(error, WEIR_INVALID, "bus_bytes_a_second must be at least 1, or null");
}

weir_status times_load(workload *workload, const char *path, weir_error *error)
{
    weir_value *times = NULL;
    weir_status status = read_json(path, &times, error);
    if (status == WEIR_OK && take_all(workload, times, error) != WEIR_OK)
        status = weir_error_prefix(error, "%s: ", path);
    weir_value_free(times);
    return status;
}

weir_status times_may_replace(const char *path, weir_error *error)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return WEIR_OK;
    weir_value *times = NULL;
    bool ours =
        S_ISREG(file.st_mode) && (!file.st_size || read_json(path, &times, error) == WEIR_OK);
    weir_value_free(times);
    return ours ? WEIR_OK
                : weir_fail(error, WEIR_INVALID,
                            "--save-times would overwrite %s, which holds no times", path);
}

static weir_value *describe_stage(const stage *stage)
{
    weir_value *record = weir_record();
    put(record, "name", weir_text(stage->name));
    put(record, "op", weir_text(stage->op));
    put(record, "keys", weir_value_share(weir_record_get(stage->outline, "keys")));
    put(record, "fused", weir_bool(stage->fused));
    for (kind kind = 0; kind < KINDS; kind++) {
        if (!stage->on[kind].possible)
            continue;
        weir_value *effort = weir_record();
        put(effort, "core_seconds", weir_real(stage->on[kind].core_seconds));
        if (kind == ON_GPU)
            put(effort, "gpu_seconds", weir_real(stage->on[kind].gpu_seconds));
        put(record, kind_name(kind), effort);
    }
    if (is_source(stage))
        put(record, "loaded_bytes", weir_real(stage->loaded_bytes));
    put(record, "items", weir_real(stage->gives.items));
    put(record, "bytes", weir_real(stage->gives.bytes));
    put(record, "field_bytes", weir_real(stage->gives.field_bytes));
    return record;
}

/* Takes over `value`. */
static void print_value(FILE *file, const char *before, weir_value *value)
{
    char *json = certain(weir_to_json(certain(value)));
    fprintf(file, "%s%s", before, json);
    free(json);
    weir_value_free(value);
}

/* A stage to a line, for those who edit it. */
static void print_times(FILE *file, const void *measured)
{
    const workload *workload = measured;
    print_value(file, "{\"weir_times\": ", weir_int(FORMAT_VERSION));
    print_value(file, ",\n \"cpu\": ", weir_text(workload->devices[ON_CPU]));
    print_value(file, ",\n \"gpu\": ", weir_text(workload->devices[ON_GPU]));
    print_value(file, ",\n \"bus_bytes_a_second\": ", weir_real(workload->bus_bandwidth));
    for (size_t i = 0; i < workload->count; i++)
        print_value(file, i ? ",\n  " : ",\n \"stages\": [\n  ",
                    describe_stage(&workload->stages[i]));
    fputs("\n ]}\n", file);
}

weir_status times_save(const workload *workload, const char *path, weir_error *error)
{
    return save_whole(path, print_times, workload, error);
}
