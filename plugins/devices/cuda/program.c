/* Building programs, from source or from a binary. */
#include <stdlib.h>
#include <string.h>

#include "cuda.h"
#include "dialect/translate.h"

weir_status cuda_compile(weir_context *context, const char *source, weir_program **program,
                         weir_error *error)
{
    char *translated = translate(source), *image = NULL;
    size_t size = 0;
    weir_status status = translated
                             ? compiler_run(&context->compiler, translated, &image, &size, error)
                             : weir_no_memory(error);
    if (status == WEIR_OK)
        status = cuda_load_program(context, image, size, program, error);
    free(translated);
    free(image);
    return status;
}

weir_status cuda_load_program(weir_context *context, const void *binary, size_t size,
                              weir_program **loaded, weir_error *error)
{
    weir_program *program = calloc(1, sizeof *program + size + 1);
    if (!program)
        return weir_no_memory(error);
    program->context = context;
    program->size = size;
    memcpy(program->image, binary, size);
    cu_result code = CUDA_CALL(context, cuModuleLoadData, &program->module, program->image);
    if (code == CU_SUCCESS) {
        pthread_mutex_init(&program->lock, NULL);
        *loaded = program;
        return WEIR_OK;
    }
    free(program);
    cuda_check(context->api, code, "cuModuleLoadData", error);
    if (code == CU_INVALID_IMAGE || code == CU_NO_BINARY_FOR_GPU || code == CU_INVALID_PTX)
        error->status = WEIR_INVALID;
    return error->status;
}

weir_status cuda_save_program(weir_program *program, void **binary, size_t *size, weir_error *error)
{
    if (!(*binary = malloc(program->size)))
        return weir_no_memory(error);
    memcpy(*binary, program->image, program->size);
    *size = program->size;
    return WEIR_OK;
}

void cuda_release_program(weir_program *program)
{
    cuda_release_kernels(program);
    CUDA_CALL(program->context, cuModuleUnload, program->module);
    pthread_mutex_destroy(&program->lock);
    free(program);
}
