/* The copy ceiling: how fast any of several plain OpenCL kernels copies one buffer to another.
 *
 * Usage: copy-ceiling DEVICE-NAME BYTES
 * Prints bytes read plus written a second: the best kernel's median, by the device's own clock. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST = 16,
    RUNS = 15,
    GRAIN = 1 << 16
};

/* A work-item copies one vector, or a run of them, which a CPU may be told to fetch ahead. */
static const char *source = "kernel void narrow(global const uint4 *a, global uint4 *b)\n"
                            "{ b[get_global_id(0)] = a[get_global_id(0)]; }\n"
                            "kernel void wide(global const uint16 *a, global uint16 *b)\n"
                            "{ b[get_global_id(0)] = a[get_global_id(0)]; }\n"
                            "kernel void run(global const uint8 *a, global uint8 *b)\n"
                            "{ size_t first = get_global_id(0) * 1024;\n"
                            "  for (size_t i = first; i < first + 1024; i++) b[i] = a[i]; }\n"
                            "kernel void ahead(global const uint16 *a, global uint16 *b)\n"
                            "{ size_t first = get_global_id(0) * 1024;\n"
                            "  for (size_t i = first; i < first + 1024; i++) {\n"
                            "#if defined(__x86_64__) || defined(__aarch64__)\n"
                            "    __builtin_prefetch((void *)(size_t)(a + i + 32));\n"
                            "    __builtin_prefetch((void *)(size_t)(b + i + 32), 1);\n"
                            "#endif\n"
                            "    b[i] = a[i]; } }\n";

static const struct {
    const char *kernel;
    size_t bytes_each, group_size;
} shapes[] = {{"narrow", 16, 128},
              {"narrow", 16, 256},
              {"wide", 64, 256},
              {"run", 32768, 1},
              {"ahead", 65536, 1}};

static void check(cl_int code, const char *call)
{
    if (code != CL_SUCCESS) {
        fprintf(stderr, "%s failed with %d\n", call, code);
        exit(1);
    }
}

static cl_device_id find_device(const char *wanted)
{
    cl_platform_id platforms[MOST];
    cl_uint platform_count;
    check(clGetPlatformIDs(MOST, platforms, &platform_count), "clGetPlatformIDs");
    for (cl_uint p = 0; p < platform_count && p < MOST; p++) {
        cl_device_id devices[MOST];
        cl_uint count = 0;
        clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST, devices, &count);
        for (cl_uint d = 0; d < count && d < MOST; d++) {
            char name[256] = "";
            clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name - 1, name, NULL);
            if (strcmp(name, wanted) == 0)
                return devices[d];
        }
    }
    check(CL_DEVICE_NOT_FOUND, wanted);
    return NULL;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_seconds(cl_command_queue queue, cl_kernel kernel, size_t items, size_t group)
{
    double seconds[RUNS];
    for (int i = 0; i < RUNS; i++) {
        cl_event event;
        cl_ulong start, end;
        check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, &event),
              "clEnqueueNDRangeKernel");
        check(clFinish(queue), "clFinish");
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
        clReleaseEvent(event);
        seconds[i] = 1e-9 * (double)(end - start);
    }
    qsort(seconds, RUNS, sizeof *seconds, ascending);
    return seconds[RUNS / 2];
}

static cl_mem random_buffer(cl_context context, size_t bytes)
{
    cl_ulong *noise = malloc(bytes), state = 1;
    for (size_t i = 0; noise && i < bytes / sizeof *noise; i++)
        noise[i] = state = state * 6364136223846793005U + 1;
    cl_int code;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, noise, &code);
    free(noise);
    check(code, "clCreateBuffer");
    return buffer;
}

int main(int argc, char **argv)
{
    size_t bytes = argc == 3 ? strtoul(argv[2], NULL, 10) / GRAIN * GRAIN : 0;
    if (!bytes) {
        fputs("usage: copy-ceiling DEVICE-NAME BYTES\n", stderr);
        return 2;
    }
    cl_int code;
    cl_device_id device = find_device(argv[1]);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    check(code, "clCreateContext");
    cl_command_queue queue =
        clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &code);
    check(code, "clCreateCommandQueue");
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "clBuildProgram");
    cl_mem buffers[] = {random_buffer(context, bytes), random_buffer(context, bytes)};

    double best = 0;
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        cl_kernel kernel = clCreateKernel(program, shapes[i].kernel, &code);
        check(code, "clCreateKernel");
        for (cl_uint b = 0; b < 2; b++)
            check(clSetKernelArg(kernel, b, sizeof(cl_mem), &buffers[b]), "clSetKernelArg");
        double rate =
            2 * (double)bytes /
            median_seconds(queue, kernel, bytes / shapes[i].bytes_each, shapes[i].group_size);
        best = rate > best ? rate : best;
        clReleaseKernel(kernel);
    }
    printf("%.0f\n", best);
    return 0;
}
