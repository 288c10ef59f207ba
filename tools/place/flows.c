/* The items and bytes that each stage gives, from what a run showed. */
#include <sys/stat.h>

#include "rig.h"

static flow for_each_input(flow flow, const trial *trial)
{
    return (struct flow){flow.items / trial->inputs, flow.bytes / trial->inputs,
                         flow.field_bytes / trial->inputs};
}

/* Of the files that a video came from; 0 if it is not known. */
static double video_size(const rig *rig, const stage *source, const trial *trial)
{
    const char *own = text_at(source->outline, "paths.path");
    size_t count = own && !rig->options.sample_count ? 1 : rig->options.sample_count;
    const char *const *paths = rig->options.sample_count ? rig->options.samples : &own;
    double bytes = 0;
    for (size_t i = 0; i < count; i++) {
        struct stat file;
        if (trial->cut_short || stat(paths[i], &file) != 0 || !S_ISREG(file.st_mode))
            return 0;
        bytes += (double)file.st_size;
    }
    return bytes;
}

/* `video` decodes before the engine sees an item, so only the files tell what it took in. */
static void take_source(const rig *rig, stage *source, const reading *reading, const trial *trial)
{
    flow loaded = for_each_input(reading->loaded, trial);
    source->loaded_bytes = loaded.bytes + loaded.field_bytes;
    if (reading->gives.items == 0)
        source->gives = loaded;
    if (!is_word(source->op, "video"))
        return;
    double size = video_size(rig, source, trial);
    if (size > 0)
        source->loaded_bytes = size / trial->inputs;
    else
        note("[%s] was not read to the end of a file, so its inputs count as raw frames",
             source->name);
}

static bool encodes_unseen(const stage *stage, const reading *reading)
{
    return stage->sink && stage->takes_payload && reading->gives.items == 0;
}

/* Sinks that encode on their own, as for a video, share what the others do not account for. */
static void share_written(workload *workload, const trial *trial)
{
    double rest = trial->bytes_written / trial->inputs, taken = 0;
    for (size_t i = 0; i < workload->count; i++) {
        const stage *stage = &workload->stages[i];
        if (encodes_unseen(stage, &trial->stages[i]))
            taken += stage->gives.bytes;
        else if (stage->sink)
            rest -= stage->gives.bytes + stage->gives.field_bytes;
    }
    for (size_t i = 0; i < workload->count && taken > 0 && rest > 0; i++) {
        flow *gives = &workload->stages[i].gives;
        if (encodes_unseen(&workload->stages[i], &trial->stages[i]))
            *gives = (flow){gives->items, gives->bytes * rest / taken, 0};
    }
}

void take_flows(const rig *rig, workload *workload, const trial *trial)
{
    for (size_t i = 0; i < workload->count; i++) {
        stage *stage = &workload->stages[i];
        stage->gives = for_each_input(trial->stages[i].gives, trial);
        if (is_source(stage)) {
            take_source(rig, stage, &trial->stages[i], trial);
        } else if (stage->sink && stage->gives.items > 0) {
            stage->gives.field_bytes = 0;
        } else if (stage->sink) { /* the engine encodes nothing for it */
            stage->gives = workload->stages[stage->from[0]].gives;
            stage->gives.bytes *= stage->takes_payload;
        }
    }
    share_written(workload, trial);
}
