/* What an operator can ask of a running stage. */
#include "run/run.h"

const weir_request *weir_stage_request(const weir_stage *stage)
{
    return stage->graph->run ? &stage->graph->run->request : NULL;
}

bool weir_stage_stopping(const weir_stage *stage)
{
    return stage->graph->run->stopping;
}

int weir_stage_stop_descriptor(const weir_stage *stage)
{
    return stage->graph->run->stop_event;
}

void weir_stage_set_backlog(const weir_stage *stage, uint64_t count)
{
    weir_run *run = stage->graph->run;
    pthread_mutex_lock(&run->lock);
    for (feed *feed = run->feeds; feed < run->feeds + run->feed_count; feed++)
        if (feed->stage == stage)
            feed->backlog = count;
    pthread_mutex_unlock(&run->lock);
}

bool weir_stage_is_input(const weir_stage *stage, const char *path)
{
    const weir_run *run = stage->graph->run;
    for (const feed *feed = run->feeds; !run->rank && feed < run->feeds + run->feed_count; feed++) {
        const weir_source *source = &operator_of(feed->stage)->source;
        if (source->owns && source->owns(feed->stage, path))
            return true;
    }
    return false;
}

void weir_stage_announce(const weir_stage *stage, const weir_item *item, const char *path)
{
    const weir_run_options *options = &stage->graph->run->options;
    if (options->on_output)
        options->on_output(options->user, weir_item_path(item), path);
}
