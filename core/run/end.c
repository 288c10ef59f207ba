/* Stopping a run, waiting for it, and freeing it. */
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "run/cluster/cluster.h"
#include "run/journal/journal.h"

void weir_run_stop(weir_run *run)
{
    if (run->rank) {
        cluster_pass_on_stop(run);
        return;
    }
    pthread_mutex_lock(&run->lock);
    bool first = !run->interrupted;
    run->interrupted = true;
    run->stopping = true;
    /* An item that is yet to be loaded is still where it was. Any other would be lost. */
    for (feed *feed = run->feeds; feed < run->feeds + run->feed_count; feed++) {
        feed->ended = true;
        if (operator_of(feed->stage)->source.load)
            queue_clear_unloaded(&feed->queue);
    }
    pthread_cond_broadcast(&run->work);
    pthread_cond_broadcast(&run->room);
    pthread_cond_broadcast(&run->news);
    pthread_mutex_unlock(&run->lock);
    eventfd_write(run->stop_event, 1);
    for (const feed *feed = run->feeds; first && feed < run->feeds + run->feed_count; feed++)
        if (operator_of(feed->stage)->source.interrupt)
            operator_of(feed->stage)->source.interrupt(feed->stage);
}

void run_abort(weir_run *run, const weir_error *error)
{
    pthread_mutex_lock(&run->lock);
    if (!run->aborted)
        run->error = *error;
    run->aborted = true;
    run->abandoned = true;
    pthread_mutex_unlock(&run->lock);
    weir_run_stop(run);
}

void run_wind_down(weir_run *run, const weir_error *error)
{
    pthread_mutex_lock(&run->lock);
    if (!run->aborted)
        run->error = *error;
    run->doomed = true;
    pthread_mutex_unlock(&run->lock);
    weir_run_stop(run);
}

void run_thread_ended(weir_run *run)
{
    pthread_mutex_lock(&run->lock);
    if (--run->running == 0) {
        run->aborted = run->aborted || run->doomed;
        weir_error error;
        if (trace_close(run, &error) != WEIR_OK && !run->aborted) {
            run->error = error;
            run->aborted = true;
        }
        pthread_cond_broadcast(&run->news);
    }
    pthread_mutex_unlock(&run->lock);
}

weir_status weir_run_wait(weir_run *run, double timeout, weir_error *error)
{
    double deadline = deadline_after(timeout);
    pthread_mutex_lock(&run->lock);
    while (run->running && condition_wait(&run->news, &run->lock, deadline))
        continue;
    weir_status status = WEIR_OK;
    uint64_t failed = run->totals.progress.failed;
    if (run->running) {
        status = WEIR_TIMEOUT;
    } else if (run->aborted) {
        *error = run->error;
        status = error->status;
    } else if (failed) {
        status = weir_fail(error, WEIR_FAILED, "%llu input%s failed", (unsigned long long)failed,
                           failed == 1 ? "" : "s");
    }
    pthread_mutex_unlock(&run->lock);
    return status;
}

void weir_run_free(weir_run *run)
{
    if (!run)
        return;
    pthread_mutex_lock(&run->lock);
    run->abandoned = true;
    pthread_mutex_unlock(&run->lock);
    if (run->thread_count)
        weir_run_stop(run);
    for (size_t i = 0; i < run->thread_count; i++)
        pthread_join(run->threads[i], NULL);
    cluster_detach(run);
    weir_error ignored;
    trace_close(run, &ignored); /* still open only if no thread ever started */

    routes_free(run);
    constants_forget(run, NULL);
    for (size_t i = 0; i < run->feed_count; i++) {
        queue_clear(&run->feeds[i].queue);
        pthread_mutex_destroy(&run->feeds[i].order);
    }
    for (size_t i = 0; run->posts && i < run->graph->stage_count; i++) {
        queue_clear(&run->posts[i].outbox);
        queue_clear(&run->posts[i].inbox);
    }
    graph_free(run->graph);
    journal_close(run);
    if (run->stop_event >= 0)
        close(run->stop_event);

    pthread_cond_destroy(&run->routing.news);
    pthread_cond_destroy(&run->news);
    pthread_cond_destroy(&run->room);
    pthread_cond_destroy(&run->permit);
    pthread_cond_destroy(&run->work);
    pthread_mutex_destroy(&run->constants_lock);
    pthread_mutex_destroy(&run->lock);
    while (run->totals.reason_count)
        free(run->totals.reasons[--run->totals.reason_count]);
    free(run->totals.reasons);
    free(run->totals.codecs);
    free(run->threads);
    free(run->posts);
    free(run->feeds);
    free(run);
}
