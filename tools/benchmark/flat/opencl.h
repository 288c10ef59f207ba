/* The host code that the hand-written versions of the examples on records share. */
#ifndef FLAT_OPENCL_H
#define FLAT_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>

#include "../../../docs/examples/common/trial.h"

typedef struct device {
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    bool is_cpu;
} device;

typedef struct array {
    void *host;
    cl_mem memory;
    size_t bytes;
} array;

static inline void check(cl_int code)
{
    if (code != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", code);
        exit(1);
    }
}

/* The first device of a kind, which is cpu or gpu. */
static inline device open_device(const char *kind, const char *source)
{
    device opened = {.is_cpu = strcmp(kind, "gpu") != 0};
    cl_platform_id platforms[16];
    cl_device_id id = NULL;
    cl_uint count;
    cl_int code;
    check(clGetPlatformIDs(16, platforms, &count));
    for (cl_uint i = 0; i < count && i < 16 && !id; i++)
        clGetDeviceIDs(platforms[i], opened.is_cpu ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU, 1,
                       &id, NULL);
    opened.context = clCreateContext(NULL, 1, &id, NULL, NULL, &code);
    check(code);
    opened.queue = clCreateCommandQueue(opened.context, id, 0, &code);
    check(code);
    opened.program = clCreateProgramWithSource(opened.context, 1, &source, NULL, &code);
    check(
        clBuildProgram(opened.program, 1, &id, opened.is_cpu ? "-DCPU=1" : "-DCPU=0", NULL, NULL));
    return opened;
}

/* A CPU works on huge pages of the host in place. For a GPU the host's side, if any, is pinned. */
static inline array new_array(const device *device, size_t bytes, bool on_host)
{
    array made = {.bytes = bytes};
    cl_int code;
    if (device->is_cpu) {
        made.host = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (made.host == MAP_FAILED)
            die("out of memory");
        madvise(made.host, bytes, MADV_HUGEPAGE);
    } else if (on_host) {
        cl_mem pinned = clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, NULL);
        made.host = clEnqueueMapBuffer(device->queue, pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                       0, bytes, 0, NULL, NULL, &code);
        check(code);
    }
    made.memory = clCreateBuffer(device->context, device->is_cpu ? CL_MEM_USE_HOST_PTR : 0, bytes,
                                 device->is_cpu ? made.host : NULL, &code);
    check(code);
    return made;
}

/* These two copy nothing on a CPU. Only the second waits. */
static inline void upload(const device *device, array array)
{
    check(clEnqueueWriteBuffer(device->queue, array.memory, CL_FALSE, 0, array.bytes, array.host, 0,
                               NULL, NULL));
}

static inline void download(const device *device, array array)
{
    check(clEnqueueReadBuffer(device->queue, array.memory, CL_TRUE, 0, array.bytes, array.host, 0,
                              NULL, NULL));
}

/* Its first parameters are these buffers, up to a NULL. */
static inline cl_kernel new_kernel(const device *device, const char *name, const cl_mem *buffers)
{
    cl_int code;
    cl_kernel kernel = clCreateKernel(device->program, name, &code);
    check(code);
    for (cl_uint i = 0; buffers[i]; i++)
        check(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    return kernel;
}

static inline void launch(const device *device, cl_kernel kernel, size_t across, size_t down)
{
    size_t group[] = {device->is_cpu ? 1 : 256, 1}, all[] = {across * group[0], down};
    check(clEnqueueNDRangeKernel(device->queue, kernel, 2, NULL, all, group, 0, NULL, NULL));
}

#endif
