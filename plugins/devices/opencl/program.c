/* Building programs, and launching their kernels. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "opencl.h"

typedef struct kernel {
    struct kernel *next;
    cl_kernel kernel;
    char name[];
} kernel;

struct weir_program {
    cl_program program;
    pthread_mutex_t lock; /* a cl_kernel keeps its arguments, so launches take turns */
    kernel *kernels;
};

/* Warnings are off because some compilers print their count straight to stderr. Oclgrind checks the
 * code as it is written: its optimiser makes instructions that its checkers do not know. */
static const char *build_options(const weir_context *context)
{
    return context->simulated ? "-cl-std=CL1.2 -w -cl-opt-disable" : "-cl-std=CL1.2 -w";
}

static weir_status report_build_log(const weir_context *context, cl_program program,
                                    weir_error *error)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, context->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(1, size + 1);
    if (!log)
        return weir_no_memory(error);
    clGetProgramBuildInfo(program, context->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    for (size = strlen(log); size && log[size - 1] == '\n';)
        log[--size] = '\0';
    weir_fail(error, WEIR_INVALID, "%s", size ? log : "CL_BUILD_PROGRAM_FAILURE, with no log");
    free(log);
    return WEIR_INVALID;
}

/* Takes over `program`. */
static weir_status build(const weir_context *context, cl_program program, weir_program **built,
                         weir_error *error)
{
    cl_int code = clBuildProgram(program, 1, &context->device, build_options(context), NULL, NULL);
    weir_status status = code == CL_BUILD_PROGRAM_FAILURE
                             ? report_build_log(context, program, error)
                             : opencl_check(code, "clBuildProgram", error);
    *built = status == WEIR_OK ? calloc(1, sizeof **built) : NULL;
    if (!*built) {
        clReleaseProgram(program);
        return status == WEIR_OK ? weir_no_memory(error) : status;
    }
    (*built)->program = program;
    pthread_mutex_init(&(*built)->lock, NULL);
    return WEIR_OK;
}

weir_status opencl_compile(weir_context *context, const char *source, weir_program **built,
                           weir_error *error)
{
    cl_int code;
    cl_program program = clCreateProgramWithSource(context->context, 1, &source, NULL, &code);
    return code == CL_SUCCESS ? build(context, program, built, error)
                              : opencl_check(code, "clCreateProgramWithSource", error);
}

weir_status opencl_load_program(weir_context *context, const void *binary, size_t size,
                                weir_program **built, weir_error *error)
{
    cl_int code;
    const unsigned char *bytes = binary;
    cl_program program = clCreateProgramWithBinary(context->context, 1, &context->device, &size,
                                                   &bytes, NULL, &code);
    return code == CL_SUCCESS ? build(context, program, built, error)
                              : opencl_check(code, "clCreateProgramWithBinary", error);
}

weir_status opencl_save_program(weir_program *program, void **binary, size_t *size,
                                weir_error *error)
{
    cl_int code =
        clGetProgramInfo(program->program, CL_PROGRAM_BINARY_SIZES, sizeof *size, size, NULL);
    if (code == CL_SUCCESS && !*size)
        code = CL_INVALID_BINARY;
    if (code == CL_SUCCESS) {
        if (!(*binary = calloc(1, *size)))
            return weir_no_memory(error);
        code =
            clGetProgramInfo(program->program, CL_PROGRAM_BINARIES, sizeof *binary, binary, NULL);
        if (code != CL_SUCCESS)
            free(*binary);
    }
    return opencl_check(code, "clGetProgramInfo", error);
}

void opencl_release_program(weir_program *program)
{
    while (program->kernels) {
        kernel *first = program->kernels;
        program->kernels = first->next;
        clReleaseKernel(first->kernel);
        free(first);
    }
    clReleaseProgram(program->program);
    pthread_mutex_destroy(&program->lock);
    free(program);
}

static cl_kernel find_kernel(weir_program *program, const char *name, weir_error *error)
{
    for (const kernel *known = program->kernels; known; known = known->next)
        if (strcmp(known->name, name) == 0)
            return known->kernel;
    size_t name_size = strlen(name) + 1;
    kernel *added = malloc(sizeof *added + name_size);
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    if (added)
        added->kernel = clCreateKernel(program->program, name, &code);
    if (code != CL_SUCCESS) {
        opencl_check(code, "clCreateKernel", error);
        free(added);
        return NULL;
    }
    memcpy(added->name, name, name_size);
    added->next = program->kernels;
    program->kernels = added;
    return added->kernel;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, const weir_arg *arg)
{
    if (arg->kind == WEIR_ARG_VALUE)
        return clSetKernelArg(kernel, index, arg->size, arg->value);
    const weir_memory *memory = arg->value;
    return clSetKernelArg(kernel, index, sizeof(cl_mem), memory ? &memory->buffer : NULL);
}

static weir_status enqueue(weir_queue *queue, cl_kernel kernel, const weir_grid *grid,
                           const weir_arg *args, size_t count, weir_event **event,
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
    size_t size[3];
    for (size_t i = 0; i < 3; i++)
        size[i] = grid->groups[i] * grid->group_size[i];
    cl_event made = NULL;
    cl_int code = clEnqueueNDRangeKernel(queue->queue, kernel, 3, NULL, size, grid->group_size, 0,
                                         NULL, &made);
    return opencl_enqueued(queue, code, "clEnqueueNDRangeKernel", made, event, error);
}

weir_status opencl_launch(weir_queue *queue, weir_program *program, const char *name,
                          const weir_grid *grid, const weir_arg *args, size_t count,
                          weir_event **event, weir_error *error)
{
    pthread_mutex_lock(&program->lock);
    cl_kernel kernel = find_kernel(program, name, error);
    weir_status status =
        kernel ? enqueue(queue, kernel, grid, args, count, event, error) : WEIR_FATAL;
    pthread_mutex_unlock(&program->lock);
    return status == WEIR_OK ? WEIR_OK : weir_error_prefix(error, "kernel %s: ", name);
}
