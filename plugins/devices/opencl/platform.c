/* Finding devices, and opening them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "opencl.h"

#include <CL/cl_ext.h>

enum {
    MOST_PLATFORMS = 16,
    MOST_DEVICES = 32
};

typedef struct found_device {
    cl_platform_id platform;
    cl_device_id id;
    weir_device_info info;
    char name[256], identity[1300];
    char *extensions;
} found_device;

struct weir_platform {
    found_device devices[MOST_DEVICES];
    size_t count;
};

typedef struct short_text {
    char text[256];
} short_text;

static short_text platform_text(cl_platform_id platform, cl_platform_info what)
{
    short_text answer = {""};
    clGetPlatformInfo(platform, what, sizeof answer.text - 1, answer.text, NULL);
    return answer;
}

static short_text device_text(cl_device_id device, cl_device_info what)
{
    short_text answer = {""};
    clGetDeviceInfo(device, what, sizeof answer.text - 1, answer.text, NULL);
    return answer;
}

/* Of whichever width the answer has; 0 if there is none. */
static uint64_t device_number(cl_device_id device, cl_device_info what)
{
    union {
        uint32_t narrow;
        uint64_t wide;
    } answer = {.wide = 0};
    size_t size = 0;
    clGetDeviceInfo(device, what, sizeof answer, &answer, &size);
    return size == sizeof answer.narrow ? answer.narrow : answer.wide;
}

static char *device_extensions(cl_device_id device)
{
    size_t size = 0;
    clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, 0, NULL, &size);
    char *extensions = calloc(1, size + 1);
    if (extensions)
        clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, size, extensions, NULL);
    return extensions;
}

static bool has_extension(const found_device *device, const char *name)
{
    return device->extensions && strstr(device->extensions, name);
}

static bool is_pocl(cl_platform_id platform)
{
    return strstr(platform_text(platform, CL_PLATFORM_NAME).text, "Portable Computing") != NULL;
}

static bool is_oclgrind(const found_device *device)
{
    return strstr(device->name, "Oclgrind");
}

/* Mesa's llvmpipe is on the CPU, but makes work-items the lanes of its vectors as a GPU does. On
 * the kernels for a CPU, which have vectors of their own, its compiler aborts or never ends. */
static weir_device_type type_of(const found_device *device, uint64_t type)
{
    if (type & CL_DEVICE_TYPE_CPU)
        return strstr(device->name, "llvmpipe") ? WEIR_ACCELERATOR : WEIR_CPU;
    return type & CL_DEVICE_TYPE_GPU ? WEIR_GPU : WEIR_ACCELERATOR;
}

static void describe(found_device *device)
{
    cl_device_id id = device->id;
    snprintf(device->name, sizeof device->name, "%s", device_text(id, CL_DEVICE_NAME).text);
    snprintf(device->identity, sizeof device->identity, "%s; %s; %s; %s; %s",
             device_text(id, CL_DEVICE_NAME).text, device_text(id, CL_DEVICE_VERSION).text,
             device_text(id, CL_DRIVER_VERSION).text,
             platform_text(device->platform, CL_PLATFORM_NAME).text,
             platform_text(device->platform, CL_PLATFORM_VERSION).text);
    device->extensions = device_extensions(id);

    uint64_t type = device_number(id, CL_DEVICE_TYPE);
    device->info = (weir_device_info){
        .size = sizeof device->info,
        .name = device->name,
        .identity = device->identity,
        .extensions = device->extensions,
        .type = type_of(device, type),
        .compiles = device_number(id, CL_DEVICE_COMPILER_AVAILABLE),
        .zero_copy =
            (type & CL_DEVICE_TYPE_CPU) || device_number(id, CL_DEVICE_HOST_UNIFIED_MEMORY),
        .one_thread = is_oclgrind(device), /* its checkers crash otherwise */
        .checks_memory = is_oclgrind(device),
        .memory = device_number(id, CL_DEVICE_GLOBAL_MEM_SIZE),
        .max_buffer = device_number(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .local_memory = device_number(id, CL_DEVICE_LOCAL_MEM_SIZE),
        .compute_units = (uint32_t)device_number(id, CL_DEVICE_MAX_COMPUTE_UNITS),
        .max_group_size = (uint32_t)device_number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE),
    };
    if (device->info.type == WEIR_GPU && has_extension(device, "cl_khr_device_uuid"))
        clGetDeviceInfo(id, CL_DEVICE_UUID_KHR, sizeof device->info.uuid, device->info.uuid, NULL);
}

