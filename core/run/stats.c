/* What a run counts and measures. */
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/value.h"
#include "host/engine.h"
#include "run/cluster/cluster.h"

/* Fused stages cannot be timed apart, so they share the time evenly. */
static void share_seconds(weir_run *run, const step *step, const device *device, double seconds)
{
    for (size_t i = 0; i < step->stage_count; i++) {
        post *post = &run->posts[step->stages[i]->index];
        post->seconds += seconds / (double)step->stage_count;
        post->device_seconds += device ? seconds / (double)step->stage_count : 0;
        post->fused = i > 0;
        if (device)
            post->device = device;
    }
}

void tally_seconds(weir_run *run, const step *step, double seconds)
{
    pthread_mutex_lock(&run->lock);
    share_seconds(run, step, NULL, seconds);
    pthread_mutex_unlock(&run->lock);
}

void tally_device_seconds(weir_run *run, const step *step, const device *device, double seconds)
{
    pthread_mutex_lock(&run->lock);
    if (step)
        share_seconds(run, step, device, seconds);
    *(step ? &run->totals.kernel_seconds : &run->totals.transfer_seconds) += seconds;
    pthread_mutex_unlock(&run->lock);
}

void tally_startup(weir_run *run)
{
    pthread_mutex_lock(&run->lock);
    run->totals.startup_seconds = now() - run->totals.started;
    pthread_mutex_unlock(&run->lock);
}

void tally_codec(weir_run *run, const weir_codec *codec, step_kind kind)
{
    totals *totals = &run->totals;
    pthread_mutex_lock(&run->lock);
    size_t i = 0;
    while (i < totals->codec_count && totals->codecs[i].name != codec->name)
        i++;
    if (i < totals->codec_count || APPEND(totals->codecs, totals->codec_count)) {
        totals->codecs[i].name = codec->name;
        *(kind == STEP_DECODE ? &totals->codecs[i].decodes : &totals->codecs[i].encodes) += 1;
    }
    pthread_mutex_unlock(&run->lock);
}

void weir_stage_tally(const weir_stage *stage, weir_tally what)
{
    weir_run *run = stage->graph->run;
    pthread_mutex_lock(&run->lock);
    run->totals.progress.passed_over += what == WEIR_TALLY_PASSED_OVER;
    run->totals.progress.replaced += what == WEIR_TALLY_REPLACED;
    run->totals.progress.late += what == WEIR_TALLY_LATE;
    pthread_mutex_unlock(&run->lock);
}

static double elapsed(const weir_run *run)
{
    return (run->workers ? now() : run->totals.finished) - run->totals.started;
}

static uint64_t backlog(const weir_run *run)
{
    const weir_progress *so_far = &run->totals.progress;
    uint64_t finished = so_far->done + so_far->failed + so_far->filtered + so_far->skipped;
    uint64_t waiting = 0;
    for (const feed *feed = run->feeds; feed < run->feeds + run->feed_count; feed++)
        waiting = MAX(waiting, feed->queue.count + feed->backlog);
    return MAX(waiting + run->inputs_alive, so_far->expected - MIN(finished, so_far->expected));
}

void weir_run_progress(weir_run *run, weir_progress *progress)
{
    pthread_mutex_lock(&run->lock);
    weir_progress current = run->totals.progress;
    current.seconds = elapsed(run);
    current.backlog = backlog(run);
    current.failed_devices += (uint64_t)__builtin_popcount(run->totals.failed_devices);
    pthread_mutex_unlock(&run->lock);
    current.size = progress->size;
    copy_versioned(progress, progress->size, &current, sizeof current);
}

static bool set_count(weir_value *record, const char *name, uint64_t count)
{
    return weir_record_set(record, name, weir_int((int64_t)count));
}

static bool set_seconds(weir_value *record, const char *name, double seconds)
{
    return weir_record_set(record, name, weir_real((double)(int64_t)(seconds * 1e9) / 1e9));
}

static weir_value *describe_items(const weir_progress *progress)
{
    weir_value *items = weir_record();
    return value_unless_failed(items, set_count(items, "done", progress->done) &&
                                          set_count(items, "failed", progress->failed) &&
                                          set_count(items, "skipped", progress->skipped) &&
                                          set_count(items, "filtered", progress->filtered) &&
                                          set_count(items, "passed_over", progress->passed_over) &&
                                          set_count(items, "replaced", progress->replaced) &&
                                          set_count(items, "dropped", progress->dropped) &&
                                          set_count(items, "late", progress->late) &&
                                          set_count(items, "redone", progress->redone));
}

