/* Queues and their commands, which may be late, fail, or bring back a wrong bit. */
#include <stdlib.h>

#include "faulty.h"

struct weir_event {
    const weir_driver *driver;
    weir_event *inner;
    double start, end; /* of its delay, in seconds since it was enqueued */
};

typedef struct download {
    struct download *next;
    uint8_t *bytes;
    size_t size;
} download;

weir_status faulty_create_queue(weir_context *context, bool timed, weir_queue **created,
                                weir_error *error)
{
    weir_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return weir_no_memory(error);
    queue->context = context;
    weir_status status = faulty_check(context, error);
    if (status == WEIR_OK)
        status = context->driver->create_queue(context->inner, timed, &queue->inner, error);
    if (status == WEIR_OK)
        *created = queue;
    else
        free(queue);
    return status;
}

void faulty_release_queue(weir_queue *queue)
{
    queue->context->driver->release_queue(queue->inner);
    free(queue);
}

/* Books the delay of a command that the wrapped driver has taken, and wraps its event, if any. */
static weir_status enqueued(weir_queue *queue, double delay, weir_event *inner, weir_event **event,
                            weir_error *error)
{
    const weir_driver *driver = queue->context->driver;
    double now = faulty_now(), start = faulty_occupy(queue, delay);
    if (!inner)
        return WEIR_OK;
    if (!(*event = malloc(sizeof **event))) {
        driver->release_event(inner);
        return weir_no_memory(error);
    }
    **event = (weir_event){driver, inner, start - now, queue->busy_until - now};
    return WEIR_OK;
}

weir_status faulty_upload(weir_queue *queue, weir_memory *to, size_t offset, const void *from,
                          size_t bytes, weir_event **event, weir_error *error)
{
    const weir_context *context = queue->context;
    weir_event *inner = NULL;
    weir_status status = faulty_check(context, error);
    if (status == WEIR_OK)
        status = context->driver->upload(queue->inner, to->inner, offset, from, bytes,
                                         event ? &inner : NULL, error);
    double delay = context->settings->megabyte_delay * 1e-6 * (double)bytes;
    return status == WEIR_OK ? enqueued(queue, delay, inner, event, error) : status;
}

weir_status faulty_download(weir_queue *queue, void *to, weir_memory *from, size_t offset,
                            size_t bytes, weir_event **event, weir_error *error)
{
    download *noted = malloc(sizeof *noted);
    if (!noted)
        return weir_no_memory(error);
    weir_event *inner = NULL;
    weir_status status = faulty_check(queue->context, error);
    if (status == WEIR_OK)
        status = queue->context->driver->download(queue->inner, to, from->inner, offset, bytes,
                                                  event ? &inner : NULL, error);
    if (status != WEIR_OK) {
        free(noted);
        return status;
    }
    *noted = (download){queue->downloads, to, bytes};
    queue->downloads = noted;
    return enqueued(queue, 0, inner, event, error);
}

weir_status faulty_launch(weir_queue *queue, weir_program *program, const char *kernel,
                          const weir_grid *grid, const weir_arg *args, size_t count,
                          weir_event **event, weir_error *error)
{
    weir_context *context = queue->context;
    weir_arg *unwrapped = calloc(count + 1, sizeof *unwrapped);
    if (!unwrapped)
        return weir_no_memory(error);
    for (size_t i = 0; i < count; i++) {
        unwrapped[i] = args[i];
        if (args[i].kind == WEIR_ARG_MEMORY && args[i].value)
            unwrapped[i].value = ((const weir_memory *)args[i].value)->inner;
    }
    bool is_slow = (double)atomic_fetch_add(&context->launches, 1) >= context->settings->slow_after;
    weir_event *inner = NULL;
    weir_status status = faulty_check(context, error);
    if (status == WEIR_OK)
        status = context->driver->launch(queue->inner, program->inner, kernel, grid, unwrapped,
                                         count, event ? &inner : NULL, error);
    free(unwrapped);
    if (status != WEIR_OK)
        return status;
    faulty_log_launch(program, kernel);
    return enqueued(queue, is_slow ? context->settings->launch_delay : 0, inner, event, error);
}

/* Even a lost device waits for its commands, since the engine will free what they use. What a
 * failed finish brought back is spoilt too, to catch whoever trusts it. */
weir_status faulty_finish(weir_queue *queue, weir_error *error)
{
    weir_context *context = queue->context;
    weir_status status = context->driver->finish(queue->inner, error);
    faulty_sleep_until(queue->busy_until);
    if ((double)(atomic_fetch_add(&context->finishes, 1) + 1) == context->settings->failing_finish)
        status = weir_fail(error, WEIR_FATAL, "a command failed");
    if (status == WEIR_OK)
        status = faulty_check(context, error);
    bool spoils =
        status != WEIR_OK || (double)context->launches >= context->settings->corrupt_after;
    while (queue->downloads) {
        download *first = queue->downloads;
        queue->downloads = first->next;
        if (spoils && first->size)
            first->bytes[0] ^= 0x10;
        free(first);
    }
    return status;
}

bool faulty_time_event(weir_event *event, double *start, double *end)
{
    if (!event->driver->time_event(event->inner, start, end))
        return false;
    if (event->end > *end && event->end > event->start) {
        *start = event->start;
        *end = event->end;
    }
    return true;
}

void faulty_release_event(weir_event *event)
{
    event->driver->release_event(event->inner);
    free(event);
}
