/* What an operator can ask of a running stage. */
#include <string.h>

#include "base/memory.h"
#include "run/run.h"

void *weir_stage_shared(weir_stage *stage, const char *name, void *(*create)(void),
                        void (*destroy)(void *object))
{
    graph *graph = stage->graph;
    for (size_t i = 0; i < graph->shared_count; i++)
        if (strcmp(graph->shared[i].name, name) == 0)
            return graph->shared[i].object;
    void *object = create();
    shared_object *added = object ? APPEND(graph->shared, graph->shared_count) : NULL;
    if (added)
        *added = (shared_object){name, object, destroy};
    else if (object)
        destroy(object);
    return added ? object : NULL;
}

const weir_request *weir_stage_request(const weir_stage *stage)
{
    return &stage->graph->run->request;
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
