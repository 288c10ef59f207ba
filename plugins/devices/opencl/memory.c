/* Device memory, views of host memory, and pinned memory. */
#include <stdlib.h>

#include "opencl.h"

static weir_status create(const weir_context *context, cl_mem_flags flags, size_t bytes, void *host,
                          weir_memory **created, weir_error *error)
{
    weir_memory *memory = calloc(1, sizeof *memory);
    if (!memory)
        return weir_no_memory(error);
    cl_int code;
    memory->context = context;
    memory->buffer =
        clCreateBuffer(context->context, CL_MEM_READ_WRITE | flags, bytes, host, &code);
    if (code != CL_SUCCESS) {
        free(memory);
        opencl_check(code, "clCreateBuffer", error);
        return WEIR_FATAL;
    }
    *created = memory;
    return WEIR_OK;
}

weir_status opencl_allocate(weir_context *context, size_t bytes, void *host, weir_memory **memory,
                            weir_error *error)
{
    return create(context, host ? CL_MEM_USE_HOST_PTR : 0, bytes, host, memory, error);
}

/* OpenCL has no call for this. Drivers pin the host side of such a buffer, and recognise its
 * address when it is given to a transfer of another. */
weir_status opencl_pin(weir_context *context, size_t bytes, void **host, weir_memory **pinned,
                       weir_error *error)
{
    weir_memory *memory;
    weir_status status = create(context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &memory, error);
    if (status != WEIR_OK)
        return status;
    cl_int code;
    memory->mapped =
        clEnqueueMapBuffer(context->mapping_queue, memory->buffer, CL_TRUE,
                           CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes, 0, NULL, NULL, &code);
    status = opencl_check(code, "clEnqueueMapBuffer", error);
    if (status != WEIR_OK) {
        opencl_release_memory(memory);
        return status;
    }
    *host = memory->mapped;
    *pinned = memory;
    return WEIR_OK;
}

void opencl_release_memory(weir_memory *memory)
{
    if (memory->mapped) {
        cl_command_queue queue = memory->context->mapping_queue;
        clEnqueueUnmapMemObject(queue, memory->buffer, memory->mapped, 0, NULL, NULL);
        clFinish(queue);
    }
    clReleaseMemObject(memory->buffer);
    free(memory);
}