static weir_value *describe_devices(const weir_run *run)
{
    weir_value *list = weir_list();
    bool built = true;
    for (size_t i = 0; i < MAX_DEVICES && built; i++) {
        if (!((run->totals.devices | run->totals.failed_devices) >> i & 1))
            continue;
        weir_value *device = weir_record();
        built =
            weir_record_set(device, "name", weir_text(run->engine->devices.devices[i].info.name)) &&
            set_count(device, "index", i) &&
            (!run->options.cluster || set_count(device, "rank", run->rank)) &&
            set_count(device, "items", run->totals.device_items[i]) &&
            weir_record_set(device, "failed", weir_bool(run->totals.failed_devices >> i & 1));
        built = weir_list_add(list, value_unless_failed(device, built));
    }
    return value_unless_failed(list, built);
}

static weir_value *describe_stages(const weir_run *run)
{
    weir_value *list = weir_list();
    bool built = true;
    for (size_t i = 0; i < run->graph->stage_count && built; i++) {
        const post *post = &run->posts[i];
        weir_value *stage = weir_record();
        built = weir_record_set(stage, "name", weir_text(stage_label(run->graph->stages[i]))) &&
                weir_record_set(stage, "device",
                                weir_text(post->device ? post->device->info.name : "host")) &&
                set_seconds(stage, "seconds", post->seconds) &&
                set_seconds(stage, "device_seconds", post->device_seconds) &&
                weir_record_set(stage, "fused", weir_bool(post->fused));
        built = weir_list_add(list, value_unless_failed(stage, built));
    }
    return value_unless_failed(list, built);
}

static weir_value *list_reasons(const totals *totals)
{
    weir_value *list = weir_list();
    bool built = true;
    for (size_t i = 0; i < totals->reason_count && built; i++)
        built = weir_list_add(list, weir_text(totals->reasons[i]));
    return value_unless_failed(list, built);
}

static weir_value *describe_codec(const totals *totals, const char *name)
{
    const codec_tally *tally = &(codec_tally){0};
    for (size_t i = 0; i < totals->codec_count; i++)
        if (strcmp(totals->codecs[i].name, name) == 0)
            tally = &totals->codecs[i];
    weir_value *codec = weir_record();
    return value_unless_failed(codec, set_count(codec, "device_decodes", tally->decodes) &&
                                          set_count(codec, "device_encodes", tally->encodes));
}

weir_value *weir_run_stats(weir_run *run)
{
    const totals *totals = &run->totals;
    weir_value *stats = weir_record();
    pthread_mutex_lock(&run->lock);
    bool built = weir_record_set(stats, "items", describe_items(&totals->progress)) &&
                 set_seconds(stats, "seconds", elapsed(run)) &&
                 set_seconds(stats, "startup_seconds", totals->startup_seconds) &&
                 set_count(stats, "batches", totals->batches) &&
                 set_count(stats, "kernel_launches", totals->launches) &&
                 set_seconds(stats, "kernel_seconds", totals->kernel_seconds) &&
                 set_seconds(stats, "transfer_seconds", totals->transfer_seconds) &&
                 set_count(stats, "bytes_to_device", totals->bytes_to_device) &&
                 set_count(stats, "bytes_from_device", totals->bytes_from_device) &&
                 set_count(stats, "bytes_between_devices", totals->bytes_between_devices) &&
                 weir_record_set(stats, "devices", describe_devices(run)) &&
                 weir_record_set(stats, "stages", describe_stages(run)) &&
                 weir_record_set(stats, "replans", list_reasons(totals));
    const catalog *catalog = &run->engine->catalog;
    for (const offer *at = catalog->offers; at < catalog->offers + catalog->offer_count; at++)
        if (built && at->kind == OFFER_CODEC && !weir_record_get(stats, at->name))
            built = weir_record_set(stats, at->name, describe_codec(totals, at->name));
    stats = cluster_figures(run, value_unless_failed(stats, built));
    pthread_mutex_unlock(&run->lock);
    return stats;
}
