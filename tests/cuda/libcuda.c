/* A stand-in for NVIDIA's driver, with two cards. Their memory is the host's, and their kernels do
 * nothing. It aborts on misuse that the real driver may let pass. In the environment:
 *
 *   WEIR_TEST_CUDA_FAULT       a function and the code that it returns, such as "cuMemAlloc 2"
 *   WEIR_TEST_CUDA_CARD        the architecture and the driver's version; by default "90 13000"
 *   WEIR_TEST_CUDA_PARAMETERS  the sizes of every kernel's parameters; otherwise it cannot tell
 *   WEIR_TEST_CUDA_LOG         a file for what is loaded, launched and copied between the cards */
#include <assert.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../plugins/devices/cuda/libcuda.h"

#define DECLARE(name, suffix, ...) \
    __attribute__((visibility("default"))) cu_result name(__VA_ARGS__) __asm__(#name #suffix);
EACH_CUDA_FUNCTION(DECLARE)
EACH_RECENT_CUDA_FUNCTION(DECLARE)

#define MAY_FAIL() \
    do { \
        if (fault(__func__)) \
            return fault(__func__); \
    } while (0)

enum {
    CARDS = 2,
    NOT_SUPPORTED = 801
};

static struct cu_context {
    atomic_int objects;
} contexts[CARDS];

struct cu_stream {
    bool busy;
    int commands;
};

struct cu_event {
    int commands;
};

struct cu_module {
    uint32_t slice[6];
};

static _Thread_local cu_context current;

static cu_result fault(const char *function)
{
    const char *wanted = getenv("WEIR_TEST_CUDA_FAULT");
    size_t length = strlen(function);
    bool named = wanted && strncmp(wanted, function, length) == 0 && wanted[length] == ' ';
    return named ? (cu_result)strtol(wanted + length, NULL, 10) : CU_SUCCESS;
}

/* 0 past the last. */
static int number_in(const char *variable, const char *fallback, size_t index)
{
    char *set = getenv(variable), *rest = set ? set : (char *)fallback;
    while (index--)
        strtol(rest, &rest, 10);
    return (int)strtol(rest, NULL, 10);
}

__attribute__((format(printf, 1, 2))) static void note(const char *format, ...)
{
    const char *path = getenv("WEIR_TEST_CUDA_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (!log)
        return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(log, format, arguments);
    va_end(arguments);
    fclose(log);
}

static void *create(size_t size)
{
    assert(current);
    current->objects++;
    return calloc(1, size);
}

static cu_result destroy(void *object)
{
    assert(current && object);
    current->objects--;
    free(object);
    return CU_SUCCESS;
}

static cu_result enqueue(cu_stream stream)
{
    assert(current);
    stream->busy = true;
    stream->commands++;
    return CU_SUCCESS;
}

static void *at(cu_address address)
{
    return (void *)(uintptr_t)address; // NOLINT(*-int-to-ptr)
}

cu_result cuInit(unsigned flags)
{
    return flags ? CU_INVALID_VALUE : fault(__func__);
}

cu_result cuDriverGetVersion(int *version)
{
    *version = number_in("WEIR_TEST_CUDA_CARD", "90 13000", 1);
    return CU_SUCCESS;
}

cu_result cuGetErrorName(cu_result code, const char **name)
{
    *name = code == CU_OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY" : NULL;
    return *name ? CU_SUCCESS : CU_INVALID_VALUE;
}

cu_result cuDeviceGetCount(int *count)
{
    *count = fault("cuInit") ? 0 : CARDS;
    return CU_SUCCESS;
}

cu_result cuDeviceGet(cu_device *device, int ordinal)
{
    *device = ordinal;
    return CU_SUCCESS;
}

cu_result cuDeviceGetName(char *name, int size, cu_device device)
{
    snprintf(name, (size_t)size, "Stand-in %c", 'A' + device);
    return CU_SUCCESS;
}

/* The first card's is that of as-gpu in disguise.c. */
cu_result cuDeviceGetUuid(uint8_t *uuid, cu_device device)
{
    memset(uuid, 'A' + device, 16);
    return CU_SUCCESS;
}

cu_result cuDeviceGetAttribute(int *value, cu_attribute attribute, cu_device device)
{
    int architecture = number_in("WEIR_TEST_CUDA_CARD", "90 13000", 0);
    *value = attribute == CU_CAPABILITY_MAJOR   ? architecture / 10
             : attribute == CU_CAPABILITY_MINOR ? architecture % 10
             : attribute == CU_SHARED_MEMORY    ? 48 << 10
             : attribute == CU_GROUP_SIZE       ? 1024
                                                : 20 - device;
    return CU_SUCCESS;
}

cu_result cuDeviceTotalMem(size_t *bytes, cu_device device)
{
    *bytes = (size_t)(8 - device) << 30;
    return CU_SUCCESS;
}

cu_result cuDeviceCanAccessPeer(int *can, cu_device device, cu_device peer)
{
    MAY_FAIL();
    *can = device != peer;
    return CU_SUCCESS;
}

cu_result cuDevicePrimaryCtxRetain(cu_context *context, cu_device device)
{
    *context = &contexts[device];
    return fault(__func__);
}

cu_result cuDevicePrimaryCtxRelease(cu_device device)
{
    assert(!contexts[device].objects);
    return CU_SUCCESS;
}

cu_result cuCtxPushCurrent(cu_context context)
{
    assert(!current);
    current = context;
    return CU_SUCCESS;
}

cu_result cuCtxPopCurrent(cu_context *context)
{
    *context = current;
    current = NULL;
    return CU_SUCCESS;
}

cu_result cuCtxEnablePeerAccess(cu_context peer, unsigned flags)
{
    assert(current && peer != current && !flags);
    return CU_SUCCESS;
}

cu_result cuMemAlloc(cu_address *address, size_t bytes)
{
    MAY_FAIL();
    *address = (uintptr_t)create(bytes);
    return CU_SUCCESS;
}

cu_result cuMemFree(cu_address address)
{
    return destroy(at(address));
}

cu_result cuMemHostAlloc(void **host, size_t bytes, unsigned flags)
{
    MAY_FAIL();
    assert(flags == CU_PINNED_FOR_EVERY_CARD);
    *host = create(bytes);
    return CU_SUCCESS;
}

cu_result cuMemFreeHost(void *host)
{
    return destroy(host);
}

cu_result cuMemcpyHtoDAsync(cu_address to, const void *from, size_t bytes, cu_stream stream)
{
    MAY_FAIL();
    memcpy(at(to), from, bytes);
    return enqueue(stream);
}

cu_result cuMemcpyDtoHAsync(void *to, cu_address from, size_t bytes, cu_stream stream)
{
    MAY_FAIL();
    memcpy(to, at(from), bytes);
    return enqueue(stream);
}

cu_result cuMemcpyPeerAsync(cu_address to, cu_context to_context, cu_address from,
                            cu_context from_context, size_t bytes, cu_stream stream)
{
    note("copy from %td to %td\n", from_context - contexts, to_context - contexts);
    memcpy(at(to), at(from), bytes);
    return enqueue(stream);
}

cu_result cuStreamCreate(cu_stream *stream, unsigned flags)
{
    MAY_FAIL();
    assert(flags == CU_STREAM_NON_BLOCKING);
    *stream = create(sizeof **stream);
    return CU_SUCCESS;
}

cu_result cuStreamDestroy(cu_stream stream)
{
    assert(!stream->busy);
    return destroy(stream);
}

/* Commands end only once they have been asked after. */
cu_result cuStreamQuery(cu_stream stream)
{
    bool was_busy = stream->busy;
    stream->busy = false;
    return was_busy ? CU_NOT_READY : fault(__func__);
}

cu_result cuEventCreate(cu_event *event, unsigned flags)
{
    MAY_FAIL();
    assert(!flags);
    *event = create(sizeof **event);
    return CU_SUCCESS;
}

cu_result cuEventDestroy(cu_event event)
{
    return destroy(event);
}

cu_result cuEventRecord(cu_event event, cu_stream stream)
{
    event->commands = stream->commands;
    return fault(__func__);
}

/* A command takes a second. */
cu_result cuEventElapsedTime(float *milliseconds, cu_event start, cu_event end)
{
    *milliseconds = 1000.0F * (float)(end->commands - start->commands);
    return CU_SUCCESS;
}

cu_result cuModuleLoadData(cu_module *module, const void *image)
{
    MAY_FAIL();
    const char *target = strncmp(image, "\177ELF", 4) == 0 ? "cubin" : strstr(image, ".target");
    assert(target);
    note("load %.*s\n", (int)strcspn(target, "\n"), target);
    *module = create(sizeof **module);
    return CU_SUCCESS;
}

cu_result cuModuleUnload(cu_module module)
{
    return destroy(module);
}

cu_result cuModuleGetFunction(cu_function *function, cu_module module, const char *name)
{
    note("find %s\n", name);
    *function = (cu_function)module;
    return fault(__func__);
}

cu_result cuModuleGetGlobal(cu_address *address, size_t *bytes, cu_module module, const char *name)
{
    assert(!bytes && strcmp(name, "weir_slice") == 0);
    *address = (uintptr_t)module->slice;
    return CU_SUCCESS;
}

cu_result cuFuncGetParamInfo(cu_function function, size_t index, size_t *offset, size_t *size)
{
    assert(function);
    *offset = 0;
    *size = (size_t)number_in("WEIR_TEST_CUDA_PARAMETERS", "", index);
    return *size ? CU_SUCCESS : index ? CU_INVALID_VALUE : NOT_SUPPORTED;
}

cu_result cuLaunchKernel(cu_function function, unsigned groups_x, unsigned groups_y,
                         unsigned groups_z, unsigned size_x, unsigned size_y, unsigned size_z,
                         unsigned shared_bytes, cu_stream stream, void **parameters, void **extra)
{
    MAY_FAIL();
    assert(groups_y <= 65535 && groups_z <= 65535 && parameters && !extra);
    const uint32_t *slice = ((cu_module)function)->slice;
    note("launch %u x %u x %u groups of %u, from %u %u of %u %u, with %u bytes\n", groups_x,
         groups_y, groups_z, size_x * size_y * size_z, slice[1], slice[2], slice[4] + groups_y,
         slice[5] + groups_z, shared_bytes);
    return enqueue(stream);
}
