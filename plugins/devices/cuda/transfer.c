/* Copies to a card, from it, and between two. */
#include "cuda.h"

/* CUDA would let a copy run on into a neighbouring allocation. */
static weir_status begin_copy(weir_queue *queue, size_t room, size_t offset, size_t bytes,
                              weir_event **event, weir_error *error)
{
    if (offset > room || bytes > room - offset)
        return weir_fail(error, WEIR_FATAL, "cannot copy %zu bytes at %zu in a buffer of %zu",
                         bytes, offset, room);
    return cuda_begin_command(queue, event, error);
}

weir_status cuda_upload(weir_queue *queue, weir_memory *to, size_t offset, const void *from,
                        size_t bytes, weir_event **event, weir_error *error)
{
    weir_status status = begin_copy(queue, to->size, offset, bytes, event, error);
    if (status == WEIR_OK)
        status = CUDA_CHECKED(queue->context, error, cuMemcpyHtoDAsync, to->address + offset, from,
                              bytes, queue->stream);
    return cuda_end_command(queue, status, event, error);
}

weir_status cuda_download(weir_queue *queue, void *to, weir_memory *from, size_t offset,
                          size_t bytes, weir_event **event, weir_error *error)
{
    weir_status status = begin_copy(queue, from->size, offset, bytes, event, error);
    if (status == WEIR_OK)
        status = CUDA_CHECKED(queue->context, error, cuMemcpyDtoHAsync, to, from->address + offset,
                              bytes, queue->stream);
    return cuda_end_command(queue, status, event, error);
}

/* Should access not be granted after all, CUDA still copies, by way of the host. */
static bool reach(weir_context *context, const weir_context *peer)
{
    uint64_t bit = UINT64_C(1) << peer->device % 64;
    if (peer->device == context->device || (context->peers & bit))
        return true;
    int can = 0;
    context->api->cuDeviceCanAccessPeer(&can, context->device, peer->device);
    if (can) {
        CUDA_CALL(context, cuCtxEnablePeerAccess, peer->context, 0);
        context->peers |= bit;
    }
    return can;
}

weir_status cuda_copy_from_peer(weir_queue *queue, weir_memory *to, weir_memory *from, size_t bytes,
                                weir_event **event, weir_error *error)
{
    if (!reach(queue->context, from->context))
        return WEIR_DROPPED;
    size_t room = to->size < from->size ? to->size : from->size;
    weir_status status = begin_copy(queue, room, 0, bytes, event, error);
    if (status == WEIR_OK)
        status = CUDA_CHECKED(queue->context, error, cuMemcpyPeerAsync, to->address,
                              to->context->context, from->address, from->context->context, bytes,
                              queue->stream);
    return cuda_end_command(queue, status, event, error);
}
