/* Queues, transfers and events. */
#include <stdlib.h>

#include "../common/doze.h"
#include "opencl.h"

weir_status opencl_create_queue(weir_context *context, bool timed, weir_queue **created,
                                weir_error *error)
{
    weir_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return weir_no_memory(error);
    cl_int code;
    queue->context = context;
    queue->queue = clCreateCommandQueue(context->context, context->device,
                                        timed ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
    if (code == CL_SUCCESS)
        *created = queue;
    else
        free(queue);
    return opencl_check(code, "clCreateCommandQueue", error);
}

void opencl_release_queue(weir_queue *queue)
{
    clReleaseCommandQueue(queue->queue);
    free(queue->pending.events);
    free(queue);
}

bool event_list_add(event_list *list, cl_event event)
{
    if (list->count == list->capacity) {
        size_t capacity = 2 * list->capacity + 8;
        cl_event *events = reallocarray(list->events, capacity, sizeof(cl_event));
        if (!events)
            return false;
        list->events = events;
        list->capacity = capacity;
    }
    clRetainEvent(event);
    list->events[list->count++] = event;
    return true;
}

cl_int opencl_outcome(cl_event event)
{
    cl_int outcome = CL_COMPLETE;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof outcome, &outcome, NULL);
    return outcome;
}

/* An event adds half to the time that a command holds NVIDIA's driver, which takes one thread at a
 * time. That driver tells of a failure in clFinish, and so needs no event for it. */
cl_event *opencl_event_room(const weir_queue *queue, weir_event **event, cl_event *made)
{
    return event || !queue->context->is_nvidia ? made : NULL;
}

weir_status opencl_enqueued(weir_queue *queue, cl_int code, const char *call, cl_event made,
                            weir_event **event, weir_error *error)
{
    if (code != CL_SUCCESS)
        return opencl_check(code, call, error);
    bool added = made && event_list_add(&queue->pending, made);
    queue->ends_unseen = !added;
    if (!made)
        return WEIR_OK;
    if (event)
        *event = (weir_event *)made;
    else
        clReleaseEvent(made);
    return added ? WEIR_OK : weir_no_memory(error);
}

/* Given a buffer's own host memory, these two copy nothing on a device that shares it. The
 * specification allows that use, and it spares the bookkeeping of mapping. */
weir_status opencl_upload(weir_queue *queue, weir_memory *to, size_t offset, const void *from,
                          size_t bytes, weir_event **event, weir_error *error)
{
    cl_event made = NULL;
    cl_int code = clEnqueueWriteBuffer(queue->queue, to->buffer, CL_FALSE, offset, bytes, from, 0,
                                       NULL, opencl_event_room(queue, event, &made));
    return opencl_enqueued(queue, code, "clEnqueueWriteBuffer", made, event, error);
}

weir_status opencl_download(weir_queue *queue, void *to, weir_memory *from, size_t offset,
                            size_t bytes, weir_event **event, weir_error *error)
{
    cl_event made = NULL;
    cl_int code = clEnqueueReadBuffer(queue->queue, from->buffer, CL_FALSE, offset, bytes, to, 0,
                                      NULL, &made);
    return opencl_enqueued(queue, code, "clEnqueueReadBuffer", made, event, error);
}

static void doze_until_done(weir_queue *queue)
{
    cl_event marker;
    if (queue->ends_unseen &&
        clEnqueueMarkerWithWaitList(queue->queue, 0, NULL, &marker) == CL_SUCCESS) {
        event_list_add(&queue->pending, marker);
        clReleaseEvent(marker);
    }
    if (!queue->pending.count || clFlush(queue->queue) != CL_SUCCESS)
        return;
    cl_event last = queue->pending.events[queue->pending.count - 1];
    doze doze = doze_begin(queue->hurried);
    while (opencl_outcome(last) > CL_COMPLETE)
        doze_on(&doze);
}

void opencl_hurry(weir_queue *queue)
{
    queue->hurried = true;
}

/* clFinish need not tell of a command that failed; its event does. */
weir_status opencl_finish(weir_queue *queue, weir_error *error)
{
    if (queue->context->is_gpu)
        doze_until_done(queue);
    weir_status status = opencl_check(clFinish(queue->queue), "clFinish", error);
    for (size_t i = 0; i < queue->pending.count; i++) {
        cl_int outcome = opencl_outcome(queue->pending.events[i]);
        if (outcome < 0 && status == WEIR_OK)
            status = opencl_check(outcome, "a kernel or a transfer", error);
        clReleaseEvent(queue->pending.events[i]);
    }
    queue->pending.count = 0;
    queue->ends_unseen = queue->hurried = false;
    return status;
}

static bool moment(weir_event *event, cl_profiling_info which, cl_ulong *nanoseconds)
{
    return clGetEventProfilingInfo((cl_event)event, which, sizeof *nanoseconds, nanoseconds,
                                   NULL) == CL_SUCCESS;
}

bool opencl_time_event(weir_event *event, double *start, double *end)
{
    cl_ulong queued, started, ended;
    if (!moment(event, CL_PROFILING_COMMAND_QUEUED, &queued) ||
        !moment(event, CL_PROFILING_COMMAND_START, &started) ||
        !moment(event, CL_PROFILING_COMMAND_END, &ended) || ended < started)
        return false;
    *start = started > queued ? 1e-9 * (double)(started - queued) : 0;
    *end = *start + 1e-9 * (double)(ended - started);
    return true;
}

void opencl_release_event(weir_event *event)
{
    clReleaseEvent((cl_event)event);
}
