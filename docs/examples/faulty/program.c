/* Programs, from source if the device has a compiler, or from a binary. */
#include <stdlib.h>

#include "faulty.h"

static weir_status wrap(const weir_context *context, weir_program *inner, unsigned number,
                        weir_program **program, weir_error *error)
{
    if (!(*program = malloc(sizeof **program))) {
        context->driver->release_program(inner);
        return weir_no_memory(error);
    }
    **program = (weir_program){context, inner, number};
    return WEIR_OK;
}

weir_status faulty_compile(weir_context *context, const char *source, weir_program **program,
                           weir_error *error)
{
    if (!context->settings->compiles)
        return weir_fail(error, WEIR_FATAL, "the device has no compiler");
    weir_program *inner = NULL;
    weir_status status = faulty_check(context, error);
    if (status == WEIR_OK)
        status = context->driver->compile(context->inner, source, &inner, error);
    if (status != WEIR_OK)
        return status;
    return wrap(context, inner, faulty_log_source(context, source), program, error);
}

weir_status faulty_load_program(weir_context *context, const void *binary, size_t size,
                                weir_program **program, weir_error *error)
{
    weir_program *inner = NULL;
    weir_status status = faulty_check(context, error);
    if (status == WEIR_OK)
        status = context->driver->load_program(context->inner, binary, size, &inner, error);
    return status == WEIR_OK ? wrap(context, inner, 0, program, error) : status;
}

weir_status faulty_save_program(weir_program *program, void **binary, size_t *size,
                                weir_error *error)
{
    if (faulty_check(program->context, error) != WEIR_OK)
        return WEIR_FATAL;
    return program->context->driver->save_program(program->inner, binary, size, error);
}

void faulty_release_program(weir_program *program)
{
    program->context->driver->release_program(program->inner);
    free(program);
}
