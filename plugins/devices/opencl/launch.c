/* Launching kernels. */
#include <stdlib.h>
#include <string.h>

#include "opencl.h"

/* One for each name and size of work-group. */
typedef struct kernel {
    struct kernel *next;
    cl_kernel kernel;
    size_t group_size[3];
    size_t widest;        /* of its grids so far, along any dimension */
    namesakes *namesakes; /* only on PoCL */
    char name[];
} kernel;

static kernel *find_kernel(weir_program *program, const char *name, const weir_grid *grid,
                           weir_error *error)
{
    for (kernel *known = program->kernels; known; known = known->next)
        if (strcmp(known->name, name) == 0 &&
            memcmp(known->group_size, grid->group_size, sizeof known->group_size) == 0)
            return known;
    size_t name_size = strlen(name) + 1;
    kernel *added = calloc(1, sizeof *added + name_size);
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    if (added)
        added->kernel = clCreateKernel(program->program, name, &code);
    if (code != CL_SUCCESS) {
        opencl_check(code, "clCreateKernel", error);
        free(added);
        return NULL;
    }
    if (program->context->is_pocl && !(added->namesakes = namesakes_join(name))) {
        weir_no_memory(error);
        clReleaseKernel(added->kernel);
        free(added);
        return NULL;
    }
    memcpy(added->name, name, name_size);
    memcpy(added->group_size, grid->group_size, sizeof added->group_size);
    added->next = program->kernels;
    program->kernels = added;
    return added;
}

void opencl_release_kernels(weir_program *program)
{
    while (program->kernels) {
        kernel *first = program->kernels;
        program->kernels = first->next;
        if (first->namesakes)
            namesakes_leave(first->namesakes);
        clReleaseKernel(first->kernel);
        free(first);
    }
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, const weir_arg *arg)
{
    if (arg->kind == WEIR_ARG_VALUE || arg->kind == WEIR_ARG_LOCAL)
        return clSetKernelArg(kernel, index, arg->size, arg->value);
    if (arg->kind != WEIR_ARG_MEMORY)
        return CL_INVALID_ARG_VALUE;
    const weir_memory *memory = arg->value;
    return clSetKernelArg(kernel, index, sizeof(cl_mem), memory ? &memory->buffer : NULL);
}

static weir_status set_arguments(cl_kernel kernel, const weir_arg *args, size_t count,
                                 weir_error *error)
{
    cl_uint expected = 0;
    clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof expected, &expected, NULL);
    /* Otherwise the ones left out would silently keep their values from another launch. */
    if (expected != count)
        return weir_fail(error, WEIR_FATAL, "it has %u parameters but is given %zu", expected,
                         count);
    for (cl_uint i = 0; i < count; i++)
        if (opencl_check(set_argument(kernel, i, &args[i]), "clSetKernelArg", error) != WEIR_OK)
            return weir_error_prefix(error, "parameter %u: ", i + 1);
    return WEIR_OK;
}

static weir_status enqueue(weir_queue *queue, kernel *kernel, const weir_grid *grid,
                           weir_event **event, weir_error *error)
{
    /* rusticl 22 does not look, and crashes. */
    if (grid->group_size[0] * grid->group_size[1] * grid->group_size[2] >
        queue->context->max_group_size)
        return opencl_check(CL_INVALID_WORK_GROUP_SIZE, "clEnqueueNDRangeKernel", error);
    size_t size[3];
    bool widens = false;
    for (size_t i = 0; i < 3; i++) {
        size[i] = grid->groups[i] * grid->group_size[i];
        widens |= size[i] > kernel->widest;
        kernel->widest = size[i] > kernel->widest ? size[i] : kernel->widest;
    }
    if (kernel->namesakes)
        namesakes_begin_turn(kernel->namesakes, widens);
    cl_event made = NULL;
    cl_int code =
        clEnqueueNDRangeKernel(queue->queue, kernel->kernel, 3, NULL, size, grid->group_size, 0,
                               NULL, opencl_event_room(queue, event, &made));
    weir_status status = opencl_enqueued(queue, code, "clEnqueueNDRangeKernel", made, event, error);
    if (kernel->namesakes)
        namesakes_end_turn(kernel->namesakes, status == WEIR_OK ? made : NULL, widens);
    return status;
}

weir_status opencl_launch(weir_queue *queue, weir_program *program, const char *name,
                          const weir_grid *grid, const weir_arg *args, size_t count,
                          weir_event **event, weir_error *error)
{
    pthread_mutex_lock(&program->lock);
    kernel *kernel = find_kernel(program, name, grid, error);
    weir_status status = kernel ? set_arguments(kernel->kernel, args, count, error) : WEIR_FATAL;
    if (status == WEIR_OK)
        status = enqueue(queue, kernel, grid, event, error);
    pthread_mutex_unlock(&program->lock);
    return status == WEIR_OK ? WEIR_OK : weir_error_prefix(error, "kernel %s: ", name);
}
