/* One set of statistics from those of all the ranks. */
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/value.h"
#include "host/engine.h"
#include "run/cluster/inside.h"

static uint64_t count_at(const weir_value *report, const char *path)
{
    return (uint64_t)weir_as_int(weir_value_at(report, path));
}

void count_reports(weir_run *run)
{
    const weir_cluster *cluster = cluster_of(run);
    weir_progress *progress = &run->totals.progress;
    for (uint32_t rank = 1; rank < cluster->seat.ranks; rank++) {
        const weir_value *report = cluster->members[rank].report;
        const weir_value *devices = weir_record_get(report, "devices");
        progress->passed_over += count_at(report, "items.passed_over");
        progress->replaced += count_at(report, "items.replaced");
        progress->late += count_at(report, "items.late");
        for (size_t i = 0; i < weir_count_of(devices); i++)
            progress->failed_devices +=
                weir_as_bool(weir_record_get(weir_list_get(devices, i), "failed"));
    }
    run->has_reports = true;
}

static weir_value *concatenate(const weir_value *first, const weir_value *second)
{
    weir_value *both = weir_list();
    bool built = both;
    for (size_t i = 0, split = weir_count_of(first); i < split + weir_count_of(second); i++)
        built &=
            weir_list_add(both, weir_value_share(i < split ? weir_list_get(first, i)
                                                           : weir_list_get(second, i - split)));
    return value_unless_failed(both, built);
}

/* Member by member. A stage is on the host wherever it did not run. */
static weir_value *add_up(const weir_value *own, const weir_value *other)
{
    weir_value_type type = weir_type_of(own);
    if (type == WEIR_VALUE_INT)
        return weir_int(weir_as_int(own) + weir_as_int(other));
    if (type == WEIR_VALUE_REAL)
        return weir_real(weir_as_real(own) + weir_as_real(other));
    if (type == WEIR_VALUE_BOOL)
        return weir_bool(weir_as_bool(own) || weir_as_bool(other));
    if (type != WEIR_VALUE_LIST && type != WEIR_VALUE_RECORD)
        return weir_value_share(
            other && type == WEIR_VALUE_TEXT && strcmp(weir_as_text(own), "host") == 0 ? other
                                                                                       : own);
    weir_value *sum = type == WEIR_VALUE_LIST ? weir_list() : weir_record();
    bool built = sum;
    for (size_t i = 0; type == WEIR_VALUE_LIST && i < weir_count_of(own); i++)
        built &= weir_list_add(sum, add_up(weir_list_get(own, i), weir_list_get(other, i)));
    for (const char *name = NULL; (name = weir_record_next(own, name));)
        built &= weir_record_set(sum, name,
                                 add_up(weir_record_get(own, name), weir_record_get(other, name)));
    return value_unless_failed(sum, built);
}

static weir_value *fold_in(const weir_value *own, const weir_value *report)
{
    weir_value *sum = weir_record();
    bool built = sum;
    for (const char *name = NULL; (name = weir_record_next(own, name));) {
        const weir_value *first = weir_record_get(own, name),
                         *second = weir_record_get(report, name);
        bool is_rank_0s = list_find("items,seconds,startup_seconds,batches", ',', name) >= 0;
        bool is_listed = list_find("devices,replans,ranks", ',', name) >= 0;
        built &= weir_record_set(sum, name,
                                 is_rank_0s  ? weir_value_share(first)
                                 : is_listed ? concatenate(first, second)
                                             : add_up(first, second));
    }
    return value_unless_failed(sum, built);
}

static weir_value *describe_rank(const weir_run *run)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    weir_value *rank = weir_record(), *list = weir_list();
    bool built =
        weir_record_set(rank, "rank", weir_int(run->rank)) &&
        weir_record_set(rank, "host", weir_text(host)) &&
        weir_record_set(rank, "cores", weir_int((int64_t)engine_cores(run->engine))) &&
        weir_record_set(rank, "cpu_seconds", weir_real(cpu_time() - run->totals.cpu_before)) &&
        weir_record_set(rank, "bytes_sent", weir_int((int64_t)run->totals.bytes_to_ranks));
    return value_unless_failed(list, weir_list_add(list, value_unless_failed(rank, built)));
}

weir_value *cluster_figures(const weir_run *run, weir_value *own)
{
    const weir_cluster *cluster = cluster_of(run);
    if (!cluster || !own)
        return own;
    own = value_unless_failed(own, weir_record_set(own, "ranks", describe_rank(run)));
    for (uint32_t rank = 1; run->has_reports && own && rank < cluster->seat.ranks; rank++) {
        weir_value *sum = fold_in(own, cluster->members[rank].report);
        weir_value_free(own);
        own = sum;
    }
    return own;
}
