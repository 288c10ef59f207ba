/* Loading NVIDIA's driver, and calling it. */
#include <dlfcn.h>

#include "cuda.h"

#define WSL_FOLDER "/usr/lib/wsl/lib/"

static void *find(void *library, const char *symbol, const char **missing)
{
    void *found = dlsym(library, symbol);
    if (!found)
        *missing = symbol;
    return found;
}

/* The library stays loaded, since it starts threads that it never ends. */
weir_status cuda_load(libcuda *api, weir_error *error)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library && !(library = dlopen(WSL_FOLDER "libcuda.so.1", RTLD_NOW)))
        return weir_fail(error, WEIR_FATAL,
                         "cuda needs NVIDIA's driver, and finds no libcuda.so.1; for WSL 2, "
                         "install the driver in Windows");
    const char *missing = NULL;
#define NEEDED(name, suffix, ...) api->name = find(library, #name #suffix, &missing);
#define OPTIONAL(name, suffix, ...) api->name = dlsym(library, #name #suffix);
    EACH_CUDA_FUNCTION(NEEDED)
    EACH_RECENT_CUDA_FUNCTION(OPTIONAL)
    if (missing)
        return weir_fail(error, WEIR_FATAL, "NVIDIA's driver is too old for cuda: it has no %s",
                         missing);
    return WEIR_OK;
}

weir_status cuda_check(const libcuda *api, cu_result code, const char *call, weir_error *error)
{
    if (code == CU_SUCCESS)
        return WEIR_OK;
    const char *name;
    if (api->cuGetErrorName(code, &name) == CU_SUCCESS)
        weir_fail(error, WEIR_FATAL, "%s failed with %s", call, name);
    else
        weir_fail(error, WEIR_FATAL, "%s failed with CUDA's error %d", call, code);
    if (code == CU_OUT_OF_MEMORY)
        error->reason = WEIR_REASON_NO_MEMORY;
    return WEIR_FATAL;
}

/* If this fails, so does the call that follows. */
void cuda_enter(const weir_context *context)
{
    context->api->cuCtxPushCurrent(context->context);
}

cu_result cuda_leave(const weir_context *context, cu_result code)
{
    cu_context left;
    context->api->cuCtxPopCurrent(&left);
    return code;
}
