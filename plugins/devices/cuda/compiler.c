/* From CUDA C++ to what the card loads. */
#include <stdio.h>
#include <stdlib.h>

#include "nvrtc.h"

/* What C allows and C++ does not: narrowing within braces, and a jump past a declaration. */
#define AS_IN_C "--diag-suppress=546,2361,2362,2464,2465"
/* A value that is thrown away: the mark of a vector literal that was taken for a comma operator. */
#define NO_EFFECT "--diag-error=174"

void compiler_init(compiler *compiler, int architecture, int driver_major)
{
    *compiler = (struct compiler){.architecture = architecture, .driver_major = driver_major};
    pthread_mutex_init(&compiler->lock, NULL);
}

void compiler_destroy(compiler *compiler)
{
    pthread_mutex_destroy(&compiler->lock);
}

static weir_status check(const libnvrtc *library, int code, weir_error *error)
{
    if (code == NVRTC_SUCCESS)
        return WEIR_OK;
    if (code == NVRTC_OUT_OF_MEMORY)
        return weir_no_memory(error);
    return weir_fail(error, WEIR_FATAL, "NVRTC failed with %s", library->nvrtcGetErrorString(code));
}

/* The arithmetic is that of NVIDIA's OpenCL without contraction: denormals are kept, and division
 * and roots are the quick ones. */
static int build(const libnvrtc *library, nvrtc_program program, bool for_driver)
{
    char target[48], macro[48];
    snprintf(target, sizeof target, "-arch=%s_%d", for_driver ? "compute" : "sm", library->target);
    snprintf(macro, sizeof macro, "-DNVIDIA_ARCHITECTURE=%d", library->target);
    const char *options[] = {
        target,         macro,         "--std=c++17",      "--device-as-default-execution-space",
        "--fmad=false", "--ftz=false", "--prec-div=false", "--prec-sqrt=false",
        AS_IN_C,        NO_EFFECT,     "--minimal",        "--no-cache",
    };
    /* The last two only save time, and came with these versions. */
    int unknown = (library->version < 1204) + (library->version < 1209);
    return library->nvrtcCompileProgram(program, (int)(sizeof options / sizeof *options) - unknown,
                                        options);
}

static int fetch(const libnvrtc *library, nvrtc_program program, bool for_driver, char **image,
                 size_t *size)
{
    int code = (for_driver ? library->nvrtcGetPTXSize : library->nvrtcGetCUBINSize)(program, size);
    if (code != NVRTC_SUCCESS)
        return code;
    if (!(*image = malloc(*size)))
        return NVRTC_OUT_OF_MEMORY;
    return (for_driver ? library->nvrtcGetPTX : library->nvrtcGetCUBIN)(program, *image);
}

weir_status compiler_run(compiler *compiler, const char *source, char **image, size_t *size,
                         weir_error *error)
{
    libnvrtc *library = &compiler->library;
    weir_status status = WEIR_OK;
    pthread_mutex_lock(&compiler->lock);
    if (!library->target)
        status = nvrtc_load(library, compiler->architecture, compiler->driver_major, error);
    pthread_mutex_unlock(&compiler->lock);
    if (status != WEIR_OK)
        return status;

    /* For a card that is newer than NVRTC, the driver finishes the job, from PTX. */
    bool for_driver = library->target != compiler->architecture;
    nvrtc_program program;
    int code = library->nvrtcCreateProgram(&program, source, "(generated)", 0, NULL, NULL);
    if (code != NVRTC_SUCCESS)
        return check(library, code, error);
    code = build(library, program, for_driver);
    if (code == NVRTC_SUCCESS)
        code = fetch(library, program, for_driver, image, size);
    status = code == NVRTC_COMPILATION_FAILED ? nvrtc_build_log(library, program, error)
                                              : check(library, code, error);
    library->nvrtcDestroyProgram(&program);
    return status;
}
