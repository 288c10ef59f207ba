/* Building programs, from source or from a binary. */
#include <stdlib.h>

#include "opencl.h"

/* Takes over `program`. `source` is empty for a binary. */
static weir_status build(const weir_context *context, cl_program program, const char *source,
                         weir_program **built, weir_error *error)
{
    cl_int code = clBuildProgram(program, 1, &context->device, context->build_options, NULL, NULL);
    weir_status status = code == CL_BUILD_PROGRAM_FAILURE
                             ? opencl_build_log(context, program, source, error)
                             : opencl_check(code, "clBuildProgram", error);
    *built = status == WEIR_OK ? calloc(1, sizeof **built) : NULL;
    if (!*built) {
        clReleaseProgram(program);
        return status == WEIR_OK ? weir_no_memory(error) : status;
    }
    (*built)->program = program;
    (*built)->context = context;
    pthread_mutex_init(&(*built)->lock, NULL);
    return WEIR_OK;
}

weir_status opencl_compile(weir_context *context, const char *source, weir_program **built,
                           weir_error *error)
{
    cl_int code;
    cl_program program = clCreateProgramWithSource(context->context, 1, &source, NULL, &code);
    return code == CL_SUCCESS ? build(context, program, source, built, error)
                              : opencl_check(code, "clCreateProgramWithSource", error);
}

weir_status opencl_load_program(weir_context *context, const void *binary, size_t size,
                                weir_program **built, weir_error *error)
{
    cl_int code;
    const unsigned char *bytes = binary;
    cl_program program = clCreateProgramWithBinary(context->context, 1, &context->device, &size,
                                                   &bytes, NULL, &code);
    if (code == CL_INVALID_BINARY)
        return weir_fail(error, WEIR_INVALID, "the binary is no program for this device");
    return code == CL_SUCCESS ? build(context, program, "", built, error)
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
    opencl_release_kernels(program);
    clReleaseProgram(program->program);
    pthread_mutex_destroy(&program->lock);
    free(program);
}
