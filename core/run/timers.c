/* The markers that the engine itself puts into the stream, when their time has come. */
#include <math.h>

#include "base/clock.h"
#include "base/memory.h"
#include "run/run.h"

void weir_stage_wake_at(const weir_stage *stage, double time)
{
    weir_run *run = stage->graph->run;
    pthread_mutex_lock(&run->lock);
    if (time < run->wake_time) {
        run->wake_time = time;
        pthread_cond_signal(&run->work);
    }
    pthread_mutex_unlock(&run->lock);
}

/* A tick goes ahead of what waits in the feeds, and so must not be later than any of it. */
static bool tick_is_due(weir_run *run, weir_marker *marker, double *deadline)
{
    if (isinf(run->wake_time))
        return false;
    double wall = wall_time(), reached = wall;
    for (const feed *feed = run->feeds; feed < run->feeds + run->feed_count; feed++) {
        const parcel *first = feed->queue.first;
        if (first)
            reached = MIN(reached, first->item ? first->item->arrival : -INFINITY);
    }
    if (wall < run->wake_time)
        *deadline = MIN(*deadline, deadline_after(run->wake_time - wall));
    if (reached < run->wake_time)
        return false;
    run->wake_time = INFINITY;
    *marker = (weir_marker){sizeof *marker, WEIR_TICK, .time = reached};
    return true;
}

static bool checkpoint_is_due(weir_run *run, weir_marker *marker, double *deadline)
{
    if (!run->journal || !run->unsaved)
        return false;
    if (now() < run->next_checkpoint) {
        *deadline = MIN(*deadline, run->next_checkpoint);
        return false;
    }
    run->next_checkpoint = now() + keys_find(&run->graph->settings, "checkpoint")->real;
    *marker = (weir_marker){sizeof *marker, WEIR_CHECKPOINT, .number = run->next_number};
    return true;
}

bool timer_marker(weir_run *run, weir_marker *marker, double *deadline)
{
    return tick_is_due(run, marker, deadline) || checkpoint_is_due(run, marker, deadline);
}
