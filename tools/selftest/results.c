/* Running a case's pipeline, and describing what it pulls and what it writes. */
#include <pthread.h>
#include <string.h>
#include <zlib.h>

#include "../common/files.h"
#include "selftest.h"

enum {
    MOST_VALUES = 512 /* of an item that has them listed, for comparing with a tolerance */
};

typedef struct gathering {
    pthread_mutex_t lock;
    char folder[PATH_MAX];
    weir_value *items, *files;
    weir_error failure; /* the first, if any */
} gathering;

static weir_value *checksum_text(uLong checksum)
{
    char text[16];
    snprintf(text, sizeof text, "%08x", (unsigned)checksum);
    return weir_text(text);
}

static weir_value *unless_failed(weir_value *value, bool built)
{
    if (!built)
        weir_value_free(value);
    return built ? value : NULL;
}

static weir_value *describe_sides(const weir_shape *shape)
{
    const uint64_t image[] = {shape->height, shape->width, shape->channels};
    const uint64_t *sides = shape->payload == WEIR_IMAGE ? image : shape->dimensions;
    weir_value *list = weir_list();
    bool built = true;
    for (size_t i = 0; i < (shape->payload == WEIR_IMAGE ? 3 : shape->rank) && built; i++)
        built = weir_list_add(list, weir_int((int64_t)sides[i]));
    return unless_failed(list, built);
}

static weir_value *describe_value(const void *data, weir_sample sample, size_t index)
{
    return sample == WEIR_U8    ? weir_int(((const uint8_t *)data)[index])
           : sample == WEIR_U16 ? weir_int(((const uint16_t *)data)[index])
           : sample == WEIR_F32 ? weir_real(((const float *)data)[index])
                                : weir_real(((const double *)data)[index]);
}

static weir_value *describe_values(const void *data, weir_sample sample, size_t count)
{
    weir_value *list = weir_list();
    bool built = true;
    for (size_t i = 0; i < count && built; i++)
        built = weir_list_add(list, describe_value(data, sample, i));
    return unless_failed(list, built);
}

static weir_value *describe_item(const weir_item *item)
{
    const weir_shape *shape = weir_item_shape(item);
    const void *data = weir_item_data(item);
    const weir_value *fields = weir_item_fields(item);
    size_t size = data ? weir_shape_size(shape) : 0;
    weir_value *record = weir_record();
    bool built = weir_record_set(record, "key", weir_text(weir_item_key(item))) &&
                 weir_record_set(record, "crc32", checksum_text(crc32_z(0, data, size))) &&
                 (!fields || weir_record_set(record, "fields", weir_value_share(fields)));
    if (built && data && (shape->payload & (WEIR_IMAGE | WEIR_TENSOR))) {
        size_t count = size / weir_sample_size(shape->sample);
        built = weir_record_set(record, "sides", describe_sides(shape)) &&
                (count > MOST_VALUES || (shape->sample > WEIR_F32 && shape->sample != WEIR_F64) ||
                 weir_record_set(record, "values", describe_values(data, shape->sample, count)));
    }
    return unless_failed(record, built);
}

/* NULL if it cannot be read. */
static weir_value *file_checksum(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    uLong checksum = 0;
    unsigned char piece[4096];
    for (size_t size; (size = fread(piece, 1, sizeof piece, file));)
        checksum = crc32_z(checksum, piece, size);
    fclose(file);
    return checksum_text(checksum);
}

static void note_output(void *user, const char *input, const char *output)
{
    gathering *all = user;
    const char *slash = strrchr(output, '/');
    pthread_mutex_lock(&all->lock);
    if (!weir_record_set(all->files, slash ? slash + 1 : output, file_checksum(output)) &&
        !all->failure.status)
        weir_fail(&all->failure, WEIR_FATAL, "cannot read %s, the output of %s", output, input);
    pthread_mutex_unlock(&all->lock);
}

static void note_failure(void *user, const weir_marker *failure)
{
    gathering *all = user;
    pthread_mutex_lock(&all->lock);
    if (!all->failure.status)
        weir_fail(&all->failure, WEIR_FAILED, "%s: %s", failure->key, failure->cause);
    pthread_mutex_unlock(&all->lock);
}

/* Ends at once, with WEIR_INVALID, for a pipeline that only writes. Any other error is also the
 * run's. */
static bool pull_items(weir_run *run, weir_value *items)
{
    weir_error ignored;
    bool built = true;
    for (weir_status status = WEIR_OK;
         status == WEIR_OK || status == WEIR_FAILED || status == WEIR_DROPPED;) {
        weir_item *item = NULL;
        if ((status = weir_run_pull(run, NULL, &item, WEIR_FOREVER, &ignored)) == WEIR_OK) {
            built &= weir_list_add(items, describe_item(item));
            weir_item_free(item);
        }
    }
    return built;
}

static weir_status run_into(const weir_pipeline *pipeline, const weir_plan_options *plan,
                            gathering *all, weir_value *results, weir_error *error)
{
    weir_run_options options = {
        .size = sizeof options,
        .plan = plan,
        .output = all->folder,
        .user = all,
        .on_failure = note_failure,
        .on_output = note_output,
    };
    weir_run *run;
    weir_status status = weir_run_start(pipeline, &options, &run, error);
    if (status != WEIR_OK)
        return status;
    weir_run_end_input(run);
    bool built = pull_items(run, all->items);
    status = weir_run_wait(run, WEIR_FOREVER, error);
    built = built && weir_record_set(results, "items", weir_value_share(all->items)) &&
            weir_record_set(results, "files", weir_value_share(all->files)) &&
            weir_record_set(results, "stats", weir_run_stats(run));
    weir_run_free(run);
    if (all->failure.status && status != WEIR_FATAL)
        return (*error = all->failure).status;
    return status != WEIR_OK || built ? status : weir_no_memory(error);
}

weir_status gather_results(const weir_pipeline *pipeline, const weir_plan_options *plan,
                           weir_value **results, weir_error *error)
{
    gathering all = {.lock = PTHREAD_MUTEX_INITIALIZER};
    if (make_scratch(NULL, "weir-selftest", all.folder, error) != WEIR_OK)
        return error->status;
    all.items = weir_list();
    all.files = weir_record();
    *results = weir_record();
    weir_status status = run_into(pipeline, plan, &all, *results, error);
    weir_value_free(all.items);
    weir_value_free(all.files);
    remove_folder(all.folder);
    return status;
}