/* A platform with no device is ordinary, and no error. */
static void add_devices(weir_platform *found, cl_platform_id platform)
{
    cl_device_id ids[MOST_DEVICES];
    cl_uint count = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, ids, &count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < count && i < MOST_DEVICES && found->count < MOST_DEVICES; i++) {
        if (!device_number(ids[i], CL_DEVICE_AVAILABLE))
            continue;
        found_device *device = &found->devices[found->count++];
        device->platform = platform;
        device->id = ids[i];
        describe(device);
    }
}

static void explain_pocl(weir_error *error)
{
    const char *own = getenv("POCL_CACHE_DIR"), *xdg = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    weir_fail(error, WEIR_FATAL,
              "PoCL offers no device, as happens when its cache folder %s%s is not "
              "writable; set XDG_CACHE_HOME or POCL_CACHE_DIR to a folder that is",
              own    ? own
              : xdg  ? xdg
              : home ? home
                     : "~",
              own   ? ""
              : xdg ? "/pocl"
                    : "/.cache/pocl");
}

/* Some loaders cut that variable short where it lies, which would hide drivers from any child. */
static cl_uint list_platforms(cl_platform_id *platforms)
{
    char *drivers = getenv("OCL_ICD_FILENAMES"), *whole = drivers ? strdup(drivers) : NULL;
    cl_uint count = 0;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &count) != CL_SUCCESS)
        count = 0;
    if (whole && strlen(drivers) < strlen(whole))
        memcpy(drivers, whole, strlen(whole) + 1);
    free(whole);
    return count < MOST_PLATFORMS ? count : MOST_PLATFORMS;
}

weir_status opencl_start(weir_platform **result, weir_error *error)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = list_platforms(platforms);
    weir_platform *found = *result = calloc(1, sizeof *found);
    if (!found)
        return weir_no_memory(error);
    bool explained = false;
    for (cl_uint i = 0; i < count; i++) {
        size_t before = found->count;
        add_devices(found, platforms[i]);
        if (found->count == before && is_pocl(platforms[i])) {
            explain_pocl(error);
            explained = true;
        }
    }
    if (found->count)
        return WEIR_OK;
    free(found);
    if (explained)
        return WEIR_FATAL;
    return weir_fail(error, WEIR_FATAL, "%s; for the CPU, install pocl-opencl-icd",
                     count ? "the installed OpenCL drivers find no device"
                           : "no OpenCL driver is installed");
}

void opencl_stop(weir_platform *platform)
{
    for (size_t i = 0; i < platform->count; i++)
        free(platform->devices[i].extensions);
    free(platform);
}

const weir_device_info *opencl_describe(weir_platform *platform, size_t index)
{
    return index < platform->count ? &platform->devices[index].info : NULL;
}

/* Warnings are off because some compilers print their count straight to stderr. Oclgrind checks the
 * code as it is written: its optimiser makes instructions that its checkers do not know. */
static void choose_build_options(weir_context *context, const found_device *device)
{
    uint64_t architecture = 0;
    if (context->is_nvidia)
        architecture = 10 * device_number(device->id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                       device_number(device->id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
    snprintf(context->build_options, sizeof context->build_options,
             "-cl-std=CL1.2 -w -DNVIDIA_ARCHITECTURE=%u%s", (unsigned)architecture,
             is_oclgrind(device) ? " -cl-opt-disable" : "");
}

weir_status opencl_open(weir_platform *platform, size_t index, weir_context **opened,
                        weir_error *error)
{
    const found_device *device = &platform->devices[index];
    weir_context *context = *opened = calloc(1, sizeof *context);
    if (!context)
        return weir_no_memory(error);
    cl_int code;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)device->platform, 0};
    context->device = device->id;
    context->is_pocl = is_pocl(device->platform);
    context->is_nvidia = has_extension(device, "cl_nv_device_attribute_query") && !context->is_pocl;
    choose_build_options(context, device);
    context->max_group_size = device->info.max_group_size;
    context->is_gpu = device->info.type == WEIR_GPU;
    context->context = clCreateContext(properties, 1, &device->id, NULL, NULL, &code);
    weir_status status = opencl_check(code, "clCreateContext", error);
    if (status == WEIR_OK) {
        context->mapping_queue = clCreateCommandQueue(context->context, device->id, 0, &code);
        status = opencl_check(code, "clCreateCommandQueue", error);
    }
    if (status != WEIR_OK)
        opencl_close(context);
    return status;
}

void opencl_close(weir_context *context)
{
    if (context->mapping_queue)
        clReleaseCommandQueue(context->mapping_queue);
    if (context->context)
        clReleaseContext(context->context);
    free(context);
}
