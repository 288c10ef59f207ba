/* Timing commands. CUDA tells only how far apart two marks in a stream are, so a command lies
 * between two of them. The first since a finish met an idle stream, and so began as it was
 * enqueued: that ties the card's clock to the host's. */
#include <stdlib.h>

#include "../common/doze.h"
#include "cuda.h"

struct weir_event {
    bool timed;
    double start, end;
};

/* A queue uses these again and again. */
typedef struct stopwatch {
    cu_event before, after;
    double enqueued;
    weir_event *event; /* the engine's */
} stopwatch;

static weir_status add_stopwatch(weir_queue *queue, weir_error *error)
{
    stopwatch *all = reallocarray(queue->stopwatches, queue->stopwatch_count + 1, sizeof *all);
    if (!all)
        return weir_no_memory(error);
    queue->stopwatches = all;
    stopwatch *added = &all[queue->stopwatch_count];
    weir_status status = CUDA_CHECKED(queue->context, error, cuEventCreate, &added->before, 0);
    if (status != WEIR_OK)
        return status;
    status = CUDA_CHECKED(queue->context, error, cuEventCreate, &added->after, 0);
    if (status == WEIR_OK)
        queue->stopwatch_count++;
    else
        CUDA_CALL(queue->context, cuEventDestroy, added->before);
    return status;
}

weir_status cuda_begin_command(weir_queue *queue, weir_event **event, weir_error *error)
{
    if (!event)
        return WEIR_OK;
    if (queue->running == queue->stopwatch_count && add_stopwatch(queue, error) != WEIR_OK)
        return WEIR_FATAL;
    stopwatch *watch = &queue->stopwatches[queue->running];
    watch->enqueued = 1e-9 * (double)doze_clock();
    return CUDA_CHECKED(queue->context, error, cuEventRecord, watch->before, queue->stream);
}

weir_status cuda_end_command(weir_queue *queue, weir_status status, weir_event **event,
                             weir_error *error)
{
    if (!event || status != WEIR_OK)
        return status;
    stopwatch *watch = &queue->stopwatches[queue->running];
    if (CUDA_CHECKED(queue->context, error, cuEventRecord, watch->after, queue->stream) != WEIR_OK)
        return WEIR_FATAL;
    if (!(*event = watch->event = calloc(1, sizeof **event)))
        return weir_no_memory(error);
    queue->running++;
    return WEIR_OK;
}

static bool measure(const weir_context *context, cu_event from, cu_event to, double *seconds)
{
    float milliseconds = 0;
    cu_result code = CUDA_CALL(context, cuEventElapsedTime, &milliseconds, from, to);
    *seconds = 1e-3 * milliseconds;
    return code == CU_SUCCESS;
}

void cuda_read_stopwatches(weir_queue *queue)
{
    for (size_t i = 0; i < queue->running; i++) {
        const stopwatch *first = queue->stopwatches, *watch = first + i;
        weir_event *event = watch->event;
        double later = 0, length = 0;
        event->timed = measure(queue->context, first->before, watch->before, &later) &&
                       measure(queue->context, watch->before, watch->after, &length);
        double waited = first->enqueued + later - watch->enqueued;
        event->start = waited > 0 ? waited : 0;
        event->end = event->start + length;
    }
    queue->running = 0;
}

void cuda_release_stopwatches(weir_queue *queue)
{
    for (size_t i = 0; i < queue->stopwatch_count; i++) {
        CUDA_CALL(queue->context, cuEventDestroy, queue->stopwatches[i].before);
        CUDA_CALL(queue->context, cuEventDestroy, queue->stopwatches[i].after);
    }
    free(queue->stopwatches);
}

bool cuda_time_event(weir_event *event, double *start, double *end)
{
    *start = event->start;
    *end = event->end;
    return event->timed;
}

void cuda_release_event(weir_event *event)
{
    free(event);
}
