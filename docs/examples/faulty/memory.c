/* Memory, which may run out. */
#include <stdlib.h>

#include "faulty.h"

static weir_status wrap(weir_context *context, weir_memory *inner, size_t counted,
                        weir_memory **memory, weir_error *error)
{
    if (!(*memory = malloc(sizeof **memory))) {
        context->driver->release_memory(inner);
        return weir_no_memory(error);
    }
    **memory = (weir_memory){context, inner, counted};
    return WEIR_OK;
}

weir_status faulty_allocate(weir_context *context, size_t bytes, void *host, weir_memory **memory,
                            weir_error *error)
{
    double total = (double)(atomic_fetch_add(&context->allocated, bytes) + bytes);
    weir_status status = faulty_check(context, error);
    if (status == WEIR_OK && ((double)bytes > context->settings->largest_allocation ||
                              total > context->settings->total_allocation)) {
        status = weir_fail(error, WEIR_FATAL, "no room for %zu bytes", bytes);
        error->reason = WEIR_REASON_NO_MEMORY;
    }
    weir_memory *inner = NULL;
    if (status == WEIR_OK)
        status = context->driver->allocate(context->inner, bytes, host, &inner, error);
    if (status == WEIR_OK)
        status = wrap(context, inner, bytes, memory, error);
    if (status != WEIR_OK)
        context->allocated -= bytes;
    return status;
}

weir_status faulty_pin(weir_context *context, size_t bytes, void **host, weir_memory **memory,
                       weir_error *error)
{
    weir_memory *inner = NULL;
    weir_status status = faulty_check(context, error);
    if (status == WEIR_OK)
        status = context->driver->pin(context->inner, bytes, host, &inner, error);
    return status == WEIR_OK ? wrap(context, inner, 0, memory, error) : status;
}

void faulty_release_memory(weir_memory *memory)
{
    memory->context->driver->release_memory(memory->inner);
    memory->context->allocated -= memory->counted;
    free(memory);
}
