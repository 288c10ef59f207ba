/* As much of CUDA's driver API as this plugin uses, so that it builds without CUDA. */
#ifndef LIBCUDA_H
#define LIBCUDA_H

#include <stddef.h>
#include <stdint.h>

typedef int cu_result, cu_device;
typedef unsigned long long cu_address;
typedef struct cu_context *cu_context;
typedef struct cu_stream *cu_stream;
typedef struct cu_event *cu_event;
typedef struct cu_module *cu_module;
typedef struct cu_function *cu_function;

enum {
    CU_SUCCESS = 0,
    CU_INVALID_VALUE = 1,
    CU_OUT_OF_MEMORY = 2,
    CU_NO_DEVICE = 100,
    CU_INVALID_IMAGE = 200,
    CU_NO_BINARY_FOR_GPU = 209,
    CU_INVALID_PTX = 218,
    CU_NOT_READY = 600,
};

typedef enum cu_attribute {
    CU_GROUP_SIZE = 1,
    CU_SHARED_MEMORY = 8,
    CU_MULTIPROCESSORS = 16,
    CU_CAPABILITY_MAJOR = 75,
    CU_CAPABILITY_MINOR = 76,
} cu_attribute;

enum {
    CU_STREAM_NON_BLOCKING = 1,
    CU_PINNED_FOR_EVERY_CARD = 1,
};

/* The name, what its symbol adds to that, and the parameters. Each returns a cu_result. */
#define EACH_CUDA_FUNCTION(F) \
    F(cuInit, , unsigned flags) \
    F(cuDriverGetVersion, , int *version) \
    F(cuGetErrorName, , cu_result code, const char **name) \
    F(cuDeviceGetCount, , int *count) \
    F(cuDeviceGet, , cu_device *device, int ordinal) \
    F(cuDeviceGetName, , char *name, int size, cu_device device) \
    F(cuDeviceGetUuid, _v2, uint8_t *uuid, cu_device device) \
    F(cuDeviceGetAttribute, , int *value, cu_attribute attribute, cu_device device) \
    F(cuDeviceTotalMem, _v2, size_t *bytes, cu_device device) \
    F(cuDeviceCanAccessPeer, , int *can, cu_device device, cu_device peer) \
    F(cuDevicePrimaryCtxRetain, , cu_context *context, cu_device device) \
    F(cuDevicePrimaryCtxRelease, _v2, cu_device device) \
    F(cuCtxPushCurrent, _v2, cu_context context) \
    F(cuCtxPopCurrent, _v2, cu_context *context) \
    F(cuCtxEnablePeerAccess, , cu_context peer, unsigned flags) \
    F(cuMemAlloc, _v2, cu_address *address, size_t bytes) \
    F(cuMemFree, _v2, cu_address address) \
    F(cuMemHostAlloc, , void **host, size_t bytes, unsigned flags) \
    F(cuMemFreeHost, , void *host) \
    F(cuMemcpyHtoDAsync, _v2, cu_address to, const void *from, size_t bytes, cu_stream stream) \
    F(cuMemcpyDtoHAsync, _v2, void *to, cu_address from, size_t bytes, cu_stream stream) \
    F(cuMemcpyPeerAsync, , cu_address to, cu_context to_context, cu_address from, \
      cu_context from_context, size_t bytes, cu_stream stream) \
    F(cuStreamCreate, , cu_stream *stream, unsigned flags) \
    F(cuStreamDestroy, _v2, cu_stream stream) \
    F(cuStreamQuery, , cu_stream stream) \
    F(cuEventCreate, , cu_event *event, unsigned flags) \
    F(cuEventDestroy, _v2, cu_event event) \
    F(cuEventRecord, , cu_event event, cu_stream stream) \
    F(cuEventElapsedTime, , float *milliseconds, cu_event start, cu_event end) \
    F(cuModuleLoadData, , cu_module *module, const void *image) \
    F(cuModuleUnload, , cu_module module) \
    F(cuModuleGetFunction, , cu_function *function, cu_module module, const char *name) \
    F(cuModuleGetGlobal, _v2, cu_address *address, size_t *bytes, cu_module module, \
      const char *name) \
    F(cuLaunchKernel, , cu_function function, unsigned groups_x, unsigned groups_y, \
      unsigned groups_z, unsigned size_x, unsigned size_y, unsigned size_z, unsigned shared_bytes, \
      cu_stream stream, void **parameters, void **extra)

/* These are NULL before CUDA 12.4. */
#define EACH_RECENT_CUDA_FUNCTION(F) \
    F(cuFuncGetParamInfo, , cu_function function, size_t index, size_t *offset, size_t *size)

typedef struct libcuda {
#define POINTER(name, suffix, ...) cu_result (*name)(__VA_ARGS__);
    EACH_CUDA_FUNCTION(POINTER)
    EACH_RECENT_CUDA_FUNCTION(POINTER)
#undef POINTER
} libcuda;

#endif
