/* Queues, which are CUDA's streams. */
#include <stdlib.h>

#include "../common/doze.h"
#include "cuda.h"

weir_status cuda_create_queue(weir_context *context, bool timed, weir_queue **created,
                              weir_error *error)
{
    (void)timed;
    weir_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return weir_no_memory(error);
    queue->context = context;
    weir_status status =
        CUDA_CHECKED(context, error, cuStreamCreate, &queue->stream, CU_STREAM_NON_BLOCKING);
    if (status == WEIR_OK)
        *created = queue;
    else
        free(queue);
    return status;
}

void cuda_release_queue(weir_queue *queue)
{
    cuda_release_stopwatches(queue);
    CUDA_CALL(queue->context, cuStreamDestroy, queue->stream);
    free(queue);
}

weir_status cuda_wait(weir_queue *queue, weir_error *error)
{
    cu_result code;
    doze doze = doze_begin(queue->hurried);
    while ((code = CUDA_CALL(queue->context, cuStreamQuery, queue->stream)) == CU_NOT_READY)
        doze_on(&doze);
    return cuda_check(queue->context->api, code, "a kernel or a transfer", error);
}

void cuda_hurry(weir_queue *queue)
{
    queue->hurried = true;
}

weir_status cuda_finish(weir_queue *queue, weir_error *error)
{
    weir_status status = cuda_wait(queue, error);
    queue->hurried = false;
    cuda_read_stopwatches(queue);
    return status;
}
