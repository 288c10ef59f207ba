/* Device memory and pinned memory. */
#include <stdlib.h>

#include "cuda.h"

static void give_back(const weir_memory *memory)
{
    if (memory->pinned)
        CUDA_CALL(memory->context, cuMemFreeHost, memory->pinned);
    else
        CUDA_CALL(memory->context, cuMemFree, memory->address);
}

static weir_status keep(const weir_memory *made, weir_memory **memory, weir_error *error)
{
    if (!(*memory = malloc(sizeof **memory))) {
        give_back(made);
        return weir_no_memory(error);
    }
    **memory = *made;
    return WEIR_OK;
}

weir_status cuda_allocate(weir_context *context, size_t bytes, void *host, weir_memory **memory,
                          weir_error *error)
{
    (void)host;
    weir_memory made = {context, .size = bytes};
    weir_status status = CUDA_CHECKED(context, error, cuMemAlloc, &made.address, bytes);
    return status == WEIR_OK ? keep(&made, memory, error) : status;
}

/* A card sees pinned memory at the address that the host does. */
weir_status cuda_pin(weir_context *context, size_t bytes, void **host, weir_memory **memory,
                     weir_error *error)
{
    weir_status status =
        CUDA_CHECKED(context, error, cuMemHostAlloc, host, bytes, CU_PINNED_FOR_EVERY_CARD);
    if (status != WEIR_OK)
        return status;
    return keep(&(weir_memory){context, (uintptr_t)*host, bytes, *host}, memory, error);
}

void cuda_release_memory(weir_memory *memory)
{
    give_back(memory);
    free(memory);
}
